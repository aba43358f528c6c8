import json

import numpy as np
import pytest

from autotune_configs.errors import InputError
from roofline.calibration import Calibration, choose_calibration, write_calibration
from roofline.calibration.fitting import Sample, fit
from roofline.calibration.store import FORMAT, SHIPPED, read_calibration
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.rules import GEMM_OPS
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
    return Calibration("made up", "sm_80", GEMM_OPS, *fit(samples, seed=0))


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
    before, after = (Estimator(gemm, A100, fitted) for fitted in (calibration, read_calibration(path)))
    assert (before.times_us(CONFIGS, UNSEEN) == after.times_us(CONFIGS, UNSEEN)).all()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(format=FORMAT + 1), "run `calibrate` again"),
        (lambda data: data.pop("level"), "missing required field"),
        (lambda data: data["detail"]["weights"].pop(), "not a calibration"),
        (lambda data: data["detail"]["weights"][0][0].pop(), "not a calibration"),
        (lambda data: data["detail"].update(weights=[], biases=[]), "do not fit together"),
        (lambda data: data["detail"]["inputs"].append("extra"), "do not fit together"),
        (lambda data: data["detail"]["scale"].__setitem__(0, 0), "out of range"),
    ],
)
def test_a_damaged_file_is_refused(calibration, tmp_path, damage, cause):
    path = tmp_path / "fit.json"
    write_calibration(calibration, path)
    data = json.loads(path.read_text())
    damage(data)
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        choose_calibration(A100, GEMM_OPS, str(path))


def test_the_shipped_calibration_serves_its_arch_and_family(caplog):
    assert "H200" in choose_calibration(find_gpu("H200"), GEMM_OPS, None).description
    assert "H100 SXM" in choose_calibration(find_gpu("H100 PCIe"), GEMM_OPS, None).description
    assert choose_calibration(H100, GEMM_OPS, "NONE") is None
    assert choose_calibration(H100, ["pointwise"], None) is None
    assert choose_calibration(find_gpu("MI300X"), GEMM_OPS, None) is None
    assert choose_calibration(H100, GEMM_OPS, str(SHIPPED / "sm_80.gemm.json")).arch == "sm_80"
    assert "was fitted on sm_80, and is being used on sm_90" in caplog.text


def test_the_physics_is_the_one_that_calibrations_of_this_format_correct():
    """When this fails, raise FORMAT, fit the shipped calibrations again (docs/model.md), and update these times."""
    times_us = [gemm.estimate(CONFIGS, UNSEEN, find_gpu(arch)).time_us.sum() for arch in ("sm_80", "sm_90", "gfx950")]
    assert (FORMAT, times_us) == (1, pytest.approx([2385.55, 1214.59, 784.40], rel=1e-5))
