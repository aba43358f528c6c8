"""Whether configs can run on the shapes and GPUs that their set covers, tuned or not."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.load import load_tree
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions, ends
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.config_array import ConfigArray
from roofline.gpu_files import described_in
from roofline.gpus import Gpu, listed_gpu, one_for_each_arch
from tuner.families import OPS, SCHEMAS, family_of
from tuner.families.base import Op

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
        return config_line(self.entry, self.config)


def config_line(entry: ConfigSet, config: Config) -> int | None:
    return entry.config_lines[entry.configs.index(config)] if entry.config_lines else None


def load_checked(root: Path, arch: str | None = None, ops: Collection[str] | None = None) -> ConfigTree:
    """Load a tree, refusing it if a config for `arch` and `ops` (by default, any) can never run."""
    tree = load_tree(root, SCHEMAS)
    for file in tree:
        if file.role != "stock" and (arch is None or file.serves(arch)) and (ops is None or file.op in ops):
            _refuse_illegal(file)
    return tree


def _refuse_illegal(file: ConfigFile) -> None:
    """Raise for a config that can never run. In an imported set, which is not ours to fix, only warn."""
    for entry in file.sets:
        if reason := why_library_set_is_void(file, entry):
            raise InputError(reason, file.path, entry.line)
    found = never_running(file)
    for illegal in found:
        if illegal.entry.evidence != "imported":
            raise InputError(illegal.reason, file.path, illegal.line)
    if found:
        more = f" (and {len(found) - 1} more; see `inductor-tuner check`)" if found[1:] else ""
        log.warning("%s%s", InputError(found[0].reason, file.path, found[0].line), more)


def why_library_set_is_void(file: ConfigFile, entry: ConfigSet) -> str | None:
    if entry.is_library and not OPS[file.op].has_library:
        return f"set {entry.name!r} says that the library wins, and {file.op} has no library"
    if entry.is_library and file.variant:
        return f"set {entry.name!r} says that the library wins, and a variant's sets can only add configs"
    return None


def never_running(file: ConfigFile) -> list[Illegal]:
    """The configs that break a hard limit on every dtype and arch of their set."""
    suspects = tuple(entry for entry in file.sets if _breaks_first_probe(file, entry))
    return [illegal for illegal in illegal_configs(replace(file, sets=suspects)) if illegal.everywhere]


def illegal_configs(file: ConfigFile) -> Iterator[Illegal]:
    """The configs that break a hard limit on some dtype or arch of their set, each with its first reason."""
    op = OPS[file.op]
    for entry in file.sets:
        cases = probe_cases(file, entry)
        verdicts = [(problem, gpu, breaches(op, entry.configs, problem, gpu)) for problem, gpu in cases]
        for config in dict.fromkeys(entry.configs):
            failures = [(problem, gpu, reasons[config]) for problem, gpu, reasons in verdicts if config in reasons]
            if not failures:
                continue
            problem, gpu, reason = failures[0]
            everywhere = len(failures) == len(cases)
            if not everywhere and config.form() != problem.form():
                continue  # a set may mix forms, and each kernel is offered its own
            names_dtype = not everywhere and "dtype" in op.schema.traits_by_name
            where = f"{gpu.arch} with {problem.dtype}" if names_dtype else gpu.arch
            yield Illegal(file, entry, config, f"{config} cannot run on {where}: {reason}", everywhere)


def breaches(op: Op, configs: Sequence[Config], problem: Problem, gpu: Gpu) -> dict[Config, str]:
    """The first hard limit that each config breaks, as it is written."""
    found: dict[Config, str] = {}
    if not configs:
        return found
    for breach in op.model.hard_limits(ConfigArray.of(op.config_type, configs), problem, gpu):
        for index in breach.broken.nonzero()[0].tolist():
            found.setdefault(configs[index], breach.reason(index))
    return found


def probes(op: Op, when: Condition, gpu: Gpu, configs: Sequence[Config] = ()) -> list[Problem]:
    """The shapes within a condition on which configs are most likely to break a hard limit, the hardest first."""
    return family_of(op.name).shapes.probes(op, when, gpu, configs)


def probe_cases(file: ConfigFile, entry: ConfigSet) -> list[tuple[Problem, Gpu]]:
    """A set's probes on each GPU that it serves."""
    op = OPS[file.op]
    outline = Regions(op.schema).around(entry)
    gpus = [gpu.compiled_by(entry.triton) for gpu in gpus_served(file, entry)]
    return [(probe, gpu) for gpu in gpus for probe in probes(op, outline, gpu, entry.configs)]


def largest(probe: Problem, when: Condition) -> Problem:
    """The probe with each size at its most. It clamps least, so configs that are alike on it are alike everywhere."""
    sizes = [size.name for size in OPS[probe.op].schema.sizes_of(probe) if not size.product_of]
    return structs.replace(probe, **{name: ends(when.get(name, {}))[1] for name in sizes})


def gpus_served(file: ConfigFile, entry: ConfigSet) -> list[Gpu]:
    """The GPU that the set names, or else the default GPU of each arch that the file serves."""
    gpu = gpu_named_in(file, entry.gpu)
    if gpu and file.serves(gpu.arch):
        return [gpu]
    return [gpu for gpu in one_for_each_arch(described_in(file.gpus)) if file.serves(gpu.arch)]


def gpu_named_in(file: ConfigFile, name: str | None) -> Gpu | None:
    """The GPU that a file names, if it is listed or its tree describes it. A name must not make us open a file."""
    described = described_in(file.gpus)
    try:
        return listed_gpu(name, described) if name else None
    except InputError:
        return None


def _breaks_first_probe(file: ConfigFile, entry: ConfigSet) -> bool:
    """A quick first test, which nearly every set passes."""
    first_case = probe_cases(file, entry)[:1]
    return any(breaches(OPS[file.op], entry.configs, problem, gpu) for problem, gpu in first_case)
