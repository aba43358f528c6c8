"""A diff as the Markdown of a PR comment: the verdict first, the detail after."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from autotune_configs.write import flow
from tuner.families import family_of
from tuner.formats.markdown import code, table, text
from tuner.review.changes import ClassChange, ConfigChange
from tuner.review.diffing import USUAL_COMPILE_S, Diff, Figures, WinRecord
from tuner.review.effects import Side

_MOST_ROWS = 10
_MOST_EXAMPLES = 3


def render_comment(diff: Diff) -> str:
    if not diff.changes:
        return "## Config changes\n\nNo changes: both trees hold the same sets and configs.\n"
    parts = [
        "## Config changes",
        _headline(diff),
        *_illegal(diff),
        *_figures(diff),
        *_regressions(diff),
        *_idle(diff),
        *_classes(diff),
    ]
    return "\n\n".join(parts) + "\n"


def _headline(diff: Diff) -> str:
    classes = Counter(change.status for change in diff.changes)
    configs = Counter(config.status for change in diff.changes for config in change.configs)
    told = (", ".join(f"{count[s]} {s}" for s in ("added", "removed", "changed")) for count in (configs, classes))
    return "Configs: {}. Classes: {}.".format(*told)


def _illegal(diff: Diff) -> Iterator[str]:
    for illegal in diff.illegal:
        yield f"**Illegal**, at {code(f'{illegal.file.relative_path}:{illegal.line}')}: {text(illegal.reason)}."


def _figures(diff: Diff) -> Iterator[str]:
    if not diff.figures:
        yield "No shape could be judged: these sets change nothing that is offered on a GPU that the model knows."
        return
    header = ["GPU", "Op", "Evidence", "Shapes changed", "Geomean speed", "Over all shapes", "Worst shape"]
    yield table([*header, "Candidates", "Compile time"], map(_figures_row, diff.figures))
    yield "\n".join(f"- {note}" for note in _notes(diff))


def _figures_row(figures: Figures) -> list[str]:
    changed = figures.changed
    worst = min((effect for effect in changed if effect.speedup), key=lambda effect: effect.speedup or 1, default=None)
    old, new = figures.candidates
    seconds = figures.compile_s or USUAL_COMPILE_S
    return [
        f"{text(figures.gpu.name)} ({figures.gpu.arch})",
        _op(figures.op, figures.variant),
        figures.basis,
        f"{len(changed):,} of {len(figures.effects):,}",
        _speed(figures.geomean_speedup(changed), figures.noise) if changed else "unchanged",
        _speed(figures.geomean_speedup(figures.effects), None) if changed else "",
        _speed(worst.speedup, worst.noise) if worst else "",
        f"{old:.1f} → {new:.1f}",
        f"{(new - old) * seconds:+.1f} s",
    ]


def _speed(speedup: float | None, noise: float | None) -> str:
    if speedup is None:
        return "no baseline"
    return f"{speedup:.3f}x" + (" (within the noise)" if noise is not None and abs(1 / speedup - 1) <= noise else "")


def _notes(diff: Diff) -> Iterator[str]:
    yield "A speed is the old time over the new, each with its fastest candidate, so above 1 is faster."
    recorded_s = next((figures.compile_s for figures in diff.figures if figures.compile_s), None)
    assumed = f"an assumed {USUAL_COMPILE_S} s a compile" + (
        f", or the recording's {recorded_s:.2f} s" if recorded_s else ""
    )
    yield f"Candidates and compile time are for the mean changed shape; the time is estimated from {assumed}."
    if any(figures.basis == "predicted" for figures in diff.figures):
        yield "Predicted figures are the model's, not a GPU's. For a predicted set, the model judges its own picks."
    for figures in diff.figures:
        if figures.basis == "measured" and figures.changed:
            lacking = len(figures.unrecorded)
            left_out = (
                f" It has no time for {lacking} of the candidates on some shapes, where they are left out."
                if lacking
                else ""
            )
            yield f"The noise of the {figures.op} recording is taken as {figures.noise:.1%}.{left_out}"
    for family in dict.fromkeys(family_of(figures.op) for figures in diff.figures):
        if family.computed_stock:
            yield f"Inductor computes part of its {family.title} lists, so the baseline for those is approximate."


def _regressions(diff: Diff) -> Iterator[str]:
    regressions = diff.regressions()
    if diff.figures:
        yield "### Worst regressions"
        yield f"Shapes slower beyond the noise: {len(regressions):,}." if regressions else "None beyond the noise."
    rows = [
        [
            text(effect.problem),
            f"{figures.gpu.arch} {_op(figures.op, figures.variant)}",
            effect.basis,
            f"{effect.slowdown:+.1%}" if effect.new.winner else "fails",
            _winner(effect.old),
            _winner(effect.new),
        ]
        for figures, effect in regressions[:_MOST_ROWS]
    ]
    if rows:
        yield table(["Shape", "Op", "Evidence", "Time", "Before", "After"], rows, numeric=["Time"])


def _winner(side: Side) -> str:
    return f"{side.time_us:,.1f} us, {code(side.winner)}" if side.time_us < math.inf else "no config works"


def _idle(diff: Diff) -> Iterator[str]:
    idle = diff.never_winning()
    if diff.figures:
        yield "### Configs that never win"
    rows = [
        [_place(change), code(change.entry.name), code(config), _judged(diff.standings[change, config])]
        for change, config in idle[:_MOST_ROWS]
    ]
    if rows:
        yield table(["Op", "Class", "Config", "Judged on"], rows)
    elif diff.figures:
        yield "None in the changed classes."
    if len(idle) > len(rows):
        yield f"And {len(idle) - len(rows):,} more, marked below."


def _classes(diff: Diff) -> Iterator[str]:
    for place, changes in groupby(diff.changes, key=_place):
        yield f"### {place}"
        for change in changes:
            entry = change.entry
            shapes = code(flow(entry.when)) if entry.when else "every shape"
            evidence = text(" on ".join(filter(None, (entry.evidence, entry.gpu))))
            yield f"**Class {change.status}:** {code(entry.name)} ({evidence}), for {shapes}"
            if lines := [f"- {name}: {_value(old)} → {_value(new)}" for name, (old, new) in change.fields.items()]:
                yield "\n".join(lines)
            elif change.status == "added":
                yield f"Source: {text(entry.source)}" + (f". Note: {text(entry.note)}" if entry.note else "")
            shown = [config for config in change.configs if config.status != "kept" or not change.is_stock]
            if shown:
                yield table(["Change", "Config", "Wins", "Such as"], (_config_row(diff, change, c) for c in shown))


def _config_row(diff: Diff, change: ClassChange, config: ConfigChange) -> list[str]:
    spelt = [one for one in dict.fromkeys((config.old, config.new)) if one]
    standing = diff.standings[change, config.config]
    verb = "won" if config.status == "removed" else "wins"
    wins = f"{verb} {len(standing.wins):,} of" if standing.wins else f"never {verb}, of"
    examples = list(dict.fromkeys(str(effect.problem) for _, effect in standing.wins))[:_MOST_EXAMPLES]
    verdict = f"{wins} {_judged(standing)}" if standing.judged else "not judged"
    return [config.status, " → ".join(map(code, spelt)), verdict, text("; ".join(examples))]


def _judged(standing: WinRecord) -> str:
    return f"{standing.judged:,} shape{'s' * (standing.judged != 1)}, {' and '.join(sorted(standing.bases))}"


def _value(value: object) -> str:
    return code(value if isinstance(value, str) else flow(value)) if value else "none"


def _place(change: ClassChange) -> str:
    return f"{change.file.arch} {_op(change.file.op, change.file.variant)}" + ", stock list" * change.is_stock


def _op(op: str, variant: str | None) -> str:
    return f"{op}, variant {text(variant)}" if variant else op
