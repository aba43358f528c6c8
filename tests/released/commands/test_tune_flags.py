import json

import pytest

from tests.recordings import read_rows
from tests.released.fixtures import RECORDING, refused, sets_in


@pytest.fixture
def tune(cli, tree, tmp_path):
    """Replay four mm shapes into `tmp_path / out`."""

    def run(*flags, out="run", recording=RECORDING):
        timer = ("--gpu", "H200 SXM", "--replay", recording)
        return cli("tune", "--op", "mm", *timer, "--trials", 3, "--configs", tree, "--out", tmp_path / out, *flags)

    return run


@pytest.fixture
def log_of(tune, tmp_path_factory):
    def run(*flags):
        folder = tmp_path_factory.mktemp("run")
        assert tune(*flags, out=folder).status == 0
        return read_rows(folder / "measurements.csv")

    return run


def test_a_run_leaves_the_released_files_and_columns(tune, tree, tmp_path):
    assert tune().status == 0
    folder = tmp_path / "run"
    names = {"report.md", "report.html", "measurements.csv", "configs", "inductor_tables.py", "run.json"}
    assert {path.name for path in folder.iterdir()} >= names
    assert json.loads((folder / "run.json").read_text())["identity"].keys() >= {"gpu", "op", "timer", "recording"}
    columns = "op dtype m n k layout batch bias scaling count block_m block_n block_k num_stages num_warps group_m"
    columns += " waves_per_eu matrix_instr_nonkdim kpack time_us predicted_us noise_us phase error shared_bytes"
    columns += " registers spills code_hash compile_s gpu triton"
    assert read_rows(folder / "measurements.csv")[0].keys() >= set(columns.split())
    assert not (tree / "sm_90/mm.tuned.yaml").exists()


def test_without_out_a_run_of_every_op_goes_under_runs(cli, tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("tune", "--op", "all", "--gpu", "H200 SXM", "--replay", RECORDING, "--configs", tree).status == 0
    folder = tmp_path / "runs/h200-sxm-all-replay-h200_subset"
    assert {path.name for path in folder.iterdir()} >= {"report.md", "report-mm.html", "report-reduction.html"}


def test_write_variant_note_and_max_candidates_shape_the_sets(tune, tree):
    assert tune("--write", "--variant", "fresh", "--note", "a remark", "--max-candidates", 1).status == 0
    assert {(entry["note"], len(entry["configs"])) for entry in sets_in(tree, "sm_90/fresh")} == {("a remark", 1)}
    assert (tree / "inductor_tables.py").exists()


def test_workload_picks_and_weights_the_shapes(log_of, one_shape):
    assert {(row["m"], row["count"]) for row in log_of("--workload", one_shape)} == {("16", "7")}


def test_trials_sampler_seed_and_calibration_each_change_the_search(log_of, calibration):
    choices = [
        ("--calibration", "none", "--trials", 2),
        ("--calibration", "none"),
        ("--calibration", calibration),
        ("--calibration", "none", "--sampler", "random"),
        ("--calibration", "none", "--sampler", "random", "--seed", 1),
        ("--calibration", "none", "--sampler", "tpe", "--trials", 15),
    ]
    assert len({str(log_of(*flags)) for flags in choices}) == len(choices)
    assert log_of("--sampler", "model", "--seed", 0) == log_of()


def test_simulate_on_two_devices_times_the_same_configs(log_of, one_shape):
    simulated = log_of("--workload", one_shape, "--simulate", "0.001s", "--devices", "0,1")
    assert sorted(map(str, simulated)) == sorted(map(str, log_of("--workload", one_shape)))


def test_time_budget_ends_a_run(tune):
    assert tune("--time-budget", "0.000001s").status == 1
    assert tune("--time-budget", "1h30m").status == 0


def test_keep_unjudged_keeps_a_stock_config_that_was_not_recorded(tune, tmp_path):
    recording = tmp_path / "one_poor_config.csv"
    recording.write_text(
        "op,dtype,m,n,k,block_m,block_n,block_k,num_stages,num_warps,time_us\nmm,bf16,4096,4096,4096,32,32,16,1,2,3000\n"
    )
    for out, flags, count in (("without", (), 1), ("with", ("--keep-unjudged",), 2)):
        assert tune(*flags, out=out, recording=recording).status == 0
        assert len(sets_in(tmp_path / out / "configs")[0]["configs"]) == count


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--require-gpu", "--max-shapes", 1), "--require-gpu"),
        (("--predict", "--require-gpu"), "--predict"),
        (("--rehearse", "--write"), "--rehearse"),
        (("--ray", "unused", "--devices", "0"), "--ray"),
    ],
)
def test_flags_that_need_hardware_or_a_compiler_reach_their_refusal(cli, tree, tmp_path, without_ray, flags, named):
    result = cli("tune", "--arch", "gfx1100", "--op", "mm", "--configs", tree, "--out", tmp_path / "run", *flags)
    assert refused(result)
    assert named in result.err
