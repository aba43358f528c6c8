"""What a shape's final round says, in the terms that a family's choices take."""

from tuner.choices.contest import Verdict
from tuner.families.choices import Standing
from tuner.results import ShapeResult
from tuner.selection.losses import usable_times


def standing_of(shape: ShapeResult | None) -> Standing | None:
    """None unless the library has a time."""
    if shape is None or shape.library is None or not shape.library.time_us:
        return None
    library_us, library_noise_us = shape.library.time_us, shape.library.noise_us
    triton_us = dict(sorted(usable_times(shape).items(), key=lambda pair: (pair[1], pair[0])))
    beating = [
        config
        for config, time_us in triton_us.items()
        if Verdict(library_us, time_us, library_noise_us + shape.times[config].noise_us).wins
    ]
    return Standing(shape.problem, library_us, triton_us, beating, shape.unfusable)


def best_us(shape: ShapeResult) -> float | None:
    library_us = [shape.library.time_us] if shape.library and shape.library.time_us else []
    return min([*usable_times(shape).values(), *library_us], default=None)
