"""The scanners serve any family that declares readers. Here the loop family is given some, beside the GEMMs'."""

import dataclasses
import json

import pytest

from autotune_configs.errors import InputError
from tests.workload_files import EVENTS, NEW_LOG, TRACED, event, save
from tuner.families import FAMILIES
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.families.reading import CallReader, EntryReader, Readers, logged_dtype
from tuner.formats.log_scan import LineFormat
from tuner.workloads import load_workload, read_timed_rows


def row_sum(rows, columns, dtype="bf16"):
    return LoopProblem("reduction", dtype, "", x=rows, r=columns, hint="inner")


class SumCalls(CallReader):
    NOUN = "sum"
    OP_NAMES = ("sum",)

    def problem(self, op_name, tensors):
        return row_sum(*tensors[0].sizes, logged_dtype(tensors[0].dtype))

    def reads_template(self, kernel_name):
        return "sum" in kernel_name.split("_")

    def template_problem(self, kernel_name, buffers):
        return self.problem("sum", buffers)

    def choice_config(self, problem, choice, tally):
        return LoopConfig(**choice.settings())


class SumEntries(EntryReader):
    COLUMNS = ("summed",)

    def read(self, values, tally, read_ours):
        return (row_sum(int(values["kept"]), int(values["summed"])), 1) if "summed" in values else None


class SumLog(LineFormat):
    NAME = "a log of sums"
    MARKERS = ("summing",)

    def read(self, text, line):
        if not text.startswith("summing"):
            return False
        self.tally.add(row_sum(*map(int, text.split()[1:])))
        return True


SUM_TRACE = json.dumps(
    [*EVENTS, event("aten::sum", 200, 5, [[8, 64]]), event("triton_tem_fused_sum_0", 210, 5, [[8, 64], [8]])]
)
SUM_LOG = "AUTOTUNE sum(8x64)\ndtypes: torch.bfloat16\n  triton_sum_0 0.0020 ms 100.0% XBLOCK=2, RBLOCK=64\n"
SUM_COUNTS = "Operator: aten.sum.default\ncnt: 3, ((T([8, 64], bf16),), {})\n"


@pytest.fixture
def declare(monkeypatch):
    def give(family, readers):
        monkeypatch.setitem(FAMILIES, family, dataclasses.replace(FAMILIES[family], readers=readers))

    return give


@pytest.fixture
def sums(declare):
    declare("loops", Readers(calls=SumCalls(), entries=SumEntries(), logs=(SumLog,), format_names=(SumLog.NAME,)))


def test_two_families_share_a_trace(sums, cli, tmp_path):
    trace = save(tmp_path, SUM_TRACE)
    assert load_workload([trace]) == TRACED | {row_sum(8, 64): 2}
    assert "skipped 2 events other than GEMMs, sums, flex" in cli("shapes", trace).err


def test_two_families_share_a_log(sums, tmp_path):
    gemms = load_workload([save(tmp_path, NEW_LOG)])
    log = save(tmp_path, NEW_LOG + SUM_LOG + SUM_COUNTS + "summing 8 64\n")
    assert load_workload([log]) == gemms | {row_sum(8, 64): 5}
    last = list(read_timed_rows(log))[-1]
    assert (last.problem, last.config, last.timing.time_us) == (row_sum(8, 64), LoopConfig(2, rblock=64), 2.0)


def test_two_families_share_a_shape_list(sums, tmp_path):
    shapes = save(tmp_path, "- {kept: 8, summed: 64}\n- {M: 8, N: 16, K: 32, rowMajorA: T, rowMajorB: N}\n", "a.yaml")
    assert [str(problem) for problem in load_workload([shapes])] == ["x=8 r=64 inner", "8x16x32 fp16 nt"]


def test_an_unknown_file_is_told_every_familys_formats(sums, tmp_path):
    with pytest.raises(InputError, match="tune_gemm YAML, a log of sums, or"):
        load_workload([save(tmp_path, "Dear reader\n")])


def test_calls_that_no_family_reads_are_counted(cli, tmp_path):
    said = cli("shapes", save(tmp_path, SUM_TRACE, "trace"), save(tmp_path, NEW_LOG + SUM_LOG + SUM_COUNTS)).err
    assert "skipped 3 events other than GEMMs, flex attention calls, grouped matmuls and convolutions\n" in said
    assert "skipped 1 event, from line 1: a fused Triton kernel whose name shows no op that is tuned" in said
    assert "'sum' is not an op that is tuned" in said
    assert "skipped 1 line, from line 21: not a GEMM" in said


def test_a_family_without_readers_is_read_only_from_our_csv(sums, declare, tmp_path):
    declare("gemm", Readers())
    assert load_workload([save(tmp_path, SUM_TRACE)]) == {row_sum(8, 64): 2}
    assert len(load_workload([save(tmp_path, "m,n,k\n8,16,32\n")])) == 1
    with pytest.raises(InputError, match="found no shapes"):
        load_workload([save(tmp_path, "hipblaslt-bench -m 8 -n 8 -k 8\n")])
