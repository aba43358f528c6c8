import csv

import pytest

ASKED = """\
note,op,dtype,m,n,k,bias,block_m,block_n,block_k,num_stages,num_warps
=1+1,addmm,float16,20120,512,1536,,128,128,64,2,4
,mm,fp16,64,64,4096,,256,256,256,4,8
,addmm,fp16,20120,512,1536,,16,16,16,1,1
,addmm,fp16,20120,512,1536,broadcast,,,,,
,mm,fp16,64,64,4096,,128,128,64,3,4
,mm,fp16,1000000,1000000,64,,128,128,64,2,4
"""


def rows_of(result):
    assert result.status == 0, result.err
    return list(csv.DictReader(result.out.splitlines()))


@pytest.fixture
def judged(cli, tmp_path):
    (tmp_path / "asked.csv").write_text(ASKED)
    return rows_of(cli("predict", tmp_path / "asked.csv", "--gpu", "MI300X"))


def test_rows_come_back_in_order_with_their_counts(judged):
    assert [row["block_m"] for row in judged] == ["128", "256", "16", "", "128", "128"]
    first = judged[0]
    assert list(first)[-6:] == ["predicted_us", "verdict", "shared_bytes", "op_gflops", "op_gbytes", "grid_size"]
    assert (first["op_gflops"], first["op_gbytes"], first["grid_size"]) == ("31.65632512", "0.104587264", "632")
    assert (first["note"], first["dtype"]) == ("'=1+1", "fp16")
    assert float(judged[3]["op_gbytes"]) == (512 + 20120 * 1536 + 1536 * 512 + 20120 * 512) * 2 / 1e9


def test_each_row_is_judged_as_written_against_its_own_problem(judged):
    best, too_large, slow, library, unclamped, huge = judged
    assert best["verdict"] == unclamped["verdict"] == "keep"
    assert unclamped["shared_bytes"] == "65536"
    assert float(slow["predicted_us"]) > float(best["predicted_us"]) and "the best time" in slow["verdict"]
    assert "shared memory" in too_large["verdict"] and "GB" in huge["verdict"]
    assert too_large["predicted_us"] == library["predicted_us"] == huge["predicted_us"] == ""


def test_a_bad_row_prints_nothing(cli, tmp_path):
    (tmp_path / "asked.csv").write_text(ASKED + ",mm,fp16,0,8,8,,,,,,\n")
    result = cli("predict", tmp_path / "asked.csv", "--gpu", "MI300X")
    assert (result.status, result.out) == (2, "")
    assert "asked.csv:8: m is 0" in result.err


def test_a_workload_shows_where_its_time_goes(cli, tmp_path):
    (tmp_path / "shapes.csv").write_text("op,dtype,m,n,k,count\nmm,bf16,4096,4096,4096,1\nmm,bf16,1,4096,4096,1000\n")
    rows = rows_of(cli("predict", tmp_path / "shapes.csv", "--gpu", "H100", "--top", 2))
    assert [(row["m"], row["bound"], row["rank"]) for row in rows] == [
        ("1", "memory", "1"),
        ("1", "memory", "2"),
        ("4096", "compute", "1"),
        ("4096", "compute", "2"),
    ]
    decode, _, cube, _ = rows
    total_us = 1000 * float(decode["predicted_us"]) + float(cube["predicted_us"])
    assert float(cube["time_share"]) == pytest.approx(float(cube["predicted_us"]) / total_us, rel=1e-4)
    assert float(cube["arithmetic_intensity"]) == pytest.approx(4096 / 3, rel=1e-5)
    assert int(cube["grid_size"]) == 4096**2 // int(cube["block_m"]) // int(cube["block_n"])


def test_the_table_says_that_it_is_predicted_and_what_it_left_out(cli):
    result = cli("predict", "tiny", "--arch", "sm80", "--format", "table")
    assert result.out.startswith("Predicted for A100 SXM 80GB") and "bmm 2 of 32x48x64" in result.out
    assert "left out 2 of 10 shapes" in result.err and "no fp8" in result.err


@pytest.mark.parametrize(
    "config",
    ["128x64x32 s2 w4 mfma16", "{BLOCK_M: 128, block_n=64, block_k = 32, num_stages: 2, w4, matrix_instr_nonkdim=16}"],
)
def test_explain_breaks_a_config_into_terms(cli, config):
    out = cli("predict", "--shape", "4096x4096x4096", "--gpu", "mi300x", "--explain", config).out
    assert "128x64x32 s2 w4 g8 mfma16" in out and "2,048 blocks on 304 CUs" in out
    assert all(f"\n{term} " in out for term in ("matrix", "memory", "launch", "predicted_us"))


def test_the_reasons_for_pruning_add_up_to_the_space(cli):
    flags = ("predict", "--shape", "512x512x512", "--gpu", "H100")
    space = rows_of(cli(*flags, "--all"))
    kept = sum(row["verdict"] == "keep" for row in space)
    title, _, _, *reasons = cli(*flags, "--pruned").out.splitlines()
    assert f"{len(space):,} configs" in title and f"{kept:,} kept" in title
    assert sum(int(line.split()[0].replace(",", "")) for line in reasons) == len(space) - kept
    assert any("bytes of shared memory" in line for line in reasons)


@pytest.mark.parametrize(("name", "magic"), [("plot.png", b"\x89PNG"), ("plot.SVG", b"<?xml")])
def test_plot(cli, tmp_path, name, magic):
    assert rows_of(cli("predict", "tiny", "--gpu", "H100", "--plot", tmp_path / name))
    assert (tmp_path / name).read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "name a file"),
        (["--shape", "64x64"], "MxNxK"),
        (["--shape", "0x64x64"], "m is 0"),
        (["--shape", "64x64x64", "--dtype", "fp8"], "no fp8"),
        (["--shape", "64x64x64", "--op", "reduction"], "describes a GEMM"),
        (["--shape", "64x64x64", "--explain", "64x64x64"], "lacks num_stages"),
        (["--shape", "64x64x64", "--plot", "out.csv"], "image format"),
        (["tiny", "--layout", "nt"], "only with --shape"),
        (["model.py:build"], "only `tune` runs a callable"),
        (["absent.csv"], "absent.csv: cannot read it"),
    ],
)
def test_bad_input(cli, flags, cause):
    result = cli("predict", "--gpu", "gfx90a", *flags)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
