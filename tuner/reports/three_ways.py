"""What a report says of the proof: plain compile, max-autotune and the table, side by side."""

from collections.abc import Callable

from tuner.formats.numbers import counted
from tuner.proof_results import MAX_AUTOTUNED, PLAIN_COMPILE, WITH_TABLE, Proof, WayFigures
from tuner.reports.sections import ReportColumn, ReportSection, column_of, numbers_of, section_of
from tuner.reports.verdict import LEVEL_WITHIN

_MISSES_NAMED = 5


def headline(proof: Proof) -> str:
    if not proof.ways:
        return "No graph ran in all three ways, so the program as a whole has no figure." if proof.left_out else ""
    scope = ""
    if proof.left_out:
        scope = f" This covers {proof.graphs} of its {proof.graphs + len(proof.left_out)} graphs."
    if not proof.is_timed:
        return f"A rehearsal: the program's graphs ran three ways in Triton's interpreter, which times nothing.{scope}"
    ours, plain, tuned = (proof.ways[way] for way in (WITH_TABLE, PLAIN_COMPILE, MAX_AUTOTUNED))
    assert ours.compile_s and plain.compile_s and tuned.compile_s
    return (
        f"With the table, the program runs {_speed(ours, plain)} plain compile and {_speed(ours, tuned)} max-autotune. "
        f"It compiles in {ours.compile_s / plain.compile_s:.2f}x the time of plain compile, and "
        f"{ours.compile_s / tuned.compile_s:.2f}x that of max-autotune.{scope}"
    )


def figures_section(proof: Proof) -> ReportSection:
    figures = list(proof.ways.values())
    scope = f"{counted(proof.graphs, 'graph')}, called {counted(proof.calls, 'time')} in all, on made-up inputs."
    if not proof.is_timed:
        return section_of(
            "Three ways",
            scope,
            column_of("Way", "text", proof.ways),
            numbers_of("Configs that a GPU would time, at least", "{:,}", (way.benchmarks for way in figures)),
        )
    caption = (
        f"{scope} Compile time is Inductor's and Triton's, from empty caches, with the first call's autotuning. "
        "Tracing by Dynamo and AOTAutograd is not in it. No way uses cudagraphs."
    )
    has_templates = any(way.templates_us for way in figures)
    return section_of(
        "Run time and compile time",
        caption,
        column_of("Way", "text", proof.ways),
        numbers_of("Run, ms", "{:,.3f}", (_ms(way.run_us) for way in figures)),
        numbers_of("Noise, ms", "{:,.3f}", (_ms(way.noise_us) for way in figures)),
        _speedups("Speedup", proof, lambda way: way.run_us),
        numbers_of("Compile, s", "{:,.1f}", (way.compile_s for way in figures)),
        numbers_of("Benchmarks", "{:,}", (way.benchmarks for way in figures)),
        numbers_of("Generated Triton kernels, ms", "{:,.3f}", (_ms(way.generated_us) for way in figures)),
        _speedups("Their speedup", proof, lambda way: way.generated_us),
        numbers_of("Triton templates, ms", "{:,.3f}", (_ms(way.templates_us) for way in figures if has_templates)),
    )


def left_out_section(proof: Proof) -> ReportSection:
    return section_of(
        "Graphs left out",
        "They count in none of the three ways.",
        column_of("Graph", "code", (graph.key for graph in proof.left_out)),
        column_of("Pass", "text", (graph.pass_ for graph in proof.left_out)),
        numbers_of("Calls", "{:,}", (graph.calls for graph in proof.left_out)),
        column_of("Reason", "text", (graph.reason for graph in proof.left_out)),
    )


def pin_notes(proof: Proof) -> list[str]:
    misses = proof.pin_misses
    if not (proof.pin_hits or misses):
        return []
    note = f"With the table, {proof.pin_hits:,} of {counted(proof.pin_hits + len(misses), 'kernel')} found a pin."
    if misses:
        more = f" and {len(misses) - _MISSES_NAMED:,} more" if len(misses) > _MISSES_NAMED else ""
        note += f" These did not: {', '.join(misses[:_MISSES_NAMED])}{more}."
    return [note]


def _speed(ours: WayFigures, other: WayFigures) -> str:
    assert ours.run_us and other.run_us
    if abs(ours.run_us - other.run_us) <= max(ours.noise_us, other.noise_us, LEVEL_WITHIN * other.run_us):
        return "level with"
    return f"at {other.run_us / ours.run_us:.3f}x the speed of"


def _speedups(title: str, proof: Proof, time_of: Callable[[WayFigures], float | None]) -> ReportColumn:
    plain_us = time_of(proof.ways[PLAIN_COMPILE])
    times_us = map(time_of, proof.ways.values())
    return numbers_of(title, "{:.3f}x", (plain_us / time_us if plain_us and time_us else None for time_us in times_us))


def _ms(time_us: float | None) -> float | None:
    return None if time_us is None else time_us / 1e3
