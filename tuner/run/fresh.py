"""Time each side's winners again once the sets are chosen, so that a gain is scored on times that chose nothing."""

from collections.abc import Sequence

from autotune_configs.configs import Config
from tuner.families import OPS
from tuner.results import ShapeResult
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.timers.timer import Timer


def time_afresh(
    shapes: Sequence[ShapeResult], wanted: Sequence[list[Config | None]], timer: Timer, ledger: Ledger, budget: Budget
) -> None:
    """Fill in each shape's `fresh`. None in `wanted` is the library, which is left out where it got no time before.

    `fresh` has a time for all the others or stays empty: when the timer has none to give, the budget has ended, or
    one of them failed.
    """
    pending = []
    for shape, configs in zip(shapes, wanted, strict=True):
        has_library = OPS[shape.problem.op].has_library and shape.library and shape.library.time_us
        to_time = [config for config in dict.fromkeys(configs) if config or has_library]
        if to_time and not (timer.times_afresh and budget.over):
            pending.append((shape, ledger.fresh(shape, to_time)))
    for shape, future in pending:
        timings = budget.result(future) or {}
        if all(timing.time_us for timing in timings.values()):
            shape.fresh = timings
