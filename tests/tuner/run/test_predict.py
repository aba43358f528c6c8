"""Runs without the GPU, with real cross-compiles."""

import pytest

from autotune_configs.load import load_tree
from tests.recordings import read_rows, write_recording
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig
from tuner.run import timer_setup
from tuner.workers import compilers

MODEL = """
import torch

def build():
    layers = [torch.nn.Linear(64, 96), torch.nn.GELU(), torch.nn.LayerNorm(96), torch.nn.Linear(96, 96, bias=False)]
    return torch.nn.Sequential(*layers, layers[-1]).cuda().half(), (torch.randn(32, 64, device="cuda").half(),)

def broken():
    return 1 / 0
"""


@pytest.fixture
def predict(cli, tree, tmp_path, monkeypatch):
    monkeypatch.setattr(compilers, "cores", lambda: 1)
    monkeypatch.setattr(timer_setup, "visible_devices", list)
    return lambda *words: cli("tune", "--configs", tree, "--out", tmp_path / "run", *words)


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(timer_setup, "has_torch", lambda: False)


@pytest.mark.contract
def test_a_prediction_is_labelled_everywhere_and_proposes_only_what_it_compiled(predict, tmp_path, monkeypatch):
    words = ("--arch", "gfx942", "--op", "mm", "--workload", "tiny")
    result = predict(*words)
    assert result.out.startswith("Results are predicted, not measured, for MI300X, the GPU assumed for gfx942")
    assert "the model judging its own picks" in (tmp_path / "run/report.md").read_text()
    rows = read_rows(tmp_path / "run/measurements.csv")
    assert {(row["time_us"], bool(row["predicted_us"])) for row in rows} == {("", True)}
    built = [
        {name: int(row[name]) for name in row if name in GemmConfig.__struct_fields__}
        for row in rows
        if row["registers"]
    ]
    for entry in load_tree(tmp_path / "run/configs", SCHEMAS).find("gfx942", "mm", "tuned").sets:
        assert entry.evidence == "predicted"
        assert set(entry.configs) <= {GemmConfig(**knobs) for knobs in built}

    monkeypatch.setattr(compilers.Worker, "start", lambda _: pytest.fail("a cached run needs no worker"))
    assert predict(*words).out == result.out


@pytest.mark.contract
def test_a_users_module_gives_its_gemms_and_fused_kernels(predict, tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    result = predict("--arch", "gfx942", "--op", "all", "--workload", f"{tmp_path}/model.py:build", "--trials", 1)
    assert result.status == 0, result.err
    rows = read_rows(tmp_path / "run/measurements.csv")
    assert {row["op"] for row in rows} >= {"mm", "persistent_reduction"}
    assert ("32", "96", "96", "nt", "2") in {tuple(row[c] for c in ("m", "n", "k", "layout", "count")) for row in rows}


@pytest.mark.contract
def test_an_error_in_a_users_module_names_its_line(predict, tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    result = predict("--arch", "gfx942", "--op", "all", "--workload", f"{tmp_path}/model.py:broken")
    assert (result.status, result.err) == (2, f"error: {tmp_path}/model.py:9: ZeroDivisionError: division by zero\n")


def test_require_gpu_fails_instead(predict):
    result = predict("--arch", "gfx942", "--op", "mm", "--require-gpu")
    assert (result.status, result.out) == (2, "")
    assert "no gfx942 GPU is present" in result.err


def test_without_torch_a_run_says_that_nothing_was_compiled_and_cannot_write(predict, without_torch):
    words = ("--arch", "gfx942", "--op", "mm", "--workload", "tiny")
    assert "nothing was cross-compiled" in predict(*words).out
    assert predict(*words, "--write").status == 2


def test_a_prediction_leaves_measured_sets_in_place(predict, without_torch, cli, tree, tmp_path):
    recording = write_recording(tmp_path / "a100.csv", [(512, 512, 512)])
    cli(
        "tune",
        "--arch",
        "sm_80",
        "--op",
        "mm",
        "--replay",
        recording,
        "--configs",
        tree,
        "--out",
        tmp_path / "a",
        "--write",
    )
    measured = load_tree(tree, SCHEMAS).find("sm_80", "mm", "tuned").sets
    assert predict("--arch", "sm_80", "--op", "mm", "--workload", recording).status == 0
    assert load_tree(tmp_path / "run/configs", SCHEMAS).find("sm_80", "mm", "tuned").sets[: len(measured)] == measured


def test_a_dtype_that_the_arch_lacks_is_an_error(predict, without_torch):
    result = predict("--arch", "gfx90a", "--op", "scaled_mm")
    assert result.status == 2
    assert "(gfx90a) has no fp8 matrix instructions" in result.err


def test_a_large_workload_is_cut_to_a_subset_that_says_what_it_covers(predict, without_torch, tmp_path):
    (tmp_path / "many.csv").write_text(
        "op,dtype,m,n,k\n" + "".join(f"mm,fp16,{16 * i},512,512\n" for i in range(1, 99))
    )
    result = predict("--arch", "sm_90", "--op", "mm", "--workload", tmp_path / "many.csv", "--max-shapes", 3)
    assert "Only 3 of the 98 mm shapes are tuned" in result.out


def test_a_variant_brings_its_workload_but_never_code(predict, without_torch, tree, tmp_path):
    folder = tree / "gfx942/mine"
    folder.mkdir(parents=True)
    (folder / "shapes.csv").write_text("op,dtype,m,n,k\nmm,fp16,777,512,512\n")
    (folder / "mm.yaml").write_text("format: 1\nworkload: shapes.csv\n")
    assert predict("--arch", "gfx942", "--op", "mm", "--variant", "mine").status == 0
    assert {row["m"] for row in read_rows(tmp_path / "run/measurements.csv")} == {"777"}
    (folder / "mm.yaml").write_text("format: 1\nworkload: model.py:build\n")
    assert (
        "code runs only when the command line names it"
        in predict("--arch", "gfx942", "--op", "mm", "--variant", "mine").err
    )
