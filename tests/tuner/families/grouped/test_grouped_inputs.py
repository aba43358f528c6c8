"""Grouped matmuls in workloads, logs and traces: what is read, what is assumed and what is refused."""

import json

import pytest
from msgspec.structs import replace

from autotune_configs.errors import InputError
from tests.workload_files import event, save
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.routing import group_sizes
from tuner.families.grouped.types import ROUTINGS, GroupedProblem
from tuner.workloads import load_workload, read_timed_rows

FORWARD = GroupedProblem("grouped_mm", "bf16", 8, 4096, 1024, 512)
HEADER = "op,dtype,groups,m,n,k,operands,layout,fast_accum,routing\n"
LOG = """\
AUTOTUNE scaled_grouped_mm(4096x512, 8x512x1024, 4096, 8x1024, 8)
strides: [512, 1], [524288, 1, 512], [1], [1024, 1], [1]
dtypes: torch.float8_e4m3fn, torch.float8_e4m3fn, torch.float32, torch.float32, torch.int32
  triton_scaled_grouped_mm_7 0.0200 ms 100.0% A_IS_2D=True, BLOCK_K=64, BLOCK_M=128, BLOCK_N=256, \
NUM_CONSUMER_GROUPS=1, NUM_SMS=132, SCALED=True, USE_FAST_ACCUM=True, num_stages=3, num_warps=8
  _scaled_grouped_mm 0.0250 ms 80.0%
"""


def trace_of(tmp_path, *events):
    return save(tmp_path, json.dumps({"schemaVersion": 1, "traceEvents": events}))


def test_a_short_row_is_a_forward_pass_and_each_assumption_is_said(tmp_path, cli):
    path = save(tmp_path, "op,dtype,experts,m,n,k\naten::_grouped_mm,bfloat16,8,4096,1024,512\n")
    assert load_workload([path]) == {FORWARD: 1}
    said = cli("shapes", path).err
    assert all(words in said for words in ("2d3d operands", "layout nt", "0.5 to 1.5 times their mean"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("bf16,,64,64,64,,,,", "lacks groups"),
        ("bf16,0,64,64,64,,,,", "groups is 0"),
        ("fp32,8,64,64,64,,,,", "fp32"),
        ("bf16,8,64,64,64,2d4d,,,", "2d4d"),
        ("bf16,8,64,64,64,,,,skewd", "did you mean skewed"),
        ("fp8,8,64,64,64,,nn,,", "takes only nt"),
        ("bf16,8,64,64,64,,,true,", "fast_accum is for fp8"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f":2: .*{cause}"):
        load_workload([save(tmp_path, f"{HEADER}grouped_mm,{row}\n")])


def test_a_captures_list_says_that_its_groups_are_made_up_until_the_user_names_a_routing(tmp_path, cli):
    for routing, is_said in (("uneven", True), ("skewed", False)):
        text = f"op,dtype,groups,m,n,k,routing,name,pass,skipped\ngrouped_mm,bf16,8,64,64,64,{routing},call,forward,\n"
        assert ("times their mean" in cli("shapes", save(tmp_path, text)).err) == is_said


def test_an_autotune_log_gives_the_problem_and_each_choices_time(tmp_path):
    rows = list(read_timed_rows(save(tmp_path, LOG)))
    assert {row.problem for row in rows} == {replace(FORWARD, dtype="fp8", fast_accum=True, routing="even")}
    assert {row.config: row.timing.time_us for row in rows} == {TileConfig(128, 256, 64, 3, 8): 20, None: 25}


def test_a_compiled_trace_is_read_from_its_whole_buffers(tmp_path):
    def template(start, *sizes):
        strides = [[size[-1] * size[-2], size[-1], 1][-len(size) :] if size[1:] else [1] for size in sizes]
        return event("triton_tem_fused__grouped_mm_transpose_1", start, 5, list(sizes), strides)

    path = trace_of(
        tmp_path,
        template(0, [4096, 512], [8, 1024, 512], [8], [4096, 1024]),
        template(10, [4096, 1024], [4096, 512], [8], [8, 1024, 512]),
        template(20, [4096, 512], [8, 1024, 512], [8], [4096, 77]),
    )
    weight_gradient = replace(FORWARD, m=1024, n=512, k=4096, operands="2d2d", layout="tn")
    assert load_workload([path]) == {FORWARD: 1, weight_gradient: 1}


def test_a_trace_says_what_it_assumes_and_skips(tmp_path, cli):
    def scaled(start, scale_dtype):
        sizes = [[4096, 512], [8, 512, 1024], [4096], [8, 1024], [8]]
        found = event("aten::_scaled_grouped_mm", start, 5, sizes, [[512, 1], [524288, 1, 512], [1], [1024, 1], [1]])
        found["args"]["Input type"] = ["c10::Float8_e4m3fn"] * 2 + [scale_dtype] * 2 + ["int"]
        return found

    result = cli("shapes", trace_of(tmp_path, scaled(0, "float"), scaled(10, "c10::Float8_e8m0fnu")))
    assert result.out.splitlines()[1:] == ["grouped_mm,fp8,8,4096,1024,512,2d3d,nt,False,uneven,1"]
    assert all(words in result.err for words in ("block scaling", "use_fast_accum=False", "times their mean"))


@pytest.mark.parametrize("routing", ROUTINGS)
def test_groups_add_up_and_are_aligned_where_torch_asks_for_that(routing):
    rows = group_sizes(replace(FORWARD, m=1001, routing=routing))
    assert (len(rows), sum(rows)) == (8, 1001)
    assert (0 in rows, max(rows) - min(rows) <= 1) == (routing == "skewed", routing == "even")
    depths = group_sizes(replace(FORWARD, dtype="fp8", operands="2d2d", routing=routing))
    assert sum(depths) == 512 and not any(depth % 16 for depth in depths)
