"""`report.md`, and the summary in the terminal."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from autotune_configs.write import flow
from tuner.formats import markdown
from tuner.formats.markdown import code, text
from tuner.results import RunResult
from tuner.selection import Comparison, Outcome, ShapeComparison

_MOST_SHAPES = 200  # a longer table keeps its two ends; measurements.csv has every row


def render_report(outcomes: Sequence[Outcome]) -> str:
    first = outcomes[0].run
    ops = ", ".join(outcome.run.op for outcome in outcomes)
    variant = f", variant {text(first.variant)}" if first.variant else ""
    blocks = [f"# {ops} on {text(first.gpu.name)} ({first.gpu.arch}){variant}: {first.evidence}"]
    blocks.append(f"Every time here is **{first.evidence}**. Source: {text(first.source)}.")
    notes = dict.fromkeys(note for outcome in outcomes for note in outcome.run.notes)
    blocks.append("\n".join(f"- {text(note)}" for note in notes))
    for outcome in outcomes:
        blocks += _op_blocks(outcome)
    return "\n\n".join(filter(None, blocks)) + "\n"


def summary_lines(outcome: Outcome) -> list[str]:
    run, selection, comparison = outcome.run, outcome.selection, outcome.comparison
    funnel = " > ".join(f"{name} {count:,.0f}" for name, count in _funnel(outcome).items())
    lines = [f"{run.op}: {_many(len(run.shapes), 'shape')}, {_many(len(selection.sets), 'class')}"]
    lines.append(f"  configs for each shape, on average: {funnel}")
    if not selection.sets:
        lines.append("  no config worked on any shape; the report gives the reasons")
    if comparison.geomean_speedup:
        stock = statistics.fmean(shape.stock_candidates for shape in comparison.shapes)
        lines.append(
            f"  {run.evidence} speed against the best of the stock list's {stock:.0f} candidates: "
            f"{comparison.geomean_speedup:.3f}x geometric mean, {comparison.weighted_speedup:.3f}x weighted by calls"
        )
    if selection.held_out_speed:
        lines.append(
            f"  on shapes held out of selection: {selection.held_out_speed:.1%} of the best {run.evidence} speed"
        )
    return lines


def _funnel(outcome: Outcome) -> dict[str, float]:
    shapes = outcome.run.shapes
    stages = {name: [getattr(shape.funnel, name) for shape in shapes] for name in ("space", "legal", "kept")}
    stages["tried"] = [len(shape.trials) for shape in shapes]
    stages["chosen"] = [shape.candidates for shape in outcome.comparison.shapes]
    return {name: statistics.fmean(counts) for name, counts in stages.items()}


def _op_blocks(outcome: Outcome) -> Iterator[str]:
    run = outcome.run
    yield from (f"## {run.op}", _overall(run, outcome.comparison))
    funnel = _funnel(outcome)
    yield "Configs for each shape, on average:"
    yield markdown.table(list(funnel), [[f"{count:,.0f}" for count in funnel.values()]], funnel)
    yield from _sets(outcome)
    yield from _curve(outcome)
    yield from _shapes(run, outcome.comparison)
    yield from _failures(run)


def _overall(run: RunResult, comparison: Comparison) -> str:
    compared = [shape for shape in comparison.shapes if shape.speedup]
    if not compared:
        return "No shape has a time for both the sets and Inductor's stock list, so they cannot be compared."
    verdicts = Counter(map(_verdict, compared))
    worst = min(compared, key=lambda shape: shape.speedup or 0)
    ours, stock = (statistics.fmean(getattr(s, name) for s in compared) for name in ("candidates", "stock_candidates"))
    rows = [
        ("Speed, geometric mean", f"{comparison.geomean_speedup:.3f}x"),
        ("Speed, total time weighted by calls", f"{comparison.weighted_speedup:.3f}x"),
        ("Shapes faster, level, slower", ", ".join(str(verdicts[name]) for name in ("faster", "level", "slower"))),
        ("Worst shape", f"{worst.speedup:.3f}x on {text(worst.problem)}"),
        ("Candidates for each shape", f"{ours:.1f}, against {stock:.1f}"),
    ]
    if library := [shape.library_us / shape.time_us for shape in compared if shape.library_us and shape.time_us]:
        rows.append(("Speed against the vendor library, geometric mean", f"{statistics.geometric_mean(library):.3f}x"))
    return markdown.table(("The sets against the best stock config", run.evidence.capitalize()), rows)


def _verdict(shape: ShapeComparison) -> str:
    """Level is within the measured noise, or within 1% where that is less."""
    assert shape.time_us and shape.stock_us
    gain_us = shape.stock_us - shape.time_us
    return (
        "level" if abs(gain_us) <= max(shape.noise_us, 0.01 * shape.stock_us) else "faster" if gain_us > 0 else "slower"
    )


def _sets(outcome: Outcome) -> Iterator[str]:
    yield "### Sets"
    if not outcome.selection.coverage:
        yield "The tree's present sets serve these shapes as well as new ones would, so nothing changes."
    shapes = outcome.comparison.shapes
    rows = [
        (
            code(entry.name),
            sum(shape.set_name == entry.name for shape in shapes),
            ", ".join(map(code, entry.configs)),
            code(flow(entry.when)),
        )
        for entry in outcome.selection.sets
    ]
    yield markdown.table(("Class", "Shapes", "Configs", "When"), rows, ["Shapes"])


def _curve(outcome: Outcome) -> Iterator[str]:
    yield "### Speed against candidates"
    yield (
        f"As a share of the best {outcome.run.evidence} time of each shape. "
        "Held-out shapes had no say in the classes or in their configs. A config that was never timed on one "
        "counts there as the slowest that was, so a small run reads low. Set the budget with `--max-candidates`."
    )
    header = ("Candidates", "Tuned shapes", "Held-out shapes")
    rows = [
        (point.candidates, f"{point.speed:.1%}", f"{point.held_out_speed:.1%}" if point.held_out_speed else "too few")
        for point in outcome.selection.curve
    ]
    yield markdown.table(header, rows, header)


def _shapes(run: RunResult, comparison: Comparison) -> Iterator[str]:
    yield "### Shape by shape"
    shapes = sorted(comparison.shapes, key=lambda shape: -(shape.speedup or 1))
    if len(shapes) > _MOST_SHAPES:
        yield f"The {_MOST_SHAPES // 2} best and worst of {len(shapes):,}; measurements.csv has every time."
        shapes = shapes[: _MOST_SHAPES // 2] + shapes[-_MOST_SHAPES // 2 :]
    unit = f"{run.evidence} us"
    columns = {
        "Shape": [text(shape.problem) for shape in shapes],
        "Calls": [f"{shape.count:,.0f}" for shape in shapes],
        "Best of the set": [code(shape.config or "") for shape in shapes],
        f"Set, {unit}": [_us(shape.time_us) for shape in shapes],
        "Best of stock": [code(shape.stock_config or "") for shape in shapes],
        f"Stock, {unit}": [_us(shape.stock_us) for shape in shapes],
        "Speed": [f"{shape.speedup:.3f}x" if shape.speedup else "" for shape in shapes],
        "Noise, us": [_us(shape.noise_us) for shape in shapes],
        f"Library, {unit}": [_us(shape.library_us) for shape in shapes],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    numeric = [name for name in filled if name != "Shape" and not name.startswith("Best")]
    yield markdown.table(list(filled), zip(*filled.values(), strict=True), numeric)


def _failures(run: RunResult) -> Iterator[str]:
    failed = {
        (shape.problem, config): timing.error or "the recording has no time for it"
        for shape in run.shapes
        for config, timing in (shape.trials | shape.times).items()
        if timing.time_us is None
    }
    if failed:
        yield f"### Failed configs\n\n{len(failed):,} in all, stock ones included. The commonest reasons:"
        rows = [(count, text(reason)) for reason, count in Counter(failed.values()).most_common(8)]
        yield markdown.table(("Rows", "Reason"), rows, ["Rows"])


def _us(time_us: float | None) -> str:
    return f"{time_us:,.2f}" if time_us else ""


def _many(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 'es' if thing.endswith('s') else 's'}"
