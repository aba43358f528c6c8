import pytest

from tests.released.fixtures import parse_csv

PROBLEM = "op dtype m n k layout batch bias scaling"
CONFIG = "block_m block_n block_k num_stages num_warps group_m waves_per_eu matrix_instr_nonkdim kpack"
ESTIMATE = "predicted_us shared_bytes op_gflops op_gbytes grid_size"
SHAPE = ("--shape", "512x256x128")


@pytest.fixture
def predict(cli):
    def run(*words):
        result = cli("predict", "--gpu", "H100 SXM", *words)
        assert result.status == 0, result.err
        return result.out

    return run


def test_a_shape_has_the_released_columns_and_defaults(predict):
    rows = parse_csv(predict(*SHAPE))
    columns = f"{PROBLEM} count {CONFIG} {ESTIMATE} arithmetic_intensity bound time_share rank largest_term"
    assert rows[0].keys() >= set(columns.split())
    assert [rows[0][name] for name in PROBLEM.split()] == ["mm", "bf16", "512", "256", "128", "nn", "1", "", ""]
    assert [row["rank"] for row in rows] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("flags", "cells"),
    [
        ((*SHAPE, "--dtype", "fp16", "--layout", "tn"), {"dtype": "fp16", "layout": "tn"}),
        ((*SHAPE, "--op", "addmm", "--bias", "broadcast"), {"op": "addmm", "bias": "broadcast"}),
        ((*SHAPE, "--op", "scaled_mm", "--dtype", "fp8", "--scaling", "rowwise"), {"scaling": "rowwise"}),
        (("--shape", "8x512x256x128", "--op", "bmm"), {"op": "bmm", "batch": "8"}),
    ],
)
def test_flags_describe_the_shape(predict, flags, cells):
    (row,) = parse_csv(predict(*flags, "--top", 1))
    assert row.items() >= cells.items()


def test_a_file_of_configs_gets_verdicts_unless_it_is_given_as_a_workload(predict, tmp_path):
    path = tmp_path / "configs.csv"
    path.write_text("dtype,m,n,k,block_m,block_n,block_k,num_stages,num_warps\nbf16,512,256,128,64,64,32,2,4\n")
    (row,) = parse_csv(predict(path))
    assert (row["block_k"], row["verdict"]) == ("32", "keep")
    assert predict("--workload", path) == predict(*SHAPE)


def test_arch_and_calibration_choose_the_model(cli, predict, calibration):
    assert cli("predict", *SHAPE, "--arch", "sm_90").out == predict(*SHAPE)
    assert predict(*SHAPE, "--calibration", "none") != predict(*SHAPE, "--calibration", calibration)


def test_all_lists_the_space(predict):
    rows = parse_csv(predict(*SHAPE, "--all"))
    assert rows[0].keys() >= set(f"{PROBLEM} {CONFIG} {ESTIMATE} verdict".split())
    assert 0 < sum(row["verdict"] == "keep" for row in rows) < len(rows)


def test_each_view_is_its_own(predict):
    views = [("--format", "csv"), ("--format", "table"), ("--pruned",), ("--explain",), ("--explain", "16x16x16 s1 w1")]
    texts = [predict(*SHAPE, *view) for view in views]
    assert len(set(filter(None, texts))) == len(views)
    assert texts[0] == predict(*SHAPE)


def test_plot_draws_a_file(predict, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    predict(*SHAPE, "--plot")
    predict(*SHAPE, "--plot", "named.svg")
    assert (tmp_path / "roofline.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "named.svg").read_text(encoding="utf-8")
