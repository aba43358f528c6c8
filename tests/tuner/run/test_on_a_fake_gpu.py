"""The GPU timer's side of a run, with worker processes that really crash and hang."""

import json
import runpy

import pytest

from autotune_configs.load import load_tree
from tests.fake_gpu import STOCK
from tests.recordings import read_rows
from tuner.families import SCHEMAS
from tuner.results import PASSING_FAILURE
from tuner.timers import gpu_timer

VICTIM = str(STOCK[1])


def failures(fake):
    return [row["error"] for row in read_rows(fake.run / "measurements.csv") if not row["time_us"]]


def test_a_measured_run_replaces_stock_on_that_gpu_and_triton(fake):
    result = fake.tune()
    assert result.out.startswith("Measuring on H100 SXM (sm_90), GPU 0\n")
    (entry, *_) = load_tree(fake.run / "configs", SCHEMAS).find("sm_90", "mm", "tuned").sets
    assert (entry.evidence, entry.gpu, entry.triton) == ("measured", "H100 SXM", "3.8")
    candidates = runpy.run_path(str(fake.run / "inductor_tables.py"))["candidates"]
    shape = {"dtype": "fp16", "m": 4096, "n": 4096, "k": 2048}
    assert len(candidates("sm_90", "mm", **shape)) <= 4 < len(candidates("sm_90", "mm", triton="3.9", **shape))
    identity = json.loads((fake.run / "run.json").read_text())["identity"]
    assert identity.keys() >= {"gpu", "driver", "torch", "triton", "kernel mm"}


@pytest.mark.parametrize(
    ("step", "fault", "reason"),
    [
        ("compiling", "crash", "compiler crashed: Segmentation fault"),
        ("compiling", "hang", "compiler hung: no answer in 3 s"),
        ("running", "get_killed", "not the config's fault: crashed: Killed"),
        ("running", "hang", "hung: no answer in 3 s"),
        ("running", "run_out_of_memory", "MemoryError:"),
    ],
)
def test_a_fault_costs_one_row_with_its_reason(fake, monkeypatch, step, fault, reason):
    if fault == "hang":
        monkeypatch.setattr(gpu_timer, "TIMEOUT_S" if step == "running" else "COMPILE_TIMEOUT_S", 3)
    fake.workload.write_text("op,dtype,m,n,k\nmm,fp16,4096,4096,2048\n")
    assert fake.tune(**{step: {VICTIM: fault}}).status == 0
    assert failures(fake) == [reason]
    assert reason.rstrip(":").removeprefix(PASSING_FAILURE) in (fake.run / "report.md").read_text()


@pytest.mark.parametrize("time_us", [0.0, -3.0, 0.01])
def test_a_time_of_zero_or_faster_than_physics_is_rejected(fake, time_us):
    assert fake.tune(times={VICTIM: time_us}).status == 0
    assert [error[:15] for error in failures(fake)] == ["impossible time"] * 2


def test_a_gpu_that_keeps_failing_is_dropped(fake, monkeypatch):
    monkeypatch.setattr("tuner.run.timer_setup.MOST_FAILURES", 2)
    result = fake.tune("--trials", 20, gpus=2, broken=["GPU 1"], wait_s=0.15)
    assert result.status == 0
    assert "GPU 1 failed 2 times in a row" in result.err
    assert "Dropped during the run" in (fake.run / "report.md").read_text()
    assert failures(fake) == []


def test_with_no_gpu_left_the_run_stops_and_the_tree_is_untouched(fake, tree):
    before = load_tree(tree, SCHEMAS)
    result = fake.tune("--write", broken=["GPU 0"])
    assert (result.status, load_tree(tree, SCHEMAS)) == (1, before)
    assert "no worker is left" in result.err


def test_each_gpu_has_a_worker_that_sees_only_it_and_finals_share_a_device(fake, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6,7")
    assert fake.tune("--devices", "0,2", gpus=3, wait_s=0.05).status == 0
    assert {(label, visible) for label, visible, *_ in fake.timed()} == {("GPU 0", "4"), ("GPU 2", "7")}
    finals = [configs for *_, configs in fake.timed() if len(configs) > 3]  # a fresh round has at most three
    assert [{*map(str, STOCK), "None"} < set(configs) for configs in finals] == [True, True]


def test_a_device_that_is_not_there_is_refused(fake):
    assert "--devices names GPU 3, and 1 are visible" in fake.tune("--devices", "3").err


def test_a_busy_gpu_is_named_in_the_report(fake):
    fake.tune(reference_us=900)
    assert "GPU 0 seems busy or throttled" in (fake.run / "report.md").read_text()


def test_a_second_run_times_nothing_and_gives_the_same_table(fake):
    fake.tune()
    first = fake.timed(), (fake.run / "inductor_tables.py").read_text()
    assert "resuming" in fake.tune().err
    assert (fake.timed(), (fake.run / "inductor_tables.py").read_text()) == first


def test_writing_a_run_and_repeating_it_times_nothing_again(fake):
    fake.tune("--write")
    first = fake.timed()
    assert "nothing is proposed" in fake.tune("--write").out
    assert fake.timed() == first


@pytest.mark.parametrize(
    ("change", "told"), [({"triton": "3.9.0"}, "triton 3.8.0"), ({"kernel": "x"}, "kernel mm abc")]
)
def test_a_directory_refuses_another_triton_or_kernel(fake, change, told):
    fake.tune()
    before = (fake.run / "measurements.csv").read_bytes()
    result = fake.tune(**change)
    assert (result.status, (fake.run / "measurements.csv").read_bytes()) == (2, before)
    assert f"its times are from {told}" in result.err


def test_a_prediction_never_overwrites_a_measured_directory(fake):
    fake.tune()
    assert "its times are from timer gpu" in fake.tune("--predict").err


def test_replaying_a_runs_log_proposes_the_same_configs(fake, cli, tree, tmp_path):
    fake.tune()
    words = ("--gpu", "H100 SXM", "--op", "mm", "--configs", tree, "--out", tmp_path / "again")
    assert cli("tune", *words, "--replay", fake.run / "measurements.csv").status == 0
    first, again = (
        load_tree(run / "configs", SCHEMAS).find("sm_90", "mm", "tuned").sets for run in (fake.run, tmp_path / "again")
    )
    assert [(s.when, s.configs, s.triton) for s in again] == [(s.when, s.configs, s.triton) for s in first]


def test_a_budget_goes_to_the_costliest_shapes(fake):
    rows = "".join(f"mm,fp16,{256 * size},1024,1024,1\n" for size in range(1, 41))
    fake.workload.write_text(f"op,dtype,m,n,k,count\n{rows}")
    result = fake.tune("--time-budget", "20s", "--trials", 20, wait_s=0.1)
    tuned = {int(row["m"]) for row in read_rows(fake.run / "measurements.csv") if row["phase"] == "stock"}
    assert "shapes were not tuned: the time budget ended" in result.out
    assert 256 * 40 in tuned
    assert min(tuned) > 256 * 20
