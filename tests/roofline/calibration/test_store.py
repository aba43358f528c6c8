"""Which files are read, which model each serves, and which are refused."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from autotune_configs.errors import InputError, TunerError
from roofline.calibration import choose_calibration, write_calibration
from roofline.calibration.fitting import Sample, fit_calibration
from roofline.calibration.store import FORMAT, SHIPPED, read_calibration
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops import model as loops

A100, H100 = find_gpu("A100"), find_gpu("H100")
PROBLEM = GemmProblem("mm", "fp32", 2048, 4096, 1024, "nt")
KNOBS = [(64, 64, 32, 2, 4, 8, 0, 16, 2), (128, 64, 32, 2, 8, 8, 0, 16, 2), (128, 128, 32, 3, 4, 8, 0, 0, 1)]
CONFIGS = ConfigArray.of(GemmConfig, [GemmConfig(*knobs) for knobs in KNOBS])


@pytest.fixture
def edited(tmp_path):
    """`edited(change)` is the path of a copy of the A100's calibration, after `change` has edited its JSON."""

    def write(change):
        data = json.loads((SHIPPED / "sm_80.gemm.json").read_text())
        change(data)
        path = tmp_path / "fit.json"
        path.write_text(json.dumps(data))
        return path

    return write


def as_format_1(data, ops=("mm",)):
    del data["family"], data["physics_version"]
    data.update(format=1, ops=ops)


def rename(network, old, new):
    network["inputs"][network["inputs"].index(old)] = new


def drop(network, name):
    """Take an input out cleanly, so that the layers still fit together."""
    index = network["inputs"].index(name)
    for column in ("inputs", "mean", "scale", "least", "most", "margin"):
        del network[column][index]
    for member in network["weights"][0]:
        del member[index]


def times_us(calibration, gpu=A100, configs=CONFIGS):
    return Estimator(gemm, gpu, calibration).times_us(configs, PROBLEM)


def test_format_1_is_the_first_physics_of_the_family_that_has_its_ops(edited, tmp_path):
    migrated = read_calibration(edited(as_format_1), gemm)
    assert (migrated.family, migrated.physics_version) == ("gemm", 1)
    write_calibration(migrated, tmp_path / "again.json")
    expected = json.loads((SHIPPED / "sm_80.gemm.json").read_text()) | {"physics_version": 1}
    assert json.loads((tmp_path / "again.json").read_text()) == expected


@pytest.mark.parametrize("change", [lambda data: None, as_format_1])
def test_a_file_of_another_family_is_passed_over_even_with_the_same_configs(edited, change, caplog):
    path = edited(change)
    persistent = SimpleNamespace(FAMILY="persistent", OPS=["persistent_mm"], PHYSICS=gemm.PHYSICS)
    assert choose_calibration(persistent, A100, str(path)) is None
    assert choose_calibration(loops, A100, str(path)) is None
    assert f"{path} was fitted on mm, so it is not used for persistent_mm" in caplog.text
    with pytest.raises(InputError, match=r"fit\.json: it was fitted on mm, and cannot correct the loops model"):
        read_calibration(path, loops)


