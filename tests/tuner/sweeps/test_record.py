import json
from collections import Counter
from types import SimpleNamespace

import pytest

from tests import fake_gpu
from tests.fake_gpu import GPU, LOOP_DESCENDED, LOOP_DESCENT_TIMINGS, LOOP_PLAIN
from tuner.families.loops.types import LoopConfig
from tuner.recording import read_recording
from tuner.records import read_records
from tuner.run import timer_setup
from tuner.run.budget import Budget
from tuner.sweeps import opening, sweeping
from tuner.workers import compilers

KERNELS = """\
op,dtype,kernel,x,r,hint,count
reduction,bf16,rare,4,128,inner,1
reduction,bf16,common,4,64,inner,50
pointwise,bf16,flat,4096,,,1000
"""


@pytest.fixture
def fake(cli, tmp_path, monkeypatch):
    """Record on a made-up GPU, in real worker processes."""
    faults, workload = tmp_path / "faults.json", tmp_path / "kernels.csv"
    workload.write_text(KERNELS)
    monkeypatch.setenv("FAKE_GPU", str(faults))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(compilers, "cores", lambda: 1)
    for module in (timer_setup, compilers):
        monkeypatch.setattr(module, "Worker", fake_gpu.FakeWorker)
    for module in (timer_setup, opening):
        monkeypatch.setattr(module, "visible_devices", lambda: [fake_gpu.DEVICE])

    def record(*extra, **settings):
        faults.write_text(json.dumps(settings))
        return cli("record", "--arch", "sm_90", "--workload", workload, "--out", tmp_path / "sweeps", *extra)

    def timed():
        return [json.loads(line) for line in faults.with_suffix(".log").read_text().splitlines()]

    return SimpleNamespace(record=record, timed=timed, path=tmp_path / "sweeps/measurements.csv")


def trials_by_kernel(path):
    return Counter(record.problem.kernel for record in read_records(path) if record.phase == "search")


def test_slices_finish_the_costliest_kernel_first_and_make_a_recording(fake, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "_IN_FLIGHT", 1)
        patch.setattr(Budget, "spent", property(lambda _: fake.path.read_text().count("\n") > 5))
        first = fake.record()
    assert trials_by_kernel(fake.path) == {"common": 5}
    assert "Whole sweeps: 0 of 2 kernels. Left: " in first.out

    best = LoopConfig(2, rblock=32, num_warps=1)
    second = fake.record(times={str(best): 0.5, str(LOOP_DESCENDED): 1.0})
    assert "Whole sweeps: 2 of 2 kernels. Nothing is left." in second.out
    left = int(first.out.partition("Left: ")[2].split()[0])
    trials = [(problem, *configs) for *_, problem, configs in fake.timed() if len(configs) == 1]
    assert sum(trials_by_kernel(fake.path).values()) == 5 + left == len(set(trials)) - 2  # less the two descents
    assert len(trials) == len(set(trials))

    for shape in read_recording([fake.path], GPU).shapes.values():
        assert (shape.baseline.plain, shape.baseline.descended) == ((LOOP_PLAIN,), LOOP_DESCENDED)
        assert shape.baseline.descent_timings == LOOP_DESCENT_TIMINGS
        assert best in shape.side_by_side

    before, third = fake.timed(), fake.record()
    assert fake.timed() == before
    assert third.out.splitlines()[:5] == second.out.splitlines()[:5]

    scores = cli("benchmark", fake.path, "--only", "descent").out
    assert "| max-autotune: its list, then descent | 24.0 | 1.000x | 1.000x | 2 of 2 |" in scores
    assert "| Ours, from half of those timings | 12.0 |" in scores
    assert "| Ours, from half of the descent's own | 10.0 |" in scores
    assert scores.splitlines()[-1].endswith("| 2.000x | 2.000x | 2 of 2 |")

    assert "its times are from triton 3.8.0" in fake.record(triton="3.9.0").err


def test_what_cannot_be_recorded_is_refused(fake, cli, monkeypatch):
    assert "the workload has no mm, only pointwise, reduction" in fake.record("--op", "mm").err
    assert "name the GPU to rehearse for" in cli("record", "--rehearse").err
    monkeypatch.setattr(opening, "visible_devices", list)
    result = fake.record()
    assert result.status == 2 and "needs a GPU" in result.err
    assert not fake.path.parent.exists()


@pytest.mark.contract
def test_a_rehearsal_descends_resumes_and_is_never_taken_for_measured(cli, worker, tmp_path, monkeypatch):
    def borrowed(kind):
        shared = worker(kind, "gfx942")
        shared.start()  # here, since a worker ends with the thread that started it
        return lambda spec: SimpleNamespace(label=spec.label, run=shared.run, start=list, kill=list, close=list)

    monkeypatch.setattr(compilers, "Worker", borrowed("compiler"))
    monkeypatch.setattr(timer_setup, "Worker", borrowed("interpreter"))
    words = ("record", "--rehearse", "--arch", "gfx942", "--workload", "add_rms_norm:2x32:fp16", "--out", tmp_path)
    path = tmp_path / "measurements.csv"
    first = cli(*words)
    assert first.out.startswith("Results are predicted, not measured"), first.err
    assert "Whole sweeps: 1 of 1 kernel." in first.out
    whole = list(read_records(path))
    assert all(record.predicted and not record.timing.error for record in whole)
    assert any("plain" in record.stock_in for record in whole)
    assert [record.descent_timings > 1 for record in whole if "descent" in record.stock_in] == [True]

    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:3]) + lines[3][:20])  # as if killed in the third row
    trials = sum(record.phase == "search" for record in whole)
    assert f"This slice added {trials - 2} predicted timings" in cli(*words).out
    assert len(list(read_records(path))) == len(whole)
    assert "this row is predicted" in cli("benchmark", path).err
