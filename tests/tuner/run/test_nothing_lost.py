"""Passing failures are retried, a run in which nothing worked fails, and a log agrees with its latest report."""

import pytest

from roofline.gpus import find_gpu
from tests.fake_gpu import STOCK
from tests.recordings import KNOBS, read_rows
from tuner.recording import read_recording
from tuner.results import PASSING_FAILURE
from tuner.run import log_files

VICTIM = str(STOCK[2])
ONE_SHAPE = "op,dtype,m,n,k\nmm,fp16,4096,4096,2048\n"


def errors(fake):
    """Those that count when the log is read."""
    (shape,) = read_recording([fake.run / "measurements.csv"], None).shapes.values()
    return [timing.error for timing in shape.timings.values() if timing.error]


def test_a_worker_that_is_killed_once_costs_nothing(fake):
    fake.workload.write_text(ONE_SHAPE)
    result = fake.tune(running={VICTIM: "get_killed"}, strikes=1)
    assert (result.status, errors(fake)) == (0, [])
    assert "no fault of the config" not in result.err


@pytest.mark.parametrize("as_released", [False, True])
def test_a_full_disk_is_warned_of_and_retried_by_the_same_command(fake, as_released):
    fake.workload.write_text(ONE_SHAPE)
    result = fake.tune(compiling={VICTIM: "fill_the_disk"})
    assert "warning: 1 timing failed through no fault of the config" in result.err
    assert "The same command retries" in result.err
    if as_released:
        log = fake.run / "measurements.csv"
        log.write_text(log.read_text().replace(PASSING_FAILURE, ""))
    assert errors(fake) == [f"{PASSING_FAILURE}compiler OSError: [Errno 28] No space left on device"]
    assert "no fault of the config" not in fake.tune().err
    assert errors(fake) == []


@pytest.mark.parametrize("flags", [(), ("--predict",)])
def test_a_run_in_which_nothing_worked_fails_and_leaves_no_mark_on_the_next(fake, flags):
    fake.workload.write_text(ONE_SHAPE)
    result = fake.tune(*flags, compiling={"all": "fill_the_disk"})
    assert result.status == 1
    assert "no config worked. The commonest reason" in result.err
    assert "No space left on device" in result.err
    assert fake.tune(*flags).status == 0


def test_a_gpu_that_fails_whatever_it_runs_blames_no_config(fake):
    fake.workload.write_text(ONE_SHAPE)
    assert fake.tune(broken=["GPU 0"]).status == 1
    assert all(row["error"].startswith(PASSING_FAILURE) for row in read_rows(fake.run / "measurements.csv"))


def test_a_replay_in_which_nothing_worked_fails(cli, replay, tmp_path):
    reasons = ("wrong numbers", "hung for 5 s", "hung for 6 s")
    rows = [f"mm,fp16,64,64,64,32,32,32,{stages},4,,{reason}\n" for stages, reason in enumerate(reasons, 1)]
    (tmp_path / "failed.csv").write_text(f"op,dtype,m,n,k,{','.join(KNOBS)},time_us,error\n{''.join(rows)}")
    result = cli(*replay("--replay", tmp_path / "failed.csv"))
    assert result.status == 1
    assert "The commonest reason (2 of 3): hung for 5 s" in result.err


def test_a_second_workload_takes_over_the_log_and_the_first_is_not_timed_again(fake):
    first = fake.workload.read_text()
    fake.tune()
    rows = read_rows(fake.run / "measurements.csv")
    fake.workload.write_text("op,dtype,m,n,k,count\nmm,fp16,1024,512,256,5\n")
    fake.tune()
    assert {(row["m"], row["count"]) for row in read_rows(fake.run / "measurements.csv")} == {("1024", "5")}
    assert read_rows(fake.run / "earlier.csv") == rows
    timed = fake.timed()
    fake.workload.write_text(first)
    fake.tune()
    assert (read_rows(fake.run / "measurements.csv"), fake.timed()) == (rows, timed)


@pytest.fixture
def replay_of(cli, replay, tmp_path):
    """Replay the shapes with these values of m and these counts; return the counts that the log then replays with."""

    def run(counts):
        rows = "".join(f"mm,fp16,{m},256,512,{count}\n" for m, count in counts.items())
        (tmp_path / "some.csv").write_text(f"op,dtype,m,n,k,count\n{rows}")
        assert cli(*replay("--workload", tmp_path / "some.csv")).status == 0
        shapes = read_recording([tmp_path / "run/measurements.csv"], find_gpu("A100 SXM 80GB")).shapes
        return {problem.m: shape.count for problem, shape in shapes.items()}

    return run


def test_the_log_replays_with_the_latest_shapes_and_counts(replay_of, tmp_path):
    for counts in ({128: 1, 512: 2}, {128: 7, 512: 2}, {512: 3}, {128: 4, 512: 5}):
        assert replay_of(counts) == counts
    assert not (tmp_path / "run/earlier.csv").exists()


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_crash_while_rows_move_loses_and_repeats_none(replay_of, tmp_path, monkeypatch, writes):
    def rows():
        both = (read_rows(tmp_path / "run" / name) for name in ("measurements.csv", "earlier.csv"))
        return sorted(tuple(row.values()) for table in both for row in table)

    replay_of({128: 1})
    replay_of({512: 1})
    before, write, allowed = rows(), log_files.write_atomically, iter(range(writes))

    def failing(path, content):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(log_files, "write_atomically", failing)
        with pytest.raises(AssertionError, match="130"):
            replay_of({128: 1})
    assert replay_of({512: 1}) == {512: 1}
    assert rows() == before


def test_cross_compile_needs_a_replay(fake):
    result = fake.tune("--cross-compile")
    assert (result.status, "--cross-compile needs --replay" in result.err) == (2, True)


def test_a_users_own_earlier_csv_is_left_alone(cli, replay, replay_of, tmp_path):
    replay_of({128: 1})
    (tmp_path / "run/earlier.csv").write_text("mine\n")
    assert cli(*replay()).status == 2
    assert (tmp_path / "run/earlier.csv").read_text() == "mine\n"
