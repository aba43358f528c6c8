"""The page. Every text from a run passes through `escape`."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from statistics import fmean
from string import Template

from autotune_configs.sets import ConfigSet
from autotune_configs.write import flow
from tuner.reports.plots.canvas import MEASURED, PREDICTED, Look, as_svg
from tuner.reports.plots.roofline import roofline_axes
from tuner.reports.plots.run import candidates_axes, gain_axes, trials_axes
from tuner.reports.series import funnel_stages, roofline_points, stock_speed, trial_speeds
from tuner.results import RunResult
from tuner.selection import Comparison, Selection, ShapeComparison

MAX_SHAPE_ROWS = 200

_WORST_SHOWN = 20
_BANNERS = {
    MEASURED: "<b>Measured.</b> These times were taken on a GPU.",
    PREDICTED: "<b>Predicted, not measured.</b> No GPU ran these kernels: a gain is the model judging its own picks.",
}


def render_html(run: RunResult, selection: Selection, comparison: Comparison) -> str:
    look = MEASURED if run.evidence == "measured" else PREDICTED
    variant = f", variant {run.variant}" if run.variant else ""
    return Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).substitute(
        title=escape(f"{run.op} on {run.gpu.name} ({run.gpu.arch}){variant}"),
        evidence=look.evidence,
        colour=look.colour,
        banner=f"{_BANNERS[look]} Source: {escape(run.source)}.",
        figures="".join(f"<div><b>{value}</b>{label}</div>" for value, label in _figures(selection, comparison, look)),
        notes="<ul>" + "".join(f"<li>{escape(note)}</li>" for note in run.notes) + "</ul>" if run.notes else "",
        charts="\n".join(_charts(run, selection, comparison, look)),
        sections="\n".join([_funnel(run, comparison), _sets(selection.sets), _shapes(comparison.shapes, look)]),
    )


def _figures(selection: Selection, comparison: Comparison, look: Look) -> Iterator[tuple[str, str]]:
    if comparison.geomean_speedup and comparison.weighted_speedup:
        yield (
            f"{comparison.geomean_speedup:.3f}x",
            f"{look.evidence} speedup over stock on these shapes, geometric mean",
        )
        yield f"{comparison.weighted_speedup:.3f}x", f"{look.evidence} speedup of the whole workload"
    if shapes := comparison.shapes:
        ours, stock = fmean(s.candidates for s in shapes), fmean(s.stock_candidates for s in shapes)
        relation = "against" if look is MEASURED else "added to the"
        yield f"{ours:.1f}", f"candidates for a shape, {relation} {stock:.1f} in stock"
    sets = f"{len(selection.sets)} set{'s' * (len(selection.sets) != 1)}"
    yield f"{len(shapes):,}", f"shape{'s' * (len(shapes) != 1)}, served by {sets}"


def _charts(run: RunResult, selection: Selection, comparison: Comparison, look: Look) -> Iterator[str]:
    if points := roofline_points(run, comparison):
        caption = "Each shape with its best chosen config. A mark's area shows its share of the time."
        yield _section("Roofline", caption, as_svg(roofline_axes(run.gpu, points, look)))
    if speedups := [shape.speedup for shape in comparison.shapes if shape.speedup]:
        caption = "Each shape's best chosen config against the best of Inductor's own list."
        yield _section("Gain over stock", caption, as_svg(gain_axes(speedups, look)))
    if (speeds := trial_speeds(run)).size:
        caption = "The best config so far. A curve that still rises at its end asks for more trials."
        yield _section("Speed against trials", caption, as_svg(trials_axes(speeds, look)))
    if selection.curve:
        label = f"stock, with {fmean(shape.stock_candidates for shape in comparison.shapes):.0f} candidates"
        axes = candidates_axes(selection.curve, stock_speed(run, comparison), label, look)
        yield _section("Speed against candidates", "Each candidate costs every user a compile.", as_svg(axes))


def _funnel(run: RunResult, comparison: Comparison) -> str:
    stages = funnel_stages(run, comparison)
    widest = max(size for _, size, _ in stages) or 1
    rows = [
        [f"<td><b>{name}</b>", f"<td>{meaning}", _number(size, ",.0f" if size >= 100 else ".1f"), _bar(size / widest)]
        for name, size, meaning in stages
    ]
    return _section("Pruning funnel", "Configs for each shape, on average.", _table("funnel", [], rows))


def _bar(share: float) -> str:
    return f'<td><div class="bar" style="width: {share:.2%}"></div>'


def _sets(sets: Sequence[ConfigSet]) -> str:
    rows = [
        [
            _text(entry.name),
            _text(entry.evidence),
            _text(flow(entry.when)),
            "<td>" + "<br>".join(f"<code>{escape(str(config))}</code>" for config in entry.configs),
        ]
        for entry in sets
    ]
    table = _table("sets", ["<th>set", "<th>evidence", "<th>when", "<th>configs"], rows)
    return _section(
        "Sets", "What Inductor is offered for each class of shapes." if sets else "None.", table if sets else ""
    )


def _shapes(shapes: Sequence[ShapeComparison], look: Look) -> str:
    """A long run shows its costliest shapes, and never hides its worst."""
    ranked = sorted(shapes, key=lambda shape: -shape.count * (shape.time_us or 0))
    caption = f"The costliest first. Times are {look.evidence}, in microseconds; ~ marks a difference within the noise."
    if len(ranked) > MAX_SHAPE_ROWS:
        costliest = MAX_SHAPE_ROWS - _WORST_SHOWN
        rest = sorted(ranked[costliest:], key=lambda shape: shape.speedup or 0)
        ranked = [*ranked[:costliest], *rest[:_WORST_SHOWN]]
        caption += (
            f" Of {len(shapes):,} shapes, these are the {costliest} costliest and the {_WORST_SHOWN} worst of the rest;"
            " measurements.csv has them all."
        )
    numbers = [f'<th class="number">{name}' for name in ("calls", "chosen", "stock", "library", "speedup")]
    header = ["<th>shape", *numbers, "<th>chosen config", "<th>stock's best"]
    return _section("Shapes", caption, _table("shapes", header, map(_shape_row, ranked)))


def _shape_row(shape: ShapeComparison) -> list[str]:
    speedup = _number(None)
    if shape.speedup and shape.time_us and shape.stock_us:
        in_noise = 0 < abs(shape.time_us - shape.stock_us) <= shape.noise_us
        loss = " loss" if shape.speedup < 0.995 and not in_noise else ""
        speedup = f'<td class="number{loss}">{"~" * in_noise}{shape.speedup:.2f}x'
    times = map(_number, (shape.time_us, shape.stock_us, shape.library_us))
    chosen = _text(shape.config if shape.set_name else "keeps stock")
    return [_text(shape.problem), _number(shape.count, ",.0f"), *times, speedup, chosen, _text(shape.stock_config)]


def _section(title: str, caption: str, body: str) -> str:
    return f'<section><h2>{title}</h2><p class="caption">{caption}</p>{body}</section>'


def _table(kind: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = "\n".join("<tr>" + "".join(cells) for cells in [header, *rows] if cells)
    return f'<div class="scroll"><table class="{kind}">{lines}</table></div>'


def _text(value: object) -> str:
    return f"<td>{'-' if value is None else escape(str(value))}"


def _number(value: float | None, style: str = ",.1f") -> str:
    return f'<td class="number">{"-" if value is None else format(value, style)}'
