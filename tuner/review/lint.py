"""What is wrong or wasteful in a config tree that loads."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.targets import major_minor
from autotune_configs.write import flow
from roofline.config_array import ConfigArray
from tuner.families import OPS, clamped
from tuner.legality import config_line, gpu_of_set, gpus_served, illegal_configs, largest, probe_cases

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
    """Every finding, by file and line. `triton` is the version that users will run, where that is known."""
    findings = list(_overlaps(tree))
    for file in tree:
        if file.role == "stock":
            findings += _stock_notes(file)
            continue
        findings += [*_illegal(file), *_other_triton(file, triton)]
        for entry in file.sets:
            findings += [*_duplicates(file, entry), *_unreachable(file, entry), *_waste(file, entry)]
    return sorted(findings, key=lambda finding: (str(finding.path), finding.line or 0))


def same_code(file: ConfigFile, entry: ConfigSet, code_of: Callable[[Config], Hashable]) -> Iterator[Finding]:
    """Warn of each config whose `code_of` equals an earlier one's."""
    first: dict[Hashable, Config] = {}
    for config in dict.fromkeys(entry.configs):
        if (twin := first.setdefault(code_of(config), config)) != config:
            message = f"{config} compiles to the same code as {twin}, on line {config_line(entry, twin)}"
            yield Finding("warning", "same-code", message, file.path, config_line(entry, config))


def _illegal(file: ConfigFile) -> Iterator[Finding]:
    for illegal in illegal_configs(file):
        level: Level = "error" if illegal.everywhere and illegal.entry.evidence != "imported" else "warning"
        yield Finding(level, "illegal", illegal.reason, file.path, illegal.line)


def _stock_notes(file: ConfigFile) -> Iterator[Finding]:
    """One note for all of Inductor's own entries that cannot run, since they are not ours to mend."""
    if found := list(illegal_configs(file)):
        message = f"{len(found)} of Inductor's own entries, as written, cannot run somewhere; first, {found[0].reason}"
        yield Finding("note", "illegal", message, file.path, found[0].line)


def _duplicates(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    for index, (config, line) in enumerate(zip(entry.configs, entry.config_lines, strict=False)):
        if entry.configs.index(config) < index:
            message = f"{config} is a duplicate of line {config_line(entry, config)}"
            yield Finding("warning" if entry.evidence == "imported" else "error", "duplicate", message, file.path, line)


def _other_triton(file: ConfigFile, triton: str | None) -> Iterator[Finding]:
    """Warn of measured sets that will not replace Inductor's list under the users' Triton."""
    if not triton:
        return
    users = major_minor(triton)
    by_version = defaultdict(list)
    for entry in file.sets:
        if entry.evidence == "measured" and entry.triton and major_minor(entry.triton) != users:
            by_version[entry.triton].append(entry)
    for version, entries in by_version.items():
        sets = f"{len(entries)} sets were" if len(entries) > 1 else f"set {entries[0].name!r} was"
        message = f"{sets} measured with Triton {version}; under {users} they only add to Inductor's list"
        yield Finding("warning", "other-triton", message, file.path, entries[0].line)


def _unreachable(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    """Sets that no machine or no shape would ever get."""
    gpus, regions = gpus_served(file, entry), Regions(OPS[file.op].schema)
    if (gpu := gpu_of_set(entry)) and not file.serves(gpu.arch):
        cause = f"names {gpu.name}, which is {gpu.arch}, but is filed under {file.arch}"
    elif not gpus:
        cause = f"cannot be checked, since no GPU in the table is {file.arch}"
    elif not probe_cases(file, entry):
        cause = f"covers no dtype that {file.op} has on {file.arch}"
    elif regions.intersect(entry.when, {}) is None or not regions.subtract(entry.when, entry.unless):
        cause = "covers no shape"
    else:
        return
    yield Finding("warning", "unreachable", f"set {entry.name!r} {cause}", file.path, entry.line)


def _waste(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    op = OPS[file.op]
    cases = probe_cases(file, entry)
    if not cases:
        return
    widest = [(largest(problem, entry.when), gpu) for problem, gpu in cases]

    def as_compiled(config: Config) -> Hashable:
        """Clamping also drops the knobs that an arch ignores."""
        return tuple(clamped(config.with_compiler_defaults(), problem, gpu.arch) for problem, gpu in widest)

    yield from same_code(file, entry, as_compiled)
    problem, gpu = cases[0]
    fitted = ConfigArray.of(op.config_type, [clamped(config, widest[0][0], gpu.arch) for config in entry.configs])
    for breach in op.model.wasteful(fitted, problem, gpu) if entry.evidence != "imported" else ():
        for index in breach.broken.nonzero()[0].tolist():
            config = entry.configs[index]
            yield Finding(
                "warning", "wasteful", f"{config}: {breach.reason(index)}", file.path, config_line(entry, config)
            )


def _overlaps(tree: ConfigTree) -> Iterator[Finding]:
    """Find sets that share shapes. Those of different evidence, GPU or Triton may: each suits its own machine."""
    rivals = defaultdict(list)
    for file in tree:
        for entry in file.sets if file.role != "stock" else ():
            if entry.evidence != "imported" or file.role != "imported":
                rivals[file.arch, file.op, file.variant, entry.evidence, entry.gpu, entry.triton].append((file, entry))
    for sets in rivals.values():
        for (first_file, first), (file, second) in combinations(sets, 2):
            shared = _shapes_of_both(first, second, Regions(OPS[file.op].schema))
            if shared:
                where = f"{first_file.relative_path}:{first.line}"
                shapes = flow(shared[0]) if shared[0] else "every shape"
                message = f"set {second.name!r} overlaps {first.name!r} ({where}), so {shapes} compiles both"
                yield Finding("warning", "overlap", message, file.path, second.line)


def _shapes_of_both(first: ConfigSet, second: ConfigSet, regions: Regions) -> list[Condition]:
    both = regions.intersect(first.when, second.when)
    shared_forms = {config.form() for config in first.configs} & {config.form() for config in second.configs}
    if both is None or not shared_forms:
        return []
    return regions.subtract(both, [*first.unless, *second.unless])