def test_the_shipped_calibration_stands_in_for_a_file_of_another_family(edited):
    path = edited(lambda data: as_format_1(data, ops=["pointwise"]))
    assert "H100 SXM" in choose_calibration(gemm, H100, str(path)).description


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(format=FORMAT + 1, novelty=1), "has format 3.*upgrade"),
        (lambda data: data.update(physics_version=99), "version 99 of the gemm physics.*upgrade"),
        (lambda data: data.update(physics_version=0), "not a calibration"),
        (lambda data: data.update(format=1), "unknown field `family`"),
        (lambda data: data.update(family=""), "not a calibration"),
        (lambda data: data.pop("family"), "missing required field `family`"),
        (lambda data: data.pop("level"), "missing required field"),
        (lambda data: data["detail"]["weights"].pop(), "not a calibration"),
        (lambda data: data["detail"]["weights"][0][0].pop(), "not a calibration"),
        (lambda data: data["detail"].update(weights=[], biases=[]), "do not fit together"),
        (lambda data: data["detail"]["inputs"].append("extra"), "do not fit together"),
        (lambda data: data["detail"]["scale"].__setitem__(0, 0), "out of range"),
        (lambda data: rename(data["detail"], "waves", "rounds"), "`detail` has the unknown input 'rounds'"),
        (lambda data: rename(data["level"], "m", "waves"), "`level` has the unknown input 'waves'"),
        (lambda data: rename(data["detail"], "n", "m"), "`detail` has the input 'm' twice"),
        (lambda data: drop(data["detail"], "L2 share"), "`detail` lacks the input 'L2 share'"),
        (lambda data: drop(data["detail"], "kpack"), "`detail` lacks the input 'kpack'"),
        (lambda data: drop(data["level"], "k"), "`level` lacks the input 'k'"),
        (lambda data: (as_format_1(data), rename(data["detail"], "k", "depth")), "unknown input 'depth'"),
    ],
)
def test_a_damaged_file_is_refused_by_name(edited, damage, cause):
    with pytest.raises(InputError, match=rf"fit\.json: .*{cause}"):
        choose_calibration(gemm, A100, str(edited(damage)))


@pytest.mark.parametrize("gpu", ["A100", "MI355X"])
def test_a_file_may_have_a_term_that_only_some_gpus_have(gpu):
    """The MI355X has a last-level cache, and the A100 has none. tests/released pins the times of such pairs."""
    with_it, without = (read_calibration(SHIPPED / f"{arch}.gemm.json", gemm) for arch in ("gfx950", "sm_80"))
    assert set(with_it.detail.inputs) - set(without.detail.inputs) == {"last-level cache share"}
    assert np.isfinite([times_us(with_it, find_gpu(gpu)), times_us(without, find_gpu(gpu))]).all()


class WiderConfig(GemmConfig, frozen=True):
    later_knob: int = 4


def test_a_knob_added_later_changes_no_calibrated_time():
    calibration = choose_calibration(gemm, A100, None)
    wider = ConfigArray.of(WiderConfig, [WiderConfig(*knobs) for knobs in KNOBS])
    assert np.array_equal(times_us(calibration, configs=wider), times_us(calibration))


def test_a_fit_reads_only_the_inputs_that_the_physics_declares(tmp_path):
    wider = ConfigArray.of(WiderConfig, [WiderConfig(*knobs) for knobs in KNOBS])
    estimate = gemm.estimate(wider, PROBLEM, A100)
    sample = Sample.of(wider, estimate, estimate.time_us)
    write_calibration(fit_calibration(gemm, A100, ["mm"], [sample]), tmp_path / "fit.json")
    assert "later_knob" not in read_calibration(tmp_path / "fit.json", gemm).detail.inputs


def test_an_input_that_the_model_fails_to_give_is_not_read_as_zero():
    calibration, estimate = choose_calibration(gemm, A100, None), gemm.estimate(CONFIGS, PROBLEM, A100)
    del estimate.terms_us["latency"]
    with pytest.raises(TunerError, match="no input 'latency share'"):
        calibration.correct(CONFIGS, estimate, np.ones(len(CONFIGS), bool), calibration.physics_in(gemm).inputs)


def test_the_shipped_calibration_serves_its_arch_and_family(caplog):
    assert "H200" in choose_calibration(gemm, find_gpu("H200"), None).description
    assert "H100 SXM" in choose_calibration(gemm, find_gpu("H100 PCIe"), None).description
    assert choose_calibration(gemm, H100, "NONE") is None
    assert choose_calibration(loops, H100, None) is None
    assert choose_calibration(gemm, find_gpu("MI300X"), None) is None
    assert choose_calibration(gemm, H100, str(SHIPPED / "sm_80.gemm.json")).arch == "sm_80"
    assert "was fitted on sm_80, and is being used on sm_90" in caplog.text
