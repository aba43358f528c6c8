"""From recordings to a calibration, with the evidence that it helps."""

import logging
from dataclasses import dataclass

from roofline.calibration import Calibration
from roofline.estimator import Estimator
from tuner.evaluation.folds import fitted, folds
from tuner.evaluation.scores import Scores, ranking_scores
from tuner.evaluation.timed_shapes import TimedShapes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration  # fitted on every shape
    held_out: int  # shapes that the two scores come from
    before: Scores
    after: Scores


def calibrate(recording: TimedShapes, source: str, seed: int = 0) -> Calibrated:
    physics = Estimator(recording.model, recording.gpu)
    before, after = [], []
    for fold in folds(recording.shapes):
        log.info("fitting on %d shapes, to be judged on the other %d", len(fold.train), len(fold.test))
        corrected = Estimator(recording.model, recording.gpu, fitted(recording, fold.train, seed=seed))
        before += [(shape, physics.times_us(shape.configs, shape.problem)) for shape in fold.test]
        after += [(shape, corrected.times_us(shape.configs, shape.problem)) for shape in fold.test]
    log.info("fitting on all %d shapes", len(recording.shapes))
    tritons = "".join(f", Triton {version}" for version in recording.tritons)
    description = f"{len(recording.shapes):,} shapes measured on {recording.gpu.name}{tritons} ({source})"
    calibration = fitted(recording, recording.shapes, description, seed)
    result = Calibrated(calibration, len(before), ranking_scores(before), ranking_scores(after))
    if result.after.first < result.before.first:
        log.warning("on shapes held out, the physics alone chooses better; record more shapes before relying on this")
    return result
