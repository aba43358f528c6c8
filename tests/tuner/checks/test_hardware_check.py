"""The check's own logic, and a rehearsal of its real steps."""

import json
import tarfile

import pytest

from autotune_configs.errors import TunerError
from roofline.gpus import find_gpu
from tuner.checks.hardware_check import HardwareCheck


def test_each_step_goes_on_after_a_failure_and_one_archive_is_left(monkeypatch, tmp_path):
    def fail(_):
        raise TunerError("it | broke")

    for step in ("_tests", "_tune"):
        monkeypatch.setattr(HardwareCheck, step, fail)
    for step in ("_clocks", "_llama", "_verify"):
        monkeypatch.setattr(HardwareCheck, step, lambda _: "fine")
    archive, summary, passed = HardwareCheck(find_gpu("H100"), "H100", 0, tmp_path / "check").run()
    assert (passed, summary.count("| FAILED |"), summary.count("| passed |")) == (False, 2, 3)
    with tarfile.open(archive) as contents:
        assert contents.extractfile("check/summary.md").read().decode() == summary


def test_a_step_that_overruns_is_ended(monkeypatch, tmp_path):
    monkeypatch.setattr("tuner.checks.hardware_check.LIMIT_S", 0)
    summary = HardwareCheck(find_gpu("H100"), "H100", 0, tmp_path / "check").run()[1]
    assert summary.count("| FAILED |") == 5
    assert "it ran out of its share of the time" in summary


def test_without_a_gpu_it_points_to_the_rehearsal(cli, monkeypatch):
    monkeypatch.setattr("tuner.workers.devices.visible_devices", list)
    result = cli("hardware-check")
    assert result.status == 2
    assert "--rehearse" in result.err


@pytest.mark.parametrize(
    ("proof", "status", "told"),
    [
        ({"objections": ["The table makes the program slower."]}, 1, "makes the program slower"),
        ({"left_out": [{"key": "a", "pass_": "backward", "calls": 3, "reason": "no time"}]}, 0, "left out: no time"),
    ],
)
def test_the_llama_step_fails_without_a_whole_and_sound_proof(monkeypatch, tmp_path, proof, status, told):
    def tune(*_):
        (tmp_path / "llama").mkdir()
        (tmp_path / "llama" / "proof.json").write_text(json.dumps(proof))
        if status:
            raise TunerError("exit status 1")

    monkeypatch.setattr(HardwareCheck, "_tuner", tune)
    with pytest.raises(TunerError, match=told):
        HardwareCheck(find_gpu("H100"), "H100", 0, tmp_path)._llama()


def test_a_rehearsal_takes_every_step_for_real(tmp_path):
    _, summary, passed = HardwareCheck(
        find_gpu("H100"), "H100", None, tmp_path / "check", only_op="persistent_reduction"
    ).run()
    assert passed, summary
    assert summary.count("| passed |") >= 4  # without a GPU, the tests that need one are skipped
    proof = json.loads((tmp_path / "check" / "llama" / "proof.json").read_text())
    assert (proof["graphs"], proof["calls"], proof["objections"]) == (2, 6, [])
    assert [way["run_us"] for way in proof["ways"].values()] == [None] * 3
    assert proof["ways"]["max-autotune"]["benchmarks"] >= proof["ways"]["plain compile"]["benchmarks"] > 0
    assert "Where the time goes (predicted)" in summary and "times nothing" in summary
