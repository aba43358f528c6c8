import pytest

from roofline.calibration.store import read_calibration
from roofline.gpus import find_gpu
from tuner.evaluation import folds, load_timed_shapes
from tuner.families import OPS


def test_calibrate_reports_shapes_held_out_and_writes_a_file_that_predict_takes(
    cli, rows, recording, figures, tmp_path
):
    out = tmp_path / "new" / "fit.json"
    done = cli(
        "calibrate", recording([{**row, "gpu": "NVIDIA A100-SXM4-80GB", "triton": "3.8"} for row in rows]), "--out", out
    )
    assert done.status == 0 and "on 12 shapes held out" in done.out
    assert figures(done.out)["Physics alone"][0] < 95 < figures(done.out)["Calibrated"][0]
    assert (
        read_calibration(out, OPS["mm"].model).description
        == "12 shapes measured on A100 SXM 80GB, Triton 3.8 (times.csv)"
    )
    assert cli("predict", recording(rows[:3]), "--gpu", "A100", "--calibration", out).status == 0


def test_calibrate_fits_other_kernels_too(cli, recording, figures, tmp_path):
    shapes = [{"x": 2**20 * size} for size in (2, 3, 5)] + [
        {"x": 4096, "y": 1024 * size, "yblock": 16} for size in (1, 2, 3)
    ]
    rows = [
        {"op": "pointwise", "dtype": "fp16", "kernel": "gelu", **shape, "xblock": block, "num_warps": warps}
        | {"time_us": 20 + 100 / warps}
        for shape in shapes
        for block in (64, 128, 256, 512)
        for warps in (1, 2, 4)
    ]
    done = cli("calibrate", recording(rows), "--gpu", "MI300X", "--out", tmp_path / "fit.json")
    assert done.status == 0, done.err
    assert figures(done.out)["Calibrated"][2] < figures(done.out)["Physics alone"][2]
    assert read_calibration(tmp_path / "fit.json", OPS["pointwise"].model).ops == ["pointwise"]


def with_third(rows, **cells):
    return [*rows[:2], {**rows[2], **cells}, *rows[3:]]


POINTWISE_ROW = {"op": "pointwise", "dtype": "fp16", "kernel": "gelu", "x": 9, "xblock": 8, "time_us": 5}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[:50], "times.csv: too few rows: 48 timed configs on 2 sizes"),
        (lambda rows: [{**row, "time_us": ""} for row in rows], "no row has a measured time_us"),
        (lambda rows: with_third(rows, time_us=0.5), "times.csv:4: 0.5 us is impossible"),
        (lambda rows: with_third(rows, time_us=-3), "times.csv:4: time_us is -3"),
        (lambda rows: [{**row, "time_us": 1000 * row["time_us"]} for row in rows], "time_us is in us"),
        (lambda rows: with_third(rows, time_us="", predicted_us=100), "times.csv:4: this row is predicted"),
        (lambda rows: with_third(rows, gpu="H100 SXM"), "times.csv:4: this row was measured on H100 SXM, not A100"),
        (lambda rows: with_third(rows, gpu="A100 SXM 40GB"), "was measured on A100 SXM 40GB"),
        (lambda rows: with_third(rows, gpu="mine.yaml"), "the row's GPU is a file name"),
        (lambda rows: with_third(rows, op="scaled_mm", dtype="fp8", layout="nt"), "has no fp8"),
        (lambda rows: [*rows, POINTWISE_ROW], "--op"),
    ],
)
def test_a_recording_that_would_mislead_is_refused(cli, rows, recording, tmp_path, spoil, cause):
    done = cli("calibrate", recording(spoil(rows)), "--gpu", "A100", "--out", tmp_path / "fit.json")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert not (tmp_path / "fit.json").exists()


def test_calibrate_needs_a_gpu_and_spares_its_input(cli, rows, recording):
    path = recording(rows)
    assert "name that with --gpu" in cli("calibrate", path).err
    assert "other than the recordings" in cli("calibrate", path, "--gpu", "A100", "--out", path).err


def test_repeats_fold_to_their_lower_median_whatever_the_order(rows, recording):
    repeats = [{**rows[0], "time_us": us} for us in (9000, "", 7000, 8000)]
    for ordered in (repeats, repeats[::-1]):
        assert load_timed_shapes([recording(ordered)], find_gpu("A100")).shapes[0].times_us.tolist() == [8000]


def test_each_size_is_held_out_once_with_all_its_layouts(rows, recording):
    shapes = load_timed_shapes([recording(rows + [{**row, "layout": "nt"} for row in rows])], find_gpu("A100")).shapes
    assert sorted(shape.problem for fold in folds(shapes) for shape in fold.test) == [shape.problem for shape in shapes]
    for fold in folds(shapes):
        train, test = ({(s.problem.m, s.problem.n, s.problem.k) for s in part} for part in (fold.train, fold.test))
        assert not train & test
