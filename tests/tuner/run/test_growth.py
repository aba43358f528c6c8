"""A run directory outlives new families, fields and knobs."""

import msgspec
import pytest

from tests import toy_family
from tests.recordings import read_rows
from tuner.families.gemm.types import GemmProblem
from tuner.families.loops.types import LoopProblem
from tuner.families.registry import register, unregister


def test_a_run_of_every_op_resumes_after_a_family_is_added(fake):
    assert fake.tune("--op", "all").status == 0
    before, timed = read_rows(fake.run / "measurements.csv"), fake.timed()
    register(toy_family.FAMILY)
    try:
        done = fake.tune("--op", "all")
    finally:
        unregister(toy_family.FAMILY)
    assert done.status == 0, done.err
    assert fake.timed() == timed
    new_columns = dict.fromkeys(("rows", "length", "direction", "exclusive", "chunk", "lanes", "prefetch"), "")
    assert read_rows(fake.run / "measurements.csv") == [row | new_columns for row in before]


def test_a_log_keeps_a_column_that_this_release_does_not_know(cli, replay, tmp_path):
    assert cli(*replay("--trials", 2)).status == 0
    log = tmp_path / "run" / "measurements.csv"
    header, *rows = log.read_text().splitlines()
    log.write_text("".join(f"{line}\n" for line in [f"{header},remark", *(f"{row},mine" for row in rows)]))
    assert cli(*replay("--trials", 4)).status == 0
    remarks = [row["remark"] for row in read_rows(log)]
    assert remarks[: len(rows)] == ["mine"] * len(rows)
    assert set(remarks[len(rows) :]) == {""}


def test_a_log_that_is_not_a_runs_is_refused_and_left_whole(cli, replay, tmp_path):
    assert cli(*replay("--trials", 2)).status == 0
    log = tmp_path / "run" / "measurements.csv"
    log.write_text("op,dtype,m,n,k\nmm,fp16,8,8,8\n")
    done = cli(*replay())
    assert done.status == 2
    assert "measurements.csv:1: its first line is not a run's header" in done.err
    assert log.read_text() == "op,dtype,m,n,k\nmm,fp16,8,8,8\n"


@pytest.mark.parametrize(
    ("problem", "key"),
    [
        (
            GemmProblem("mm", "fp16", 1, 2, 3),
            "GemmProblem(op='mm', dtype='fp16', m=1, n=2, k=3, layout='nn', batch=1, bias='', scaling='')",
        ),
        (
            LoopProblem("pointwise", "bf16", "add", 8),
            "LoopProblem(op='pointwise', dtype='bf16', kernel='add', x=8, y=1, z=1, r=1, hint='', atomic=False, "
            "moved_bytes=0, accesses=0, along_x=0, along_y=0, along_z=0, along_r=0)",
        ),
    ],
)
def test_a_new_field_changes_a_searchs_seed_only_where_it_is_used(problem, key):
    """The keys are those of release b18cd92."""
    kind = type(problem)
    grown = msgspec.defstruct(kind.__name__, [("epilogue", str, "")], bases=(kind,), frozen=True)
    values = msgspec.structs.astuple(problem)
    assert problem.search_key() == grown(*values).search_key() == key
    assert grown(*values, "gelu").search_key() != key
