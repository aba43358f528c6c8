"""A released version of the physics never changes, and a calibration keeps the version that it was fitted on."""

import json
from dataclasses import replace

import numpy as np
import pytest

from roofline.calibration import choose_calibration, write_calibration
from roofline.calibration.fitting import Sample, fit_calibration
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tests.recordings import SIZES, write_recording
from tests.tuner.families.physics_pins import BINARY, CASES, GPUS, PINS, fingerprint, pin_path
from tuner.families import OPS
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops import model as loops
from tuner.families.loops.types import LoopProblem

HOW_TO_ADD_A_VERSION = """
A released version of the physics must keep giving the same times, since users' calibrations correct them.
Leave it as it was, and add a version (docs/model.md):
 1. Put the new constants in a new file of the model's versions/ folder, and append it to PHYSICS there.
 2. Where a formula changes, keep the old one, and branch on `physics.version`.
 3. Pin the new version: python -m tests.tuner.families.physics_pins
A changed figure in roofline/gpus.yaml also moves these numbers, and the times of calibrations on that GPU.
"""
VERSIONS = [
    pytest.param(model, physics, id=pin_path(model, physics).stem) for model in CASES for physics in model.PHYSICS
]
H100 = find_gpu("H100")


@pytest.mark.parametrize(("model", "physics"), VERSIONS)
def test_each_version_gives_what_it_gave_when_it_was_released(model, physics):
    assert pin_path(model, physics).exists(), HOW_TO_ADD_A_VERSION
    pinned = json.loads(pin_path(model, physics).read_text())
    for gpu in GPUS:
        found = fingerprint(model, physics, gpu)
        assert list(found) == list(pinned[gpu]), f"the terms or features differ on {gpu}.{HOW_TO_ADD_A_VERSION}"
        assert found == pytest.approx(pinned[gpu], rel=1e-9), f"the numbers differ on {gpu}.{HOW_TO_ADD_A_VERSION}"


def test_no_released_version_is_removed_and_every_model_is_pinned():
    expected = {pin_path(op.model, physics) for op in OPS.values() for physics in op.model.PHYSICS}
    assert set(PINS.glob("*.json")) == expected, HOW_TO_ADD_A_VERSION


@pytest.mark.parametrize("model", CASES)
def test_a_model_names_its_ops_and_numbers_its_versions(model):
    assert set(model.OPS) == {name for name, op in OPS.items() if op.model is model}
    assert [physics.version for physics in model.PHYSICS] == list(range(1, len(model.PHYSICS) + 1))


@pytest.mark.parametrize(("model", "physics"), VERSIONS)
@pytest.mark.parametrize("arch", ["sm_90", "gfx942"])
def test_a_version_declares_the_inputs_that_it_gives(model, physics, arch):
    gpu, declared = find_gpu(arch), physics.inputs
    for problem, configs in CASES[model](gpu):
        array = ConfigArray.of(type(configs[0]), configs)
        estimate = model.estimate(array, problem, gpu, physics=physics)
        features = estimate.features()
        assert set(estimate.terms_us) - set(declared.optional_terms) == set(declared.terms)
        assert set(features) - set(declared.knobs) == {*declared.shape_features, *declared.config_features}
        assert {name for name in features if np.ndim(features[name]) == 0} == set(declared.shape_features)
        assert set(declared.knobs) <= set(array.kind.__struct_fields__)


@pytest.fixture
def release():
    """`release(model, constants)` makes those the model's current physics, until the test ends."""
    changed = []

    def add(model, constants):
        current = model.PHYSICS[-1]
        model.PHYSICS.append(replace(current, version=current.version + 1, constants=constants))
        changed.append(model)

    yield add
    for model in changed:
        model.PHYSICS.pop()


def changed_archs(**changes):
    return {name: replace(arch, **changes) for name, arch in gemm.PHYSICS[-1].constants.items()}


def changed_constants(model):
    if model is gemm:
        return changed_archs(launch_us=20, load_latency_cycles=2000, loop_issues=200, spill_cost=9)
    return replace(loops.PHYSICS[-1].constants, launch_us=20, latency_cycles=2000)


def fitted_on(model, problem):
    """A calibration of a GPU that is twice as slow as the current physics says."""
    configs = model.space(problem, H100)
    estimate = model.estimate(configs, problem, H100)
    return fit_calibration(model, H100, [problem.op], [Sample.of(configs, estimate, 2 * estimate.time_us)])


@pytest.mark.parametrize(
    ("model", "problem"),
    [(gemm, GemmProblem("mm", "fp16", 2048, 1024, 4096)), (loops, LoopProblem("reduction", "bf16", "", 512, r=8192))],
)
def test_new_physics_moves_uncalibrated_times_and_not_calibrated_ones(model, problem, release, tmp_path):
    path = tmp_path / "fit.json"
    write_calibration(fitted_on(model, problem), path)
    configs = model.space(problem, H100)

    def times_us(choice):
        estimator = Estimator(model, H100, choose_calibration(model, H100, choice))
        times = estimator.times_us(configs, problem)
        return np.append(times[np.isfinite(times)], estimator.time_us(configs[0], problem, BINARY))

    calibrated, uncalibrated = times_us(str(path)), times_us("none")
    assert np.median(calibrated / uncalibrated) == pytest.approx(2, rel=0.05)
    release(model, changed_constants(model))
    assert np.array_equal(times_us(str(path)), calibrated)
    assert (times_us("none") > uncalibrated).all()
    assert fitted_on(model, problem).physics_version == model.PHYSICS[-1].version


def test_hard_limits_follow_the_current_physics_whatever_the_calibration(release):
    """Without warp groups, a block keeps one buffer fewer in shared memory, and this config fits."""
    configs = ConfigArray.of(GemmConfig, [GemmConfig(128, 128, 128, 4, 4)])
    problem = GemmProblem("mm", "fp16", 4096, 4096, 4096)
    estimator = Estimator(gemm, H100, choose_calibration(gemm, H100, None))
    before = estimator.assess(configs, problem)
    release(gemm, changed_archs(instruction="mma"))
    after = estimator.assess(configs, problem)
    assert (before.legal[0], after.legal[0]) == (False, True)
    assert after.estimate.time_us == before.estimate.time_us


def test_a_resumed_run_keeps_the_physics_that_it_began_with(cli, release, tmp_path):
    recording = write_recording(tmp_path / "times.csv", SIZES[:3])

    def tune(folder):
        search = ("--op", "mm", "--trials", 4, "--calibration", "none")
        return cli("tune", "--gpu", "A100", "--replay", recording, *search, "--out", tmp_path / folder)

    def log_of(folder):
        assert tune(folder).status == 0
        return (tmp_path / folder / "measurements.csv").read_text()

    begun = log_of("begun")
    release(gemm, changed_constants(gemm))
    assert log_of("begun") == begun != log_of("fresh")

    manifest = tmp_path / "begun/run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"physics": {"gemm": 99}}))
    refused = tune("begun")
    assert refused.status == 2 and "begun: it needs version 99 of the gemm physics" in refused.err
