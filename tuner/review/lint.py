"""What is wrong or wasteful in a config tree that loads."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from autotune_configs.configs import Config, GemmConfig, clamped
from autotune_configs.errors import InputError
from autotune_configs.lookup import major_minor
from autotune_configs.problems import Problem
from autotune_configs.regions import intersect, subtract
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.write import flow
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.legality import gpus_served, illegal_configs, line_of, named_gpu
from tuner.ops import OPS
from tuner.selection.probes import dims_of, largest, set_probes

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    level: Level
    rule: str
    message: str
    path: Path | None
    line: int | None

    def __str__(self) -> str:
        return str(InputError(f"{self.level}: {self.message} [{self.rule}]", self.path, self.line))


def lint(tree: ConfigTree, triton: str | None) -> list[Finding]:
    """`triton` is the version that users will run, where that is known."""
    findings = list(_overlaps(tree))
    for file in tree:
        if file.role == "stock":
            findings += _stock_notes(file)
            continue
        findings += [*_illegal(file), *_other_triton(file, triton)]
        for entry in file.sets:
            findings += [*_duplicates(file, entry), *_reach(file, entry), *_waste(file, entry)]
    return sorted(findings, key=lambda finding: (str(finding.path), finding.line or 0))


def same_code(file: ConfigFile, entry: ConfigSet, code_of: Callable[[Config], Hashable]) -> Iterator[Finding]:
    first: dict[Hashable, Config] = {}
    for config in dict.fromkeys(entry.configs):
        if (twin := first.setdefault(code_of(config), config)) != config:
            message = f"{config} compiles to the same code as {twin}, on line {line_of(entry, twin)}"
            yield Finding("warning", "same-code", message, file.path, line_of(entry, config))


def _illegal(file: ConfigFile) -> Iterator[Finding]:
    for illegal in illegal_configs(file):
        level: Level = "error" if illegal.everywhere and illegal.entry.evidence != "imported" else "warning"
        yield Finding(level, "illegal", illegal.reason, file.path, illegal.line)


def _stock_notes(file: ConfigFile) -> Iterator[Finding]:
    """Inductor's own list is not ours to mend, and one line is enough for it."""
    if found := list(illegal_configs(file)):
        message = f"{len(found)} of Inductor's own entries, as written, cannot run somewhere; first, {found[0].reason}"
        yield Finding("note", "illegal", message, file.path, found[0].line)


def _duplicates(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    for index, (config, line) in enumerate(zip(entry.configs, entry.config_lines, strict=False)):
        if entry.configs.index(config) < index:
            message = f"{config} is a duplicate of line {line_of(entry, config)}"
            yield Finding("warning" if entry.evidence == "imported" else "error", "duplicate", message, file.path, line)


def _other_triton(file: ConfigFile, triton: str | None) -> Iterator[Finding]:
    by_version = defaultdict(list)
    for entry in file.sets:
        if (
            triton
            and entry.evidence == "measured"
            and entry.triton
            and major_minor(entry.triton) != major_minor(triton)
        ):
            by_version[entry.triton].append(entry)
    for version, entries in by_version.items():
        sets = f"{len(entries)} sets were" if entries[1:] else f"set {entries[0].name!r} was"
        message = (
            f"{sets} measured with Triton {version}; under {major_minor(triton or '')} they only add to Inductor's list"
        )
        yield Finding("warning", "other-triton", message, file.path, entries[0].line)


def _reach(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    """Sets that no machine or no shape would ever get."""
    gpus = gpus_served(file, entry)
    if (gpu := named_gpu(entry)) and not file.serves(gpu.arch):
        cause = f"names {gpu.name}, which is {gpu.arch}, but is filed under {file.arch}"
    elif not gpus:
        cause = f"cannot be checked, since no GPU in the table is {file.arch}"
    elif not any(set_probes(OPS[file.op], entry, gpu) for gpu in gpus):
        cause = f"covers no dtype that {file.op} has on {file.arch}"
    elif intersect(entry.when, {}) is None or not subtract(entry.when, entry.unless):
        cause = "covers no shape"
    else:
        return
    yield Finding("warning", "unreachable", f"set {entry.name!r} {cause}", file.path, entry.line)


def _waste(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    op = OPS[file.op]
    cases = [(problem, gpu) for gpu in gpus_served(file, entry) for problem in set_probes(op, entry, gpu)]
    if not cases:
        return
    widest = [(largest(problem, entry.when), gpu) for problem, gpu in cases]
    yield from same_code(file, entry, lambda config: tuple(_effective(config, *case) for case in widest))
    problem, gpu = cases[0]
    fitted = ConfigArray.of(op.config_type, [clamped(config, widest[0][0], gpu.arch) for config in entry.configs])
    for breach in op.model.wasteful(fitted, problem, gpu) if entry.evidence != "imported" else ():
        for index in breach.broken.nonzero()[0].tolist():
            config = entry.configs[index]
            yield Finding("warning", "wasteful", f"{config}: {breach.reason(index)}", file.path, line_of(entry, config))


def _effective(config: Config, problem: Problem, gpu: Gpu) -> Config:
    """Clamping drops the knobs that the arch ignores. Left to itself, the compiler takes the largest instruction."""
    if isinstance(config, GemmConfig):
        config = replace(config, matrix_instr_nonkdim=config.matrix_instr_nonkdim or 32)
    return clamped(config, problem, gpu.arch)


def _overlaps(tree: ConfigTree) -> Iterator[Finding]:
    """Sets of different evidence, GPU or Triton overlap by design: each is kept for the machine that it suits."""
    rivals = defaultdict(list)
    for file in tree:
        for entry in file.sets if file.role != "stock" else ():
            if entry.evidence != "imported" or file.role != "imported":
                rivals[file.arch, file.op, file.variant, entry.evidence, entry.gpu, entry.triton].append((file, entry))
    for sets in rivals.values():
        for (first_file, first), (file, second) in combinations(sets, 2):
            both = intersect(first.when, second.when)
            alike = not _tilings(first.configs).isdisjoint(_tilings(second.configs))
            if both is not None and alike and (shared := subtract(both, [*first.unless, *second.unless])):
                where = f"{first_file.relative_path}:{first.line}"
                shapes = flow(shared[0]) if shared[0] else "every shape"
                message = f"set {second.name!r} overlaps {first.name!r} ({where}), so {shapes} compiles both"
                yield Finding("warning", "overlap", message, file.path, second.line)


def _tilings(configs: Iterable[Config]) -> set[int]:
    return set(map(dims_of, configs))
