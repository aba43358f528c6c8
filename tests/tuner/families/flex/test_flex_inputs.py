"""Flex attention in workloads, logs and YAML: what is read, and what is refused."""

import pytest
from msgspec.structs import replace

import tuner
from autotune_configs.errors import InputError
from tests.workload_files import save
from tuner.families.flex.types import FlexProblem, ForwardConfig
from tuner.workloads import load_workload, read_timed_rows

HEADER = "op,dtype,batch,q_heads,kv_heads,q_len,kv_len,qk_dim,v_dim,mask,span,score\n"
CHOICE = (
    "  triton_flex_attention_{0} {1} ms 100.0% BLOCKS_ARE_CONTIGUOUS=False, BLOCK_M=64, BLOCK_N={2}, "
    "FLOAT32_PRECISION=\"'ieee'\", GQA_SHARED_HEADS=4, SM_SCALE=0.125, SPARSE_KV_BLOCK_SIZE=64, "
    "SPARSE_Q_BLOCK_SIZE=128, num_stages=3, num_warps=4\n"
)
LOG = (
    "AUTOTUNE flex_attention(2x8x512x192, 2x2x1024x192, 2x2x1024x128, 2x8x512, 1x1x4, 1x1x4x16)\n"
    "dtypes: torch.bfloat16, torch.bfloat16, torch.bfloat16, torch.float32, torch.int32, torch.int32\n"
    + CHOICE.format(0, "0.0500", 64)
    + CHOICE.format(1, "0.0750", 32)
)


def test_a_row_needs_only_heads_a_length_and_a_head_size(tmp_path):
    text = 'op,dtype,heads,seq_len,head_dim,mask\nflex_attention,bfloat16,8,"4,096",64,Sliding Window\n'
    expected = FlexProblem("flex_attention", "bf16", 1, 8, 8, 4096, 4096, 64, 64, "sliding_window", 1024)
    assert load_workload([save(tmp_path, text)]) == {expected: 1}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("flex_attention,bf16,1,8,3,512,512,64,64,causal,,", "does not divide q_heads"),
        ("flex_attention,bf16,1,8,8,512,512,8,64,causal,,", "at least 16"),
        ("flex_attention,bf16,1,8,8,512,512,64,64,casual,,", "casual"),
        ("flex_attention,bf16,1,8,8,512,256,64,64,causal,,", "q_len is over kv_len"),
        ("flex_attention,int8,1,8,8,512,512,64,64,causal,,", "int8"),
        ("flex_decoding,bf16,1,8,8,128,512,64,64,causal,,", "under 128 queries"),
    ],
)
def test_a_problem_that_torch_refuses_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f":2: .*{cause}"):
        load_workload([save(tmp_path, f"{HEADER}{row}\n")])


def test_an_autotune_log_gives_the_problem_and_each_configs_time(tmp_path, cli):
    path = save(tmp_path, LOG)
    problem = FlexProblem("flex_attention", "bf16", 2, 8, 2, 512, 1024, 192, 128, mask_block=64)
    assert [(row.problem, row.config, row.timing.time_us) for row in read_timed_rows(path)] == [
        (problem, ForwardConfig(64, 64, 3, 4), 50.0),
        (problem, ForwardConfig(64, 32, 3, 4), 75.0),
    ]
    shapes = cli("shapes", path)
    assert "read as dense" in shapes.err
    (tmp_path / "shapes.csv").write_text(shapes.out)
    assert [replace(each, mask_block=64) for each in load_workload([str(tmp_path / "shapes.csv")])] == [problem]


@pytest.mark.parametrize(
    ("when", "tiles", "cause"),
    [
        ("{}", (64, 32, 64, 64), "block_m1 is 64, which does not divide block_n1"),
        ("{}", (32, 64, 32, 64), "block_n2 is 64, which does not divide block_m2"),
        ("{mask_block: {max: 32}}", (32, 64, 32, 32), "does not divide the mask's block of 32"),
        ("{}", (32, 256, 64, 32), "must be from 16 to 128"),
    ],
)
def test_tiles_that_would_give_wrong_gradients_are_refused_with_file_and_line(tmp_path, cli, when, tiles, cause):
    knobs = "block_m1: {}, block_n1: {}, block_m2: {}, block_n2: {}, num_stages: 1, num_warps: 4".format(*tiles)
    path = tmp_path / "sm_90" / "flex_attention_backward.yaml"
    path.parent.mkdir()
    head = f"format: 1\nsets:\n  - name: mine\n    evidence: predicted\n    source: a test\n    when: {when}\n"
    path.write_text(f"{head}    configs:\n      - {{{knobs}}}\n")
    generated = cli("generate", "--configs", tmp_path)
    assert generated.status != 0
    assert f"{path}:8:" in generated.err
    assert cause in generated.err


def test_the_default_workload_has_flex_attention_only_for_those_who_name_an_op():
    assert all("m" in row for row in tuner.shapes("default"))
    assert {row["mask"] for row in tuner.predict("smoke", gpu="H100 SXM", op="flex_decoding")} == {"causal"}
