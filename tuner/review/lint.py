"""What is wrong or wasteful in a config tree that loads."""

from collections.abc import Callable, Hashable, Iterator

from autotune_configs.configs import Config
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.config_array import ConfigArray
from tuner.families import OPS, clamped
from tuner.legality import config_line, illegal_configs, largest, probe_cases, why_library_set_is_void
from tuner.review.claims import lint_claims
from tuner.review.findings import Finding, Level
from tuner.review.pin_lint import lint_pins
from tuner.review.reach_lint import idle_transfers, other_triton, overlaps, unreachable


def lint(tree: ConfigTree, triton: str | None) -> list[Finding]:
    """Every finding, by file and line. `triton` is the version that users will run, where that is known."""
    findings = [*overlaps(tree), *lint_pins(tree, triton), *lint_claims(tree)]
    for file in tree:
        if file.role == "stock":
            findings += _stock_notes(file)
            continue
        findings += [*_illegal(file), *other_triton(file, triton)]
        for entry in file.sets:
            findings += [*_duplicates(file, entry), *_waste(file, entry)]
            findings += [*unreachable(file, entry), *idle_transfers(file, entry)]
    return sorted(findings, key=lambda finding: (str(finding.path), finding.line or 0))


def same_code(file: ConfigFile, entry: ConfigSet, code_of: Callable[[Config], Hashable]) -> Iterator[Finding]:
    """Warn of each config whose `code_of` equals an earlier one's."""
    first: dict[Hashable, Config] = {}
    for config in dict.fromkeys(entry.configs):
        if (twin := first.setdefault(code_of(config), config)) != config:
            message = f"{config} compiles to the same code as {twin}, on line {config_line(entry, twin)}"
            yield Finding("warning", "same-code", message, file.path, config_line(entry, config))


def _illegal(file: ConfigFile) -> Iterator[Finding]:
    for entry in file.sets:
        if reason := why_library_set_is_void(file, entry):
            yield Finding("error", "illegal", reason, file.path, entry.line)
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


def _waste(file: ConfigFile, entry: ConfigSet) -> Iterator[Finding]:
    op = OPS[file.op]
    cases = probe_cases(file, entry)
    if not cases or entry.is_library:
        return
    outline = Regions(op.schema).around(entry)
    widest = [(largest(problem, outline), gpu) for problem, gpu in cases]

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
