"""The tables of a report, as plain text: the config sets, speed against candidates, the shapes and the failures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from autotune_configs.sets import ConfigSet
from autotune_configs.write import flow
from tuner.formats.numbers import counted
from tuner.reports.verdict import LEVEL_WITHIN, shape_verdict
from tuner.reports.wording import printable
from tuner.selection import Outcome, ShapeComparison
from tuner.selection.gains import Gain

_MOST_SHAPES = 200
_EXTREMES_SHOWN = 20  # a table that is cut short still has this many of the best shapes, and of the worst
_MOST_REASONS = 8

ColumnKind = Literal["text", "code", "number", "verdict"]


@dataclass(frozen=True)
class ReportColumn:
    title: str
    kind: ColumnKind
    cells: list[list[str]]  # a cell is a list of items, such as a set's configs; most have one item or none


@dataclass(frozen=True)
class ReportSection:
    title: str
    caption: str
    columns: list[ReportColumn]

    @property
    def rows(self) -> list[list[tuple[ColumnKind, list[str]]]]:
        """The table row by row, with each cell's kind and items."""
        kinds = [column.kind for column in self.columns]
        rows = zip(*(column.cells for column in self.columns), strict=True)
        return [list(zip(kinds, cells, strict=True)) for cells in rows]


def sections_of(outcome: Outcome) -> list[ReportSection]:
    """The sections that have something to show."""
    sections = [
        _sets(outcome),
        _speed_against_candidates(outcome),
        _plain_shapes(outcome),
        _shapes(outcome),
        _failures(outcome),
    ]
    return [section for section in sections if section.columns]


def _sets(outcome: Outcome) -> ReportSection:
    sets = outcome.selection.sets
    caption = "Inductor is offered a set's configs for the shapes that meet its condition."
    if not outcome.selection.coverage:
        caption += " These sets are already in the config tree. New ones would do no better, so nothing changes."
    traits = [shape.problem.traits() for shape in outcome.run.shapes]
    configs = [list(map(printable, entry.configs)) or ["the library alone"] for entry in sets]
    return section_of(
        "Config sets",
        caption,
        column_of("Set", "code", (entry.name for entry in sets)),
        column_of("Evidence", "text", (entry.evidence for entry in sets)),
        column_of("Mode", "text", (entry.mode for entry in sets)),
        numbers_of("Shapes", "{:,}", (sum(map(entry.covers_traits, traits)) for entry in sets)),
        ReportColumn("Configs", "code", configs),
        column_of("Condition", "code", (flow(entry.when) for entry in sets)),
        column_of("Only within", "text", (_neighbourhoods(entry) for entry in sets)),
    )


def _neighbourhoods(entry: ConfigSet) -> str | None:
    return f"{len(entry.within):,} ranges around tuned shapes" if entry.within else None


def _speed_against_candidates(outcome: Outcome) -> ReportSection:
    curve = outcome.selection.curve
    caption = (
        f"The speed that sets of each size give, as a share of each shape's best {outcome.run.evidence} speed. "
        "Set the size with --max-candidates. Held-out shapes had no say in the sets that they are scored on. "
        "A config with no time on such a shape counts as its slowest one, so a small run reads low."
    )
    held_out = [f"{point.held_out_speed:.1%}" if point.held_out_speed else "too few shapes" for point in curve]
    return section_of(
        "Speed against candidates",
        caption,
        numbers_of("Candidates in a set", "{:,}", (point.candidates for point in curve)),
        numbers_of("On the tuned shapes", "{:.1%}", (point.speed for point in curve)),
        column_of("On held-out shapes", "number", held_out),
    )


def _plain_shapes(outcome: Outcome) -> ReportSection:
    every_shape = outcome.comparison.compared(PLAIN)
    shapes = _shapes_to_show(every_shape, PLAIN)
    gains = [shape.gains[PLAIN] for shape in shapes]
    unit = f"{outcome.run.evidence} us"
    return section_of(
        "Shape by shape, in plain compile",
        "A default is replaced only where one config beat it beyond the noise." + _what_is_cut(shapes, every_shape),
        *_result_columns(shapes, PLAIN),
        numbers_of(f"With the table, {unit}", "{:,.2f}", (gain.time_us for gain in gains)),
        numbers_of(f"Without, {unit}", "{:,.2f}", (gain.stock_us for gain in gains)),
        column_of("Our config", "code", (shape.plain_config for shape in shapes)),
        column_of("Default", "code", (gain.stock for gain in gains)),
    )


