"""A capture's list of kernels: joined from its graphs, written, and read as a workload."""

import csv
import io
import logging

import pytest
from msgspec.structs import asdict, replace

from tuner.captures.model import CapturedKernel, Origin
from tuner.captures.store import write_capture
from tuner.families.gemm.types import GemmProblem
from tuner.families.loops.types import LoopProblem
from tuner.workers.answers import Inventory, InventoryRow
from tuner.workloads import load_workload
from tuner.workloads.captures import join_inventories, kernels_csv

KEY = "0123456789abcdef"
MM = GemmProblem("mm", "bf16", 4096, 4096, 1024, "nt")
MIX_ORDER = LoopProblem(
    "persistent_reduction", "bf16", f"triton_per_norm@{KEY}", 8192, r=1024, hint="inner", rsplit=64, pin_only=True
)
FOREACH = LoopProblem("pointwise", "fp32", f"triton_for_fused@{'f' * 16}", 1 << 20, fixed_xblock=1024, pin_only=True)
ROWS = [
    InventoryRow("extern_kernels.mm", "forward", 2, asdict(MM)),
    InventoryRow("extern_kernels.mm", "backward", 3, asdict(MM)),
    InventoryRow("triton_per_norm_0", "backward", 4, asdict(MIX_ORDER), key=KEY),
    InventoryRow("triton_for_fused_1", "forward", 1, asdict(FOREACH), key="f" * 16),
    InventoryRow("=attention", "forward", 2, None, "attention is not tuned", 1e9, 1e6),
]


@pytest.fixture
def capture(tmp_path):
    """Its kernel leaves a file behind if it is ever run."""
    kernel = CapturedKernel(KEY, "triton_per_norm_0", f"open({str(tmp_path / 'ran')!r}, 'w')", ())
    origin = Origin("2.14.1", "3.8.0", "sm_90", "H100 SXM", False, "python train.py")
    return write_capture(tmp_path / "capture", origin, [], [kernel], kernels_csv(ROWS)).folder


def test_kernels_with_one_key_are_one_problem_and_keep_their_names():
    def graph(name, x, count):
        problem = replace(MIX_ORDER, x=x, kernel=f"{name}@{KEY}")
        row = InventoryRow(name, "forward", count, asdict(problem), bytes=x, key=KEY)
        return Inventory([CapturedKernel(KEY, name, "", (x,))], [row])

    joined = join_inventories([graph("first", 100, 1), graph("second", 20, 10), graph("first", 40, 3)])
    assert [kernel.arguments for kernel in joined.kernels] == [(20,)]
    assert [(row.name, row.count, row.bytes) for row in joined.rows] == [("first", 4, 55), ("second", 10, 20)]
    assert {row.problem for row in joined.rows} == {replace(MIX_ORDER, x=20, kernel=f"second@{KEY}")}


def test_the_list_has_a_row_for_everything():
    rows = list(csv.DictReader(io.StringIO(kernels_csv(ROWS))))
    assert [(row["op"], row["m"], row["x"], row["pass"], row["count"]) for row in rows[1:3]] == [
        ("mm", "4096", "", "backward", "3"),
        ("persistent_reduction", "", "8192", "backward", "4"),
    ]
    assert (rows[-1]["op"], rows[-1]["name"], rows[-1]["skipped"]) == ("", "'=attention", "attention is not tuned")


@pytest.mark.parametrize("file", ["", "kernels.csv"])
def test_a_capture_is_a_workload_and_says_what_it_skips(capture, caplog, file):
    with caplog.at_level(logging.INFO):
        assert load_workload([str(capture / file)]) == {MM: 5, MIX_ORDER: 4, FOREACH: 1}
    assert "from line 6: attention is not tuned" in caplog.text


def test_shapes_and_predict_run_nothing_of_it(capture, cli):
    shapes = cli("shapes", capture)
    predicted = cli("predict", "--gpu", "H100 SXM", "--workload", capture)
    assert (shapes.status, predicted.status) == (0, 0)
    assert MIX_ORDER.kernel in shapes.out
    assert "triton_per_norm" in predicted.out
    assert not (capture.parent / "ran").exists()


def test_a_bad_row_is_refused_by_its_line(capture, cli):
    path = capture / "kernels.csv"
    path.write_text(path.read_text().replace("backward,4,", "backward,-4,"))
    result = cli("shapes", capture)
    assert (result.status, f"{path}:4" in result.err, "call count" in result.err) == (2, True, True)


def test_a_folder_that_is_no_capture_is_refused(tmp_path, cli):
    result = cli("shapes", tmp_path)
    assert (result.status, "no capture" in result.err) == (2, True)
