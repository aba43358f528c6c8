"""The check's own logic. `hardware-check --rehearse` takes its real steps."""

import json
import tarfile

from autotune_configs.errors import TunerError
from roofline.gpus import find_gpu
from tuner.checks.hardware_check import HardwareCheck


def test_each_step_goes_on_after_a_failure_and_one_archive_is_left(monkeypatch, tmp_path):
    def fail(_):
        raise TunerError("it | broke")

    for step in ("_tests", "_tune"):
        monkeypatch.setattr(HardwareCheck, step, fail)
    for step in ("_clocks", "_block", "_verify"):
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


def test_the_block_is_compiled_in_both_modes_with_and_without_the_table(monkeypatch, tmp_path):
    def compile_block(check, worker, function, installation, torch_mode):
        return {"relative_error": 0.0, "time_us": (100 if torch_mode == "default" else 90) - bool(installation)}

    monkeypatch.setattr(HardwareCheck, "_ask", compile_block)
    HardwareCheck(find_gpu("H100"), "H100", 0, tmp_path)._block()
    assert {name: found["time_us"] for name, found in json.loads((tmp_path / "block.json").read_text()).items()} == {
        "plain compile, stock": 100,
        "plain compile, with the table": 99,
        "max-autotune, stock": 90,
        "max-autotune, with the table": 89,
    }
