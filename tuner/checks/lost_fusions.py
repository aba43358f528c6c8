"""Find the configs of a table that may cost an epilogue fusion, by the rule that selection follows.

Inductor fuses only into its fastest unfused config.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import estimator_for, family_of
from tuner.workers.compilers import Compilers


@dataclass(frozen=True)
class Unfusable:
    """A config of the table that takes no fused epilogue, beside one of Inductor's own that it may displace."""

    config: Config
    spills: int
    stock_config: Config
    stock_spills: int
    is_loss: bool  # that config does take one

    def __str__(self) -> str:
        verdict = "costs a fusion where it wins" if self.is_loss else "takes no epilogue, which costs nothing"
        return (
            f"{self.config} {verdict}: fused, it has {self.spills} spills, too many for Inductor, "
            f"and Inductor's own {self.stock_config} has {self.stock_spills}"
        )


def unfusable(
    problem: Problem, fused_spills: Mapping[Config, int], stock: Sequence[Config], compilers: Compilers
) -> list[Unfusable]:
    """Judge the table's configs by their spills when fused. One of Inductor's own could win without the table too."""
    fuses = family_of(problem.op).autotuning.fuses
    found = []
    for config, spills in fused_spills.items():
        if stock and config not in stock and not fuses(spills):
            displaced = _displaced(config, stock, problem, compilers.gpu)
            stock_spills = compilers.fused_spills(problem, displaced).result()
            if stock_spills is not None:
                found.append(Unfusable(config, spills, displaced, stock_spills, is_loss=fuses(stock_spills)))
    return found


def may_lose_a_fusion(problem: Problem, wanted: Sequence[Config], compilers: Compilers) -> bool:
    """Whether the estimate expects a loss. It only points at a shape to check; the compiler then decides."""
    gpu = compilers.gpu
    doubtful = set(wanted).difference(_likely_fusing(wanted, problem, gpu))
    stock = compilers.stock([problem])[0] if doubtful else []
    displaced = [_displaced(config, stock, problem, gpu) for config in doubtful if stock and config not in stock]
    return bool(_likely_fusing(displaced, problem, gpu))


def _displaced(config: Config, stock: Sequence[Config], problem: Problem, gpu: Gpu) -> Config:
    """The model's pick among those of Inductor's configs that are likely to fuse.

    For one of Inductor's own with AMD's knobs set, it is the pick among them all.
    """
    is_stock_with_knobs = config.as_stock_compiles(gpu.arch) in stock
    rivals = stock if is_stock_with_knobs else _likely_fusing(stock, problem, gpu) or stock
    times_us = estimator_for(problem.op, gpu).times_us(ConfigArray.of(type(config), rivals), problem)
    return rivals[int(times_us.argmin())]


def _likely_fusing(configs: Sequence[Config], problem: Problem, gpu: Gpu) -> list[Config]:
    if not configs:
        return []
    likely = family_of(problem.op).autotuning.likely_fuses(ConfigArray.of(type(configs[0]), configs), problem, gpu)
    return list(itertools.compress(configs, likely))
