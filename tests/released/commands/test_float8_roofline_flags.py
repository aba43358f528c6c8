from types import SimpleNamespace

import pytest

from tests.recordings import read_rows
from tests.released.fixtures import refused

COLUMNS = (
    "fwd_M fwd_K fwd_N r_bf16_gemm_s r_fp8_gemm_s r_fp8_ovhd_s r_fp8_gemm_and_ovhd_s r_fp8_gemm_and_ovhd_spdp "
    "b_bf16_gemm_s b_fp8_gemm_s b_bf16_e2e_s b_fp8_e2e_s b_fp8_e2e_spdp rb_bf16_gemm_ratio rb_fp8_gemm_ratio"
)


@pytest.fixture
def estimate(cli, tmp_path):
    def run(*flags):
        result = cli("float8-roofline", tmp_path / "out.csv", "--gpu_name", "NVIDIA B200", "--nodo_benchmarks", *flags)
        assert result.status == 0, result.err
        return SimpleNamespace(rows=read_rows(tmp_path / "out.csv"), out=result.out)

    return run


def test_a_custom_shape_has_torchaos_columns(estimate):
    (row,) = estimate("--M", 256, "--K", 512, "--N", 1024).rows
    assert list(row) == ["", *COLUMNS.split()]
    assert (row["fwd_M"], row["fwd_K"], row["fwd_N"]) == ("256", "512", "1024")


@pytest.mark.parametrize(
    ("spellings", "value"),
    [
        (("--gpu_name", "--gpu-name", "--gpu"), "MI300X"),
        (("--mode",), "inference"),
        (("--float8_recipe_name", "--float8-recipe-name", "--recipe_name"), "rowwise"),
        (("--mx_recipe_name", "--mx-recipe-name"), "mxfp8_cublas"),
        (("--shape_gen_name", "--shape-gen-name"), "llama"),
        (("--n_limit", "--n-limit"), 2),
        (("--enable_fusion_modeling", "--enable-fusion-modeling"), "True"),
        (("--constants",), "torchao"),
    ],
)
def test_each_spelling_of_a_flag_changes_the_estimate_alike(estimate, spellings, value):
    first, *others = (estimate(flag, value).rows for flag in spellings)
    assert first != estimate().rows
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("on", "off"),
    [
        ("--enable_fusion_modeling", "--noenable_fusion_modeling"),
        ("--skip_printing_detailed_metrics", "--noskip_printing_detailed_metrics"),
        ("--skip-printing-detailed-metrics", "--noskip_printing_detailed_metrics"),
    ],
)
def test_a_switch_is_turned_on_and_off(estimate, on, off):
    assert estimate(on) != estimate()
    assert estimate(on, off) == estimate(on, "False") == estimate()


@pytest.mark.parametrize("flag", ["--do_benchmarks", "--do-benchmarks"])
def test_nothing_is_measured_on_a_gpu_that_is_absent(estimate, monkeypatch, flag):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert {row["b_bf16_gemm_s"] for row in estimate(flag, "--dtype", "fp16").rows} == {"0"}


@pytest.mark.parametrize("flag", ["--gemm_cache_filename", "--gemm-cache-filename"])
def test_the_cache_file_is_read(cli, tmp_path, flag):
    (tmp_path / "cache.json").write_text("not JSON")
    result = cli("float8-roofline", tmp_path / "out.csv", "--gpu_name", "H100", flag, tmp_path / "cache.json")
    assert refused(result)
    assert "cache.json" in result.err
