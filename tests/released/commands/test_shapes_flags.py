import pytest

from tests.released.fixtures import parse_csv


def test_files_are_added_up_and_dtype_fills_a_gap(cli, one_shape, tmp_path):
    (tmp_path / "no_dtype.csv").write_text("m,n,k,layout\n16,4096,4096,nt\n")
    (row,) = parse_csv(cli("shapes", one_shape, tmp_path / "no_dtype.csv", "--dtype", "bf16").out)
    problem = {"op": "mm", "dtype": "bf16", "m": "16", "n": "4096", "k": "4096", "layout": "nt", "batch": "1"}
    assert row.items() >= (problem | {"bias": "", "scaling": "", "count": "8"}).items()


@pytest.mark.parametrize("gpu", [("--arch", "gfx942"), ("--gpu", "H100")])
def test_op_and_limit_keep_a_few_shapes(cli, gpu):
    rows = parse_csv(cli("shapes", "llm", "--op", "bmm", "--limit", 3, *gpu).out)
    assert [row["op"] for row in rows] == ["bmm"] * 3


@pytest.mark.parametrize(
    "name", ["default", "llm-decode", "llm-prefill", "llm", "training", "vision", "wrt3", "smoke", "tiny"]
)
def test_a_built_in_workload_is_still_there(cli, name):
    assert "mm" in {row["op"] for row in parse_csv(cli("shapes", name).out)}
