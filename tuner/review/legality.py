"""Configs that break a hard limit of the arch that they are filed under."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.load import load_tree
from autotune_configs.lookup import GEMM_OPS
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.gpus import Gpu, all_gpus
from tuner.ops import OPS
from tuner.selection.probes import breaches, probes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Illegal:
    file: ConfigFile
    entry: ConfigSet
    config: Config
    reason: str
    everywhere: bool  # for every dtype and arch that the set covers, and not only for some

    @property
    def line(self) -> int | None:
        return self.entry.config_lines[self.entry.configs.index(self.config)] if self.entry.config_lines else None


def load_checked(root: Path) -> ConfigTree:
    """The tree, refused if it has a config that can never run. Imported sets are not ours to mend."""
    tree = load_tree(root)
    refuse_illegal(tree)
    return tree


def refuse_illegal(tree: ConfigTree) -> None:
    for file in tree:
        found = [illegal for illegal in illegal_configs(file) if illegal.everywhere] if file.role != "stock" else []
        for illegal in found:
            if illegal.entry.evidence != "imported":
                raise InputError(illegal.reason, file.path, illegal.line)
        if found:
            more = f" (and {len(found) - 1} more; see `inductor-tuner check`)" if found[1:] else ""
            log.warning("%s%s", InputError(found[0].reason, file.path, found[0].line), more)


def illegal_configs(file: ConfigFile) -> Iterator[Illegal]:
    op = OPS[file.op]
    for entry in file.sets:
        cases = [(problem, gpu) for gpu in gpus_served(file, entry) for problem in probes(op, entry.when, gpu)]
        verdicts = [(problem, gpu, breaches(op, entry.configs, problem, gpu)) for problem, gpu in cases]
        for config in dict.fromkeys(entry.configs):
            if failures := [(problem, gpu, found[config]) for problem, gpu, found in verdicts if config in found]:
                problem, gpu, why = failures[0]
                everywhere = len(failures) == len(cases)
                dtype = "" if everywhere or file.op not in GEMM_OPS else f" with {problem.dtype}"
                yield Illegal(file, entry, config, f"{config} cannot run on {gpu.arch}{dtype}: {why}", everywhere)


def gpus_served(file: ConfigFile, entry: ConfigSet) -> list[Gpu]:
    """The set's own part, or else the best-known part of each arch that the file serves."""
    served = [gpu for gpu in all_gpus() if file.serves(gpu.arch)]
    return [gpu for gpu in served if gpu.name == entry.gpu] or [gpu for gpu in served if gpu.stands_for_arch]
