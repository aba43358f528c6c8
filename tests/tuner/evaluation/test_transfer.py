"""The transfer test of `benchmark`, and what it writes."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigFile, ConfigSet, Transfer
from autotune_configs.write import write_file
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig

STOCK, OURS, UNTIMED = GemmConfig(64, 64, 32, 3, 4), GemmConfig(128, 64, 32, 3, 4), GemmConfig(64, 128, 32, 3, 4)
HALVES = ConfigSet("halves", "measured", "test", (OURS, UNTIMED), "H100 SXM", "3.0", when={"dtype": ["fp16", "bf16"]})
SINGLES = replace(HALVES, name="singles", when={"dtype": ["fp32"]})


@pytest.fixture
def root(tmp_path):
    stock = ConfigSet("stock", "imported", "test", (STOCK,))
    write_file(tmp_path / "tree", ConfigFile("cuda", "mm", (stock,), role="stock"), SCHEMAS)
    write_file(tmp_path / "tree", ConfigFile("sm_90", "mm", (HALVES, SINGLES), role="tuned"), SCHEMAS)
    return tmp_path / "tree"


@pytest.fixture
def benchmark(cli, recording, root):
    """Stock takes 100 us on each shape, and the sets' one timed config the given times."""

    def run(ours_us, *flags, library_us=None, triton="3.6", gpu="H200 SXM"):
        rows = []
        for index, time_us in enumerate(ours_us):
            shape = {"op": "mm", "dtype": "bf16", "m": 256 * (index + 1), "n": 512, "k": 512, "layout": "nt"}
            shape |= {"gpu": gpu, "triton": triton}
            rows.append({**shape, **STOCK.knobs(), "time_us": 100})
            rows += [{**shape, **OURS.knobs(), "time_us": time_us}] if time_us else []
            rows += [{**shape, "time_us": library_us}] if library_us else []
        return cli("benchmark", recording(rows), "--only", "transfer", "--configs", root, *flags)

    return run


def transfers(root):
    return [entry.transfers for entry in load_tree(root, SCHEMAS).find("sm_90", "mm", "tuned").sets]


def test_the_h100s_sets_of_2024_pass_on_the_h200_recording(cli, figures):
    recording = Path(__file__).parents[3] / "recordings/h200_mm_and_loops.csv.gz"
    done = cli("benchmark", recording, "--only", "transfer")
    group, _, speed, *_, candidates, verdict = figures(done.out)["H100 SXM, Triton 3.0"]
    assert (group, verdict) == ("mm 16bit", "passed")
    assert float(speed.removesuffix("x")) >= 0.995 and float(candidates) <= 6


@pytest.mark.parametrize(
    ("ours_us", "library_us", "expected"),
    [
        ([80] * 20, 90, ["20", "1.125x", "1.125x", "1.250x", "1.250x", "2.0", "passed"]),
        ([125] * 20, 90, ["20", "1.000x", "1.000x", "0.800x", "0.800x", "2.0", "passed"]),
        ([102] * 20, None, ["20", "0.980x", "0.980x", "0.980x", "0.980x", "2.0", "failed"]),
        ([100] * 19 + [110], None, ["20", "0.995x", "0.909x", "0.995x", "0.909x", "2.0", "failed"]),
        ([100] * 19, None, ["19", "1.000x", "1.000x", "1.000x", "1.000x", "2.0", "too few shapes"]),
    ],
)
def test_the_verdict_counts_the_library_on_both_sides(benchmark, figures, ours_us, library_us, expected):
    assert figures(benchmark(ours_us, library_us=library_us).out)["H100 SXM, Triton 3.0"][1:] == expected


def test_configs_without_a_time_are_absent_and_prove_nothing(benchmark, figures):
    assert figures(benchmark([100] * 20 + [None]).out)["H100 SXM, Triton 3.0"][-1] == "failed"
    assert figures(benchmark([None] * 20, library_us=90).out)["H100 SXM, Triton 3.0"][-1] == "too few shapes"


def test_a_pass_is_kept_for_the_tested_group_and_a_failure_removes_it(benchmark, root):
    def offered(dtype):
        candidates = runpy.run_path(str(root / "inductor_tables.py"))["candidates"]
        return len(candidates("sm_90", "mm", dtype=dtype, m=512, n=512, k=512, gpu="H200", triton="3.8"))

    benchmark([100] * 20)
    assert transfers(root) == [(), ()]
    for _ in range(2):
        assert benchmark([100] * 20, "--write").status == 0
        assert transfers(root) == [(Transfer("H200 SXM", "3.6", 20, 1.0, 1.0, "times.csv"),), ()]
    assert (offered("fp16"), offered("fp32")) == (2, 3)

    benchmark([100] * 3, "--write")
    benchmark([120] * 20, "--write", gpu="H100 PCIe")
    assert len(transfers(root)[0]) == 1
    benchmark([120] * 20, "--write", triton="3.8")
    assert (transfers(root), offered("fp16")) == ([(), ()], 3)


def test_a_users_comments_are_not_lost(benchmark, root):
    own = (root / "sm_90/mm.tuned.yaml").rename(root / "sm_90/mm.yaml")
    before = own.read_text()
    assert "would lose its comments" in benchmark([100] * 20, "--write").err
    assert own.read_text() == before


def test_sets_are_not_tested_where_they_were_measured_and_a_verdict_needs_a_triton(benchmark):
    for triton in ("3.0.1", ""):
        assert "there is nothing to test" in benchmark([100] * 20, gpu="H100 SXM", triton=triton).err
    result = benchmark([100] * 20, "--write", triton="")
    assert (result.status, "does not say which Triton" in result.err) == (2, True)
