"""Time each shape's finalists, Inductor's own configs and the library side by side."""

import functools
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from tuner.families import OPS, family_of
from tuner.results import ShapeResult, Timings
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.timers.timer import Timer
from tuner.workers.futures import chained

_MOST_SWITCHED_OFF = 3
_IN_FLIGHT_IN_A_HURRY = 8  # so that the costliest shapes, which come first, are finished in time


def time_finalists(
    shapes: Sequence[ShapeResult],
    finalists: Sequence[list[Config]],
    timer: Timer,
    ledger: Ledger,
    budget: Budget,
    advance: Callable[[float], object],
) -> list[ShapeResult]:
    """Fill in each shape's baseline and times. Return the shapes on which a config worked within the budget."""
    for shape, baseline in zip(shapes, timer.baseline([shape.problem for shape in shapes]), strict=True):
        # A replay keeps the whole list: its times are free, and one left off would pass for a config that sets may use.
        off = baseline.switched_off if timer.repeatable else _worth_timing(baseline.switched_off, shape, timer.gpu)
        shape.baseline = replace(baseline, switched_off=off)
    if timer.times_afresh:
        budget = budget.before_fresh()
    waiting = deque(zip(shapes, finalists, strict=True))
    pending: deque[tuple[ShapeResult, list[Config], Future[Timings]]] = deque()
    most_in_flight = _IN_FLIGHT_IN_A_HURRY if budget.limited else len(shapes)

    def may_start_another() -> bool:
        is_first = len(waiting) == len(shapes)
        return bool(waiting) and len(pending) < most_in_flight and (is_first or not budget.spent)

    while True:
        while may_start_another():
            shape, configs = waiting.popleft()
            pending.append((shape, configs, start_round(shape, configs, timer, ledger)))
        if not pending:
            return [shape for shape in shapes if shape.eligible]
        shape, configs, future = pending.popleft()
        take_round(shape, configs, budget.result(future) or {}, timer)
        advance(1)


def _worth_timing(switched_off: Sequence[Config], shape: ShapeResult, gpu: Gpu) -> tuple[Config, ...]:
    """The model's few favourites of each template that is off. They only inform the user, so they must cost little."""
    if shape.is_minor or not switched_off:
        return ()
    op = OPS[shape.problem.op]
    times_us = Estimator(op.model, gpu).times_us(ConfigArray.of(op.config_type, switched_off), shape.problem)
    by_template = defaultdict(list)
    for index in times_us.argsort(kind="stable"):
        by_template[switched_off[index].template()].append(switched_off[index])
    return tuple(config for configs in by_template.values() for config in configs[:_MOST_SWITCHED_OFF])


def start_round(shape: ShapeResult, finalists: list[Config], timer: Timer, ledger: Ledger) -> Future[Timings]:
    """A round that comes from a log or a recording may not say how its configs fuse, so that is asked after it."""
    return chained(ledger.finals(shape, finalists), functools.partial(timer.with_fused_spills, shape, finalists))


def take_round(shape: ShapeResult, finalists: list[Config], timings: Timings, timer: Timer) -> None:
    """Fill in a shape from its final round."""
    if OPS[shape.problem.op].has_library:
        shape.library = timings.get(None)
    else:
        shape.yardstick = timings.get(None)
    only_compared = [config for config in shape.baseline.switched_off if config not in finalists]
    shape.switched_off = {config: timings[config] for config in only_compared if config in timings}
    shape.times = {config: timing for config, timing in timings.items() if config and config not in shape.switched_off}
    shape.eligible = _eligible(shape, finalists, timer)
    shape.unfusable = _unfusable(shape, timer.gpu)


def _eligible(shape: ShapeResult, finalists: list[Config], timer: Timer) -> set[Config]:
    usable = {
        config
        for config, timing in shape.times.items()
        if timer.vouches_for(timing) and not timer.skipped_for_spills(shape.problem, timing)
    }
    return usable - timer.only_for_baseline(shape, finalists)


def _unfusable(shape: ShapeResult, gpu: Gpu) -> set[Config]:
    """The configs that Inductor would fuse no epilogue into: as compiled where that is known, else as estimated."""
    op, autotuning = OPS[shape.problem.op], family_of(shape.problem.op).autotuning
    if not op.fuses_epilogue or not shape.times:
        return set()
    estimates = autotuning.likely_fuses(ConfigArray.of(op.config_type, shape.times), shape.problem, gpu)
    unfusable = set()
    for (config, timing), likely_fuses in zip(shape.times.items(), estimates.tolist(), strict=True):
        fuses = likely_fuses if timing.fused_spills is None else autotuning.fuses(timing.fused_spills)
        if not fuses:
            unfusable.add(config)
    return unfusable
