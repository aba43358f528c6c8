"""A diff as the Markdown of a PR comment: the verdict first, the detail after."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from autotune_configs.offers import PLAIN
from autotune_configs.sets import ConfigSet, Times
from autotune_configs.targets import vendor_of
from autotune_configs.times import times_path
from autotune_configs.write import flow
from tuner.families import family_of
from tuner.families.switches import Switch
from tuner.formats.markdown import code, table, text
from tuner.formats.numbers import counted
from tuner.review.changes import ConfigChange, SetChange, Status, unordered
from tuner.review.effects import Side
from tuner.review.figures import Diff, Figures, WinRecord
from tuner.review.pin_comment import pin_paragraphs

_MOST_ROWS = 10
_MOST_EXAMPLES = 3


def render_comment(diff: Diff) -> str:
    if not diff.changes and not diff.pins:
        return "## Config changes\n\nNo changes: both trees hold the same sets and configs.\n"
    paragraphs = [
        "## Config changes",
        _headline(diff),
        *_illegal(diff),
        *_claims(diff),
        *(_figures(diff) if diff.changes else ()),
        *_regressions(diff),
        *_idle(diff),
        *pin_paragraphs(diff.pins, diff.noise),
        *_changed_sets(diff),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _headline(diff: Diff) -> str:
    sets = Counter(change.status for change in diff.changes)
    configs = Counter(config.status for change in diff.changes for config in change.configs)
    tallies = [f"Configs: {_tally(configs)}. Sets: {_tally(sets)}."] if diff.changes else []
    if diff.pins:
        tallies.append(f"Pins: {_tally(Counter(change.status for change in diff.pins))}.")
    return " ".join(tallies)


def _tally(count: Counter[Status]) -> str:
    return f"{count['added']} added, {count['removed']} removed, {count['changed']} changed"


def _illegal(diff: Diff) -> Iterator[str]:
    for illegal in diff.illegal:
        yield f"**Illegal**, at {code(f'{illegal.file.relative_path}:{illegal.line}')}: {text(illegal.reason)}."


def _claims(diff: Diff) -> Iterator[str]:
    for change, message in diff.claims[:_MOST_ROWS]:
        yield f"**Unproven**, at {code(f'{change.file.relative_path}:{change.entry.line}')}: {text(message)}."
    if diff.claims[_MOST_ROWS:]:
        yield f"And {len(diff.claims) - _MOST_ROWS:,} more such claims, which `--json` lists."


def _figures(diff: Diff) -> Iterator[str]:
    if not diff.figures:
        yield "No shape could be judged: these sets change nothing that is offered on a GPU that the model knows."
        return
    header = ["GPU", "Op", "Evidence", "Shapes changed", "Geomean speed", "Over all shapes", "Worst shape"]
    header += ["Candidates", "Compile time"]
    rows = [_figures_row(figures) for figures in diff.figures]
    if any(figures.speedup_with_library for figures in diff.figures):
        column = header.index("Geomean speed")
        header.insert(column, "Speed with the library")
        for row, figures in zip(rows, diff.figures, strict=True):
            row.insert(
                column, _speed(figures.speedup_with_library, figures.noise) if figures.speedup_with_library else ""
            )
    yield table(header, rows)
    yield "\n".join(f"- {note}" for note in _notes(diff))


def _figures_row(figures: Figures) -> list[str]:
    changed = figures.changed
    worst = min((effect for effect in changed if effect.speedup), key=lambda effect: effect.speedup or 1, default=None)
    old, new = figures.candidates
    return [
        _machine(figures),
        _kernels(figures),
        _evidence(figures),
        f"{len(changed):,} of {len(figures.effects):,}",
        _speed(figures.geomean_speedup(changed), figures.noise) if changed else "unchanged",
        _speed(figures.geomean_speedup(figures.effects), None) if changed else "",
        _speed(worst.speedup, worst.noise) if worst else "",
        f"{old:.1f} → {new:.1f}",
        f"{figures.compile_change_s:+.1f} s",
    ]


def _machine(figures: Figures) -> str:
    gpu = figures.gpu
    triton = f", Triton {text(gpu.triton)}" if gpu.triton else ""
    return f"{text(gpu.name)} ({gpu.arch}){triton}"


def _speed(speedup: float | None, noise: float | None) -> str:
    if speedup is None:
        return "no baseline"
    if noise is not None and abs(1 / speedup - 1) <= noise:
        return f"{speedup:.3f}x (within the noise)"
    return f"{speedup:.3f}x"


def _notes(diff: Diff) -> Iterator[str]:
    yield "A speed is the old time over the new, each with its fastest candidate, so above 1 is faster."
    if any(figures.speedup_with_library for figures in diff.figures):
        yield "The speed with the library has it as a choice on both sides. All others are Triton against Triton."
    assumed_s = sorted({family_of(figures.op).usual_compile_s for figures in diff.figures})
    per_compile = f"an assumed {' or '.join(map(str, assumed_s))} s a compile"
    recorded_s = [figures.compile_s for figures in diff.figures if figures.compile_s]
    if recorded_s:
        per_compile += f", or the recording's {recorded_s[0]:.2f} s"
    yield (
        "Candidates are the configs that Inductor tries. They and the compile time are for the mean changed shape; "
        f"the time is estimated from {per_compile}."
    )
    if any(figures.basis == "predicted" for figures in diff.figures):
        yield "Predicted figures are the model's, not a GPU's. For a predicted set, the model judges its own picks."
    if any(figures.is_sampled for figures in diff.figures):
        yield (
            "Sampled shapes are the corners and the inside of all that the changed sets cover, before and after. "
            "Near a recorded shape, twice the model's error there counts as noise."
        )
    if any(figures.is_users for figures in diff.figures):
        yield "Rows for this machine have its Triton, or that of `--triton`, and its GPU if that is of the sets' arch."
    if any(figures.mode == PLAIN for figures in diff.figures):
        yield "Plain sets are judged against plain compile's default, as with `install(unmeasured=True)`."
    for figures in diff.figures:
        if figures.basis == "measured" and figures.changed:
            yield _recording_note(figures)
    for family in dict.fromkeys(family_of(figures.op) for figures in diff.figures):
        if family.computed_stock and not family.computed_stock_is_whole:
            yield f"Inductor computes some entries of its {family.title} lists, so their baseline is approximate."
    for switch in _switches_needed(diff):
        yield (
            f"Some configs are offered only after switching on {switch}. Their figures include that switch's own gain, "
            "since the tree does not hold Inductor's list for it."
        )


def _switches_needed(diff: Diff) -> list[Switch]:
    """Those without which Inductor leaves out a config of a changed set."""
    needed = []
    for change in diff.changes:
        templates = {config.template() for config in change.entry.configs}
        for switch in family_of(change.file.op).switches:
            if templates.intersection(switch.templates) and vendor_of(change.file.arch) not in switch.on_by_default:
                needed.append(switch)
    return list(dict.fromkeys(needed))


def _recording_note(figures: Figures) -> str:
    note = f"The noise of the {figures.op} recording is taken as {figures.noise:.1%}."
    if figures.unrecorded:
        lacking = len(figures.unrecorded)
        note += f" It has no time for {lacking} of the candidates on some shapes, where they are left out."
    return note


def _regressions(diff: Diff) -> Iterator[str]:
    regressions = diff.regressions()
    if diff.figures:
        yield "### Worst regressions"
        yield f"Shapes slower beyond the noise: {len(regressions):,}." if regressions else "None beyond the noise."
    rows = [
        [
            text(effect.problem),
            f"{figures.gpu.arch} {_kernels(figures)}",
            _evidence(figures),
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
        [_place(change), code(change.entry.name), code(config), _judged(diff.win_records[change, config])]
        for change, config in idle[:_MOST_ROWS]
    ]
    if rows:
        yield table(["Op", "Set", "Config", "Judged on"], rows)
    elif diff.figures:
        yield "None in the changed sets."
    if len(idle) > len(rows):
        yield f"And {len(idle) - len(rows):,} more, marked below."


def _changed_sets(diff: Diff) -> Iterator[str]:
    for place, changes in groupby(diff.changes, key=_place):
        yield f"### {place}"
        for change in changes:
            yield from _changed_set(diff, change)


def _changed_set(diff: Diff, change: SetChange) -> Iterator[str]:
    entry = change.entry
    evidence = f"{entry.evidence} on {entry.gpu}" if entry.gpu else entry.evidence
    mode = " in plain compile" if entry.mode == PLAIN else ""
    yield f"**Set {change.status}:** {code(entry.name)} ({text(evidence)}), for {_coverage(entry)}{mode}"
    if change.fields:
        yield "\n".join(f"- {name}: {_field_change(name, old, new)}" for name, (old, new) in change.fields.items())
    elif change.status == "added":
        note = f". Note: {text(entry.note)}" if entry.note else ""
        yield f"Source: {text(entry.source)}{note}"
        if entry.transfers:
            yield f"Transfer tests: {_some([asdict(transfer) for transfer in entry.transfers])}"
    if change.new and change.new.times and ("times" in change.fields or change.status == "added"):
        yield _times(change, change.new.times)
    if entry.is_library:
        yield "It says that the library wins, so max-autotune compiles no Triton config for these shapes."
    # Inductor's own lists are long, so only their changes are shown.
    shown = [config for config in change.configs if config.status != "kept" or not change.is_stock]
    if shown:
        yield table(["Change", "Config", "Wins", "Such as"], [_config_row(diff, change, config) for config in shown])


def _times(change: SetChange, times: Times) -> str:
    stock = "a sample of stock" if times.stock_sampled else "stock"
    claim = f"{times.speed:.3f}x of {stock} on {counted(times.shapes, 'shape')}, and {times.worst:.3f}x at worst"
    if times.not_kept:
        return f"Evidence: {claim}, by {code(times.not_kept)}, which is not in the tree (digest {times.digest})."
    return f"Evidence: {claim}, by {code(times_path(change.file.relative_path, times.digest))}."


def _coverage(entry: ConfigSet) -> str:
    if not entry.within:
        return code(flow(entry.when)) if entry.when else "every shape"
    shapes = code(flow(entry.when)) if entry.when else "shapes"
    return f"{shapes} within {_some(entry.within)}"


def _field_change(name: str, old: Any, new: Any) -> str:
    if name == "times":
        return " → ".join(code(times["digest"]) if times else "none" for times in (old, new))
    if name != "within":
        return f"{_value(old)} → {_value(new)}"
    before, after = ({unordered(box): box for box in boxes} for boxes in (old, new))
    parts = [f"{len(old) or 'no'} → {len(new) or 'no'} boxes"]
    if added := [box for key, box in after.items() if key not in before]:
        parts.append(f"added {_some(added)}")
    if removed := [box for key, box in before.items() if key not in after]:
        parts.append(f"removed {_some(removed)}")
    return "; ".join(parts)


def _some(items: list[Any]) -> str:
    """The first few of a list that may be hundreds long."""
    shown = ", ".join(code(flow(item)) for item in items[:_MOST_EXAMPLES])
    return f"{shown} and {len(items) - _MOST_EXAMPLES:,} more" if items[_MOST_EXAMPLES:] else shown


def _config_row(diff: Diff, change: SetChange, config: ConfigChange) -> list[str]:
    versions = [code(one) for one in dict.fromkeys((config.old, config.new)) if one]
    record = diff.win_records[change, config.config]
    verb = "won" if config.status == "removed" else "wins"
    if not record.judged:
        verdict = "not judged"
    elif record.wins:
        verdict = f"{verb} {len(record.wins):,} of {_judged(record)}"
    else:
        verdict = f"never {verb}, of {_judged(record)}"
    examples = list(dict.fromkeys(str(effect.problem) for _, effect in record.wins))[:_MOST_EXAMPLES]
    return [config.status, " → ".join(versions), verdict, text("; ".join(examples))]


def _judged(record: WinRecord) -> str:
    return f"{counted(record.judged, 'shape')}, {' and '.join(sorted(record.bases))}"


def _value(value: object) -> str:
    if not value:
        return "none"
    return code(value if isinstance(value, str) else flow(value))


def _place(change: SetChange) -> str:
    place = f"{change.file.arch} {_op(change.file.op, change.file.variant)}"
    return f"{place}, Inductor's own list" if change.is_stock else place


def _kernels(figures: Figures) -> str:
    op = _op(figures.op, figures.variant)
    return f"{op}, plain compile" if figures.mode == PLAIN else op


def _evidence(figures: Figures) -> str:
    if figures.is_users:
        return f"{figures.basis}, for this machine"
    return f"{figures.basis}, sampled" if figures.is_sampled else figures.basis


def _op(op: str, variant: str | None) -> str:
    return f"{op}, variant {text(variant)}" if variant else op
