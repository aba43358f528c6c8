"""The model's absolute times, against a vendor library's."""

from collections import defaultdict

import numpy as np

from roofline.estimator import Estimator
from tuner.evaluation import TimedShapes
from tuner.formats import markdown

_MOST_SHAPES = 600
_BANDS_US = (30, 100, 1000)


def library(recording: TimedShapes) -> str:
    """A table of the model's best time over the library's measured one.

    A ratio over 1 is to be expected: a library has more kinds of kernel to choose from than one template.
    """
    model, gpu = recording.model, recording.gpu
    timed = sorted(recording.library_us.items())
    ratios = defaultdict(list)
    for problem, time_us in timed[:: -(-len(timed) // _MOST_SHAPES)]:
        best_us = Estimator(model, gpu).times_us(model.space(problem, gpu), problem).min()
        ratios[int(np.searchsorted(_BANDS_US, time_us))].append(best_us / time_us)
    names = [*(f"up to {most:,} us" for most in _BANDS_US), f"over {_BANDS_US[-1]:,} us"]
    groups = {names[band]: ratios[band] for band in sorted(ratios)} | {"all": np.concatenate(list(ratios.values()))}
    rows = [
        [name, len(group), *(f"{x:.2f}" for x in np.percentile(group, (10, 50, 90)))] for name, group in groups.items()
    ]
    header = ("Library's time", "Shapes", "10th percentile", "Median", "90th percentile")
    return markdown.table(header, rows, numeric=header[1:])
