"""Time each shape's finalists, its stock list and the library side by side."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from autotune_configs.configs import Config
from tuner.results import ShapeResult, Timings
from tuner.run.budget import Budget
from tuner.run.ledger import Ledger
from tuner.timers.timer import Timer

_IN_FLIGHT_IN_A_HURRY = 8  # so that the costliest shapes, which come first, are finished in time


def time_finalists(
    shapes: Sequence[ShapeResult],
    finalists: Sequence[list[Config]],
    timer: Timer,
    ledger: Ledger,
    budget: Budget,
    advance: Callable[[float], object],
) -> list[ShapeResult]:
    """Fill in each shape's times, and return the shapes that were timed within the budget."""
    waiting = deque(zip(shapes, finalists, strict=True))
    pending: deque[tuple[ShapeResult, Future[Timings]]] = deque()
    most_in_flight = _IN_FLIGHT_IN_A_HURRY if budget.limited else len(shapes)

    def may_start_another() -> bool:
        is_first = len(waiting) == len(shapes)
        return bool(waiting) and len(pending) < most_in_flight and (is_first or not budget.spent)

    while True:
        while may_start_another():
            shape, configs = waiting.popleft()
            pending.append((shape, ledger.finals(shape, configs)))
        if not pending:
            return [shape for shape in shapes if shape.times]
        shape, future = pending.popleft()
        timings = budget.result(future) or {}
        shape.library = timings.get(None)
        shape.times = {config: timing for config, timing in timings.items() if config}
        shape.eligible = {config for config, timing in shape.times.items() if timer.vouches_for(timing)}
        advance(1)
