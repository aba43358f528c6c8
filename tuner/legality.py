"""Configs that break a hard limit of the arch that they are filed under."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.load import load_tree
from autotune_configs.lookup import GEMM_OPS, LOOP_OPS
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.gpus import Gpu, all_gpus, listed_gpu
from tuner.ops import OPS
from tuner.selection.probes import breaches, dims_of, set_probes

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
        return line_of(self.entry, self.config)


def line_of(entry: ConfigSet, config: Config) -> int | None:
    return entry.config_lines[entry.configs.index(config)] if entry.config_lines else None


def load_checked(root: Path, arch: str | None = None, ops: Collection[str] | None = None) -> ConfigTree:
    """The whole tree, refused if a config for `arch` and `ops` (by default, any) can never run."""
    tree = load_tree(root)
    for file in tree:
        if file.role != "stock" and (arch is None or file.serves(arch)) and (ops is None or file.op in ops):
            _refuse_illegal(file)
    return tree


def _refuse_illegal(file: ConfigFile) -> None:
    """Imported sets are not ours to mend."""
    found = never_running(file)
    for illegal in found:
        if illegal.entry.evidence != "imported":
            raise InputError(illegal.reason, file.path, illegal.line)
    if found:
        more = f" (and {len(found) - 1} more; see `inductor-tuner check`)" if found[1:] else ""
        log.warning("%s%s", InputError(found[0].reason, file.path, found[0].line), more)


def never_running(file: ConfigFile) -> list[Illegal]:
    return [illegal for illegal in illegal_configs(replace(file, sets=_suspects(file))) if illegal.everywhere]


def _suspects(file: ConfigFile) -> tuple[ConfigSet, ...]:
    """A call to the model costs the same for one set or many, so sets that share a probe are tried together."""
    op = OPS[file.op]
    sharing = defaultdict(list)
    for entry in file.sets:
        when = entry.when if op.name in LOOP_OPS else {name: entry.when[name] for name in entry.when.keys() & {"dtype"}}
        for gpu in gpus_served(file, entry)[:1]:
            for problem in set_probes(op, replace(entry, when=when), gpu)[:1]:
                sharing[problem, gpu].append(entry)
    broken: set[Config] = set()
    for (problem, gpu), entries in sharing.items():
        broken.update(breaches(op, [config for entry in entries for config in entry.configs], problem, gpu))
    return tuple(entry for entry in file.sets if not broken.isdisjoint(entry.configs))


def illegal_configs(file: ConfigFile) -> Iterator[Illegal]:
    op = OPS[file.op]
    for entry in file.sets:
        cases = [(problem, gpu) for gpu in gpus_served(file, entry) for problem in set_probes(op, entry, gpu)]
        verdicts = [(problem, gpu, breaches(op, entry.configs, problem, gpu)) for problem, gpu in cases]
        for config in dict.fromkeys(entry.configs):
            if failures := [(problem, gpu, found[config]) for problem, gpu, found in verdicts if config in found]:
                problem, gpu, why = failures[0]
                everywhere = len(failures) == len(cases)
                if not everywhere and file.op in LOOP_OPS and dims_of(config) != problem.traits()["dims"]:
                    continue  # a set may mix tilings, and each kernel is offered its own
                dtype = "" if everywhere or file.op not in GEMM_OPS else f" with {problem.dtype}"
                yield Illegal(file, entry, config, f"{config} cannot run on {gpu.arch}{dtype}: {why}", everywhere)


def gpus_served(file: ConfigFile, entry: ConfigSet) -> list[Gpu]:
    """The set's own part, or else the best-known part of each arch that the file serves."""
    if (gpu := named_gpu(entry)) and file.serves(gpu.arch):
        return [gpu]
    return [gpu for gpu in all_gpus() if gpu.stands_for_arch and file.serves(gpu.arch)]


def named_gpu(entry: ConfigSet) -> Gpu | None:
    """Only from our table: a set's text must not make us open a file."""
    try:
        return listed_gpu(entry.gpu) if entry.gpu else None
    except InputError:
        return None
