"""What `tune` refuses before it runs a program, which may take hours."""

import sys

import pytest

from tuner.captures.model import Origin
from tuner.captures.store import write_capture
from tuner.workloads.captures import kernels_csv


@pytest.fixture
def tune(cli, tree, tmp_path):
    """Tune a program that leaves a file behind if it is ever run."""

    def run(*words, dashes=("--",)):
        program = [sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"]
        flags = ["--arch", "gfx942", "--op", "all", "--configs", tree, "--out", tmp_path / "run"]
        result = cli("tune", *flags, *words, *dashes, *program)
        assert (result.status, (tmp_path / "ran").exists()) == (2, False)
        return result.err

    return run


def test_a_command_without_its_dashes_is_not_run(tune):
    assert "goes after --" in tune(dashes=())


def test_an_absent_gpu_that_is_required(tune):
    assert "no gfx942 GPU is present" in tune("--require-gpu")


def test_a_users_file_in_the_runs_folder(tune, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "report.md").write_text("mine")
    assert "report.md" in tune()


def test_a_second_workload_that_is_missing(tune, tmp_path):
    assert "absent.csv" in tune("--workload", tmp_path / "absent.csv")


def test_a_capture_of_another_arch(tune, tmp_path):
    origin = Origin("2.14.1", "3.8.0", "sm_90", "H100 SXM", False, "python train.py")
    capture = write_capture(tmp_path / "capture", origin, [], [], kernels_csv([]))
    assert "sm_90" in tune("--workload", capture.folder)
