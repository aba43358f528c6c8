"""Where a program's time goes: each kernel and library call, before and after tuning, against the roofline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autotune_configs.offers import PLAIN
from autotune_configs.pins import Pin
from roofline.gpus import Gpu
from tuner.families import OPS, family_of
from tuner.reports.sections import ReportSection, column_of, numbers_of, section_of
from tuner.results import ShapeResult
from tuner.selection import Outcome, ShapeComparison
from tuner.selection.contest import Choice, by_speed, plain_contest, timing_of
from tuner.workers.answers import InventoryRow

_MOST_TUNED, _MOST_UNTUNED = 200, 100


@dataclass(frozen=True)
class _Row:
    kernel: InventoryRow
    result: str  # what it gets, or why it was not tuned
    before_us: float | None = None  # of one call
    after_us: float | None = None
    floor_us: float | None = None

    @property
    def total_us(self) -> float:
        return self.kernel.count * (self.before_us or self.after_us or 0)


def kernel_section(
    kernels: Sequence[InventoryRow], outcomes: Sequence[Outcome], pins: Mapping[str, Sequence[Pin]]
) -> ReportSection:
    gpu, evidence = outcomes[0].run.gpu, outcomes[0].run.evidence
    shapes = {shape.problem: shape for outcome in outcomes for shape in outcome.run.shapes}
    compared = {shape.problem: shape for outcome in outcomes for shape in outcome.comparison.shapes}
    pinned = {(op, pin.key): pin for op, of_op in pins.items() for pin in of_op}
    tuned, untuned = [], []
    for kernel in kernels:
        problem = kernel.problem
        if problem is None or problem not in shapes:
            untuned.append(_Row(kernel, f"not tuned: {kernel.skipped or 'this run did not reach it'}"))
        elif evidence == "predicted":
            tuned.append(_predicted(kernel, shapes[problem], gpu))
        else:
            pin = pinned.get((problem.op, family_of(problem.op).shapes.pin_key(problem) or ""))
            tuned.append(_measured(kernel, shapes[problem], compared[problem], pin, gpu))
    tuned.sort(key=lambda row: -row.total_us)
    untuned.sort(key=lambda row: -row.kernel.count * row.kernel.bytes)
    rows = [*tuned[:_MOST_TUNED], *untuned[:_MOST_UNTUNED]]
    total_us = sum(row.total_us for row in tuned)
    return section_of(
        f"Where the time goes ({evidence})",
        _caption(evidence == "measured", len(kernels) - len(rows)),
        column_of("Kernel", "code", (_name(row.kernel) for row in rows)),
        column_of("Pass", "text", (row.kernel.pass_ for row in rows)),
        numbers_of("Calls", "{:,.0f}", (row.kernel.count for row in rows)),
        numbers_of("Before, us", "{:,.2f}", (row.before_us for row in rows)),
        numbers_of("After, us", "{:,.2f}", (row.after_us for row in rows)),
        numbers_of("Share", "{:.1%}", (_ratio(row.total_us, total_us) for row in rows)),
        numbers_of("Of roofline", "{:.0%}", (_ratio(row.floor_us, row.after_us) for row in rows)),
        column_of("Result", "text", (row.result for row in rows)),
    )


def choices_section(pins: Mapping[str, Sequence[Pin]]) -> ReportSection:
    chosen = [pin for of_op in pins.values() for pin in of_op if pin.choices and not pin.config]
    return section_of(
        "Pinned code choices",
        "With these, Inductor generates other kernels for a reduction. A time is that of all its kernels.",
        column_of("Kernel", "code", (pin.name for pin in chosen)),
        numbers_of("Before, us", "{:,.2f}", (pin.plain_us for pin in chosen)),
        numbers_of("After, us", "{:,.2f}", (pin.time_us for pin in chosen)),
        column_of("Choice", "code", (_spelt(pin) for pin in chosen)),
    )


def _measured(kernel: InventoryRow, shape: ShapeResult, compared: ShapeComparison, pin: Pin | None, gpu: Gpu) -> _Row:
    plain_us, floor_us = _plain_us(shape, gpu), _floor_us(shape, gpu)
    if pin:
        return _Row(kernel, f"pinned: {_spelt(pin)}", pin.plain_us or plain_us, pin.time_us, floor_us)
    if compared.plain_config and (gain := compared.gains.get(PLAIN)):
        return _Row(kernel, f"from a set: {compared.plain_config}", gain.stock_us, gain.time_us, floor_us)
    return _Row(kernel, "no pin: as in plain compile", plain_us, plain_us, floor_us)


def _predicted(kernel: InventoryRow, shape: ShapeResult, gpu: Gpu) -> _Row:
    before_us = _plain_us(shape, gpu) or _fastest_us(shape, shape.stock)
    ranked = by_speed(shape, shape.eligible)
    if not ranked:
        return _Row(kernel, "no config works", before_us, before_us, _floor_us(shape, gpu))
    best_us = timing_of(shape, ranked[0]).time_us
    return _Row(kernel, f"best found: {ranked[0]}", before_us, best_us, _floor_us(shape, gpu))


def _plain_us(shape: ShapeResult, gpu: Gpu) -> float | None:
    """Plain compile takes the fastest of its own configs, or the library where it has none."""
    return _fastest_us(shape, plain_contest(shape, gpu, []).stock or [None])


def _fastest_us(shape: ShapeResult, choices: Sequence[Choice]) -> float | None:
    ranked = by_speed(shape, choices)
    return timing_of(shape, ranked[0]).time_us if ranked else None


def _floor_us(shape: ShapeResult, gpu: Gpu) -> float:
    return OPS[shape.problem.op].model.floor_us(shape.problem, gpu)


def _name(kernel: InventoryRow) -> str:
    """A library call's name says nothing of its sizes."""
    is_library_call = kernel.problem is not None and not kernel.name.startswith("triton_")
    return f"{kernel.name} {kernel.problem}" if is_library_call else kernel.name


def _spelt(pin: Pin) -> str:
    parts = [str(pin.config)] if pin.config else []
    parts += [f"{name}={value}" for name, value in pin.choices.items()]
    return " ".join(parts) or "the library"


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part and whole else None


def _caption(is_measured: bool, hidden: int) -> str:
    caption = (
        "Times are of one call, alone and with a cold cache. Before is plain compile, and after is with the table."
        if is_measured
        else "Times are the model's, for one call. Before is Inductor's own choice, and after is the best found. "
        "Predicted results never pin, so plain compile stays as it is."
    )
    caption += " Share goes by the time before, among the tuned kernels, and the roofline by the time after."
    if hidden:
        caption += f" The {hidden:,} smallest are not shown; the capture's kernels.csv lists them all."
    return caption
