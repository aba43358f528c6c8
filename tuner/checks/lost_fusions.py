"""Find the configs of a table that cost an epilogue fusion. Inductor fuses only into its fastest unfused config."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.families import estimator_for, family_of
from tuner.workers.compilers import Compilers
from tuner.workers.process import Task

_TIE = 1.01  # the model cannot tell closer configs apart


@dataclass(frozen=True)
class Unfusable:
    """A config of the table that takes no fused epilogue, beside Inductor's own likely winner."""

    config: Config
    spills: int
    stock_winner: Config
    stock_spills: int
    is_loss: bool  # that winner does take one

    def __str__(self) -> str:
        verdict = "costs a fusion" if self.is_loss else "takes no epilogue, which costs nothing"
        return (
            f"{self.config} {verdict}: fused, it has {self.spills} spills, too many for Inductor, "
            f"and Inductor's own likely winner, {self.stock_winner}, has {self.stock_spills}"
        )


def unfusable(
    problem: Problem, fused_spills: Mapping[Config, int], stock: Sequence[Config], compilers: Compilers
) -> list[Unfusable]:
    """Judge the table's configs by their spills when fused. One of Inductor's own could win without the table too."""
    fuses = family_of(problem.op).autotuning.fuses
    spilling = [config for config, spills in fused_spills.items() if config not in stock and not fuses(spills)]
    if not spilling or not stock:
        return []
    stock_spills = {}
    for winner in _likely_winners(stock, problem, compilers.gpu):
        spills = compilers.pool.submit(Task("tuner.workers.tasks.fusing:fused_spills", (problem, winner))).result()
        if spills is not None:
            stock_spills[winner] = spills
    if not stock_spills:
        return []
    winner = min(stock_spills, key=stock_spills.__getitem__)
    least = stock_spills[winner]
    return [Unfusable(config, fused_spills[config], winner, least, is_loss=fuses(least)) for config in spilling]


def may_lose_a_fusion(problem: Problem, wanted: Sequence[Config], compilers: Compilers) -> bool:
    """Whether the estimate expects a loss. It only points at a shape to check; the compiler then decides."""
    doubtful = {config for config in wanted if not _likely_fuses(config, problem, compilers.gpu)}
    if not doubtful:
        return False
    (stock,) = compilers.stock([problem])
    if not stock or doubtful.issubset(stock):
        return False
    winners = _likely_winners(stock, problem, compilers.gpu)
    return any(_likely_fuses(winner, problem, compilers.gpu) for winner in winners)


def _likely_winners(configs: Sequence[Config], problem: Problem, gpu: Gpu) -> list[Config]:
    """The model's pick, and those that tie with it."""
    times_us = estimator_for(problem.op, gpu).times_us(ConfigArray.of(type(configs[0]), configs), problem)
    return list(itertools.compress(configs, times_us <= times_us.min() * _TIE))


def _likely_fuses(config: Config, problem: Problem, gpu: Gpu) -> bool:
    return bool(family_of(problem.op).autotuning.likely_fuses(ConfigArray.of(type(config), [config]), problem, gpu)[0])