def _shapes(outcome: Outcome) -> ReportSection:
    every_shape = outcome.comparison.shapes
    shapes = _shapes_to_show(every_shape, MAX_AUTOTUNE)
    caption = (
        "The shapes that take the most time come first. The gain is that of what Inductor picks with the table over "
        f"what it picks without. Level means within {LEVEL_WITHIN:.0%}, or within the noise. The times are those that "
        "chose the sets, and stock is the best of max-autotune's list alone."
    )
    unit = f"{outcome.run.evidence} us"
    return section_of(
        "Shape by shape, under max-autotune",
        caption + _what_is_cut(shapes, every_shape),
        *_result_columns(shapes, MAX_AUTOTUNE),
        column_of("Winner", "text", (_winner(shape.gains.get(MAX_AUTOTUNE)) for shape in shapes)),
        numbers_of(f"Set, {unit}", "{:,.2f}", (shape.time_us for shape in shapes)),
        numbers_of(f"Stock, {unit}", "{:,.2f}", (shape.stock_us for shape in shapes)),
        numbers_of(f"Library, {unit}", "{:,.2f}", (shape.library_us for shape in shapes)),
        numbers_of("Noise, us", "{:,.2f}", (shape.noise_us or None for shape in shapes)),
        column_of("Best of the set", "code", (shape.config if shape.set_name else None for shape in shapes)),
        column_of("Best of stock", "code", (shape.stock_config for shape in shapes)),
    )


def _result_columns(shapes: list[ShapeComparison], mode: Mode) -> list[ReportColumn]:
    return [
        column_of("Shape", "text", (shape.problem for shape in shapes)),
        numbers_of("Calls", "{:,.0f}", (shape.count for shape in shapes)),
        column_of("Result", "verdict", (_result(shape, mode) for shape in shapes)),
        numbers_of("Gain", "{:.3f}x", (_speedup(shape, mode) for shape in shapes)),
    ]


def _shapes_to_show(shapes: list[ShapeComparison], mode: Mode) -> list[ShapeComparison]:
    """The shapes by cost. A long list is cut, but keeps its best and its worst."""
    by_cost = sorted(shapes, key=lambda shape: shape.count * (shape.time_us or 0), reverse=True)
    if len(by_cost) <= _MOST_SHAPES:
        return by_cost
    costliest = _MOST_SHAPES - 2 * _EXTREMES_SHOWN
    rest = sorted(by_cost[costliest:], key=lambda shape: _speedup(shape, mode) or 1, reverse=True)
    return [*by_cost[:costliest], *rest[:_EXTREMES_SHOWN], *rest[-_EXTREMES_SHOWN:]]


def _what_is_cut(shown: list[ShapeComparison], every_shape: list[ShapeComparison]) -> str:
    if len(shown) == len(every_shape):
        return ""
    return (
        f" Of {len(every_shape):,} shapes, these are the {_MOST_SHAPES - 2 * _EXTREMES_SHOWN} costliest, then the"
        f" {_EXTREMES_SHOWN} best and the {_EXTREMES_SHOWN} worst of the rest. measurements.csv has them all."
    )


def _speedup(shape: ShapeComparison, mode: Mode) -> float | None:
    return shape.gains[mode].speedup if mode in shape.gains else None


def _result(shape: ShapeComparison, mode: Mode) -> str:
    is_covered = shape.plain_config if mode == PLAIN else shape.set_name
    if not is_covered:
        return "keeps stock"
    return shape_verdict(shape, mode) or "not compared"


def _winner(gain: Gain | None) -> str | None:
    """What Inductor picks with the table, beside what it picks without."""
    if gain is None:
        return None
    if gain.ours == gain.stock:
        return "the same config" if gain.ours else "the library, as before"
    if gain.ours is None:
        return "now the library"
    return "another config" if gain.stock else "the set, not the library"


def _failures(outcome: Outcome) -> ReportSection:
    reasons: Counter[str] = Counter()
    for shape in outcome.run.shapes:
        for timing in (shape.trials | shape.times).values():
            if timing.time_us is None:
                reasons[timing.error or "the recording has no time for it"] += 1
    commonest = reasons.most_common(_MOST_REASONS)
    caption = (
        f"{counted(reasons.total(), 'failure')} in all, each of one config on one shape, Inductor's own configs "
        "included. These are the commonest reasons."
    )
    return section_of(
        "Failed configs",
        caption,
        numbers_of("Failures", "{:,}", (count for _, count in commonest)),
        column_of("Reason", "text", (reason for reason, _ in commonest)),
    )


def section_of(title: str, caption: str, *columns: ReportColumn) -> ReportSection:
    """A section without its empty columns."""
    return ReportSection(title, caption, [column for column in columns if any(column.cells)])


def column_of(title: str, kind: ColumnKind, values: Iterable[object]) -> ReportColumn:
    """A column with one value to a cell. None is an empty cell."""
    return ReportColumn(title, kind, [[] if value is None else [printable(value)] for value in values])


def numbers_of(title: str, style: str, values: Iterable[float | None]) -> ReportColumn:
    return column_of(title, "number", (None if value is None else style.format(value) for value in values))
