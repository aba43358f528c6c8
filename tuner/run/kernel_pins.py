"""Pins for a program's generated kernels, from their final rounds and a fresh one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autotune_configs.pins import Pin
from tuner.families import family_of
from tuner.results import ShapeResult
from tuner.run.budget import Budget
from tuner.run.context import Run
from tuner.run.fresh import time_afresh
from tuner.selection.pinning import contenders_for, winner_among


def pin_kernels(run: Run, shapes: Sequence[ShapeResult], budget: Budget) -> dict[str, list[Pin]]:
    """The pins by op. A recording that names no Triton gives none."""
    if run.timer.evidence != "measured" or run.timer.triton is None:
        return {}
    contests = []
    for shape in shapes:
        key, present = family_of(shape.problem.op).shapes.pin_key(shape.problem), run.pinned_now(shape.problem)
        contenders = contenders_for(shape, run.gpu, present.config if present else None)
        if key and contenders:
            contests.append((replace(shape, fresh={}), key, contenders, present))  # the sets' fresh times stay theirs
    disputed = [(shape, contenders) for shape, _, contenders, _ in contests if len(contenders.in_order) > 1]
    time_afresh(
        [shape for shape, _ in disputed], [[*each.in_order] for _, each in disputed], run.timer, run.ledger, budget
    )

    pins = defaultdict(list)
    for shape, key, contenders, present in contests:
        winner = winner_among(contenders, shape, shape.fresh)
        name = family_of(shape.problem.op).shapes.pin_name(shape.problem)
        new = Pin(name, key, run.gpu.name, run.timer.triton, run.source, winner.time_us, winner.plain_us, winner.config)
        pins[shape.problem.op].append(present if present and present.config == winner.config else new)
    return dict(pins)
