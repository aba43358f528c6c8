import numpy as np
import pytest

from roofline.calibration import write_calibration
from roofline.calibration.fitting import Sample, fit_calibration
from roofline.calibration.store import read_calibration
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem

A100, H100 = find_gpu("A100"), find_gpu("H100")
UNSEEN = GemmProblem("mm", "fp16", 2304, 3072, 1536)
CONFIGS = ConfigArray.of(
    GemmConfig, [GemmConfig(m, n, 32, s, w) for m in (64, 128) for n in (64, 128) for s in (3, 4) for w in (4, 8)]
)


def true_us(problem):
    """A GPU that is twice as slow as the physics says, and likes 8 warps."""
    return gemm.estimate(CONFIGS, problem, A100).time_us * np.where(CONFIGS.num_warps == 8, 1.6, 2.0)


@pytest.fixture(scope="module")
def calibration():
    sizes = 128 * np.random.default_rng(0).integers(6, 48, (40, 3))
    problems = [GemmProblem("mm", "fp16", *row) for row in sizes.tolist()]
    samples = [Sample.of(CONFIGS, gemm.estimate(CONFIGS, problem, A100), true_us(problem)) for problem in problems]
    return fit_calibration(gemm, A100, ["mm"], samples, "made up")


def test_a_fit_carries_to_a_shape_that_it_has_not_seen(calibration):
    found = Estimator(gemm, A100, calibration).assess(CONFIGS, UNSEEN)
    assert found.times_us == pytest.approx(true_us(UNSEEN), rel=0.08)
    assert found.trust.min() > 0.8


def test_a_config_outside_the_data_keeps_the_physics_at_its_shapes_level(calibration):
    others = ConfigArray.of(GemmConfig, [GemmConfig(256, 128, 64, 3, 8), GemmConfig(16, 16, 128, 2, 1)])
    found = Estimator(gemm, A100, calibration).assess(others, UNSEEN)
    first, second = found.times_us / found.estimate.time_us
    assert found.trust.max() < 0.01
    assert first == pytest.approx(second, rel=1e-3) and 1.6 < first < 2.0


def test_a_dtype_outside_the_data_keeps_the_physics(calibration):
    found = Estimator(gemm, A100, calibration).assess(CONFIGS, GemmProblem("int_mm", "int8", 2304, 3072, 1536))
    assert found.times_us == pytest.approx(found.estimate.time_us)


def test_a_time_does_not_depend_on_the_other_configs(calibration):
    estimator = Estimator(gemm, A100, calibration)
    assert [estimator.time_us(config, UNSEEN) for config in CONFIGS] == pytest.approx(
        estimator.times_us(CONFIGS, UNSEEN)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_back_the_same_times(calibration, tmp_path, encoding):
    path = tmp_path / "fit.json"
    write_calibration(calibration, path)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    before, after = (Estimator(gemm, A100, fitted) for fitted in (calibration, read_calibration(path, gemm)))
    assert (before.times_us(CONFIGS, UNSEEN) == after.times_us(CONFIGS, UNSEEN)).all()
