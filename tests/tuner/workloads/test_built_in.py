import pytest

from autotune_configs.errors import InputError
from roofline.gpus import find_gpu
from tuner.families import OPS
from tuner.families.gemm.rules import GEMM_OPS
from tuner.families.gemm.types import GemmProblem
from tuner.families.gemm.workloads import WORKLOADS
from tuner.workloads import load_workload, only_op, representative

GPU = find_gpu("MI300X")


@pytest.mark.parametrize("name", sorted(set(WORKLOADS) - {"wrt3", "deep-k", "fp8-blockwise"}))  # those are for one op
def test_a_built_in_workload_has_every_gemm_op(name):
    workload = load_workload([name])
    assert {problem.op for problem in workload} == set(GEMM_OPS) - {"baddbmm"}  # which needs --op
    assert all(problem.dtype in OPS[problem.op].dtypes for problem in workload)


def test_the_default_holds_about_forty_real_mm_shapes():
    workload = only_op(load_workload([]), "mm")
    assert 35 <= len(workload) <= 45
    assert workload[GemmProblem("mm", "bf16", 1, 6144, 4096, "nt")] == 32  # Llama 3 8B's fused QKV, in each layer


def test_wrt3_is_tall():
    assert all(problem.m >= 4 * min(problem.n, problem.k) for problem in load_workload(["wrt3"]))


def test_names_merge_and_a_misspelt_one_lists_what_is_near():
    assert load_workload(["LLM_decode", "llm-prefill"]) == load_workload(["llm"])
    with pytest.raises(InputError, match="did you mean training"):
        load_workload(["traning"])
    with pytest.raises(InputError, match="has no bmm, only mm"):
        only_op(load_workload(["wrt3"]), "bmm")


def test_a_subset_has_the_costliest_shapes_and_a_voice_for_the_many_cheap_ones():
    large = {GemmProblem("mm", "bf16", 8192 + step, 8192, 8192): 1.0 for step in range(50)}
    small = {GemmProblem("mm", "bf16", 1 + step % 16, 4096 + step, 4096): 1.0 for step in range(2000)}
    subset, share = representative(large | small, GPU, 6)
    assert len(subset) == 6 and set(list(large)[-3:]) < set(subset)
    assert set(subset) & set(small)
    assert 0.03 < share < 0.12
    assert representative(small | large, GPU, 6) == (subset, share)
    assert representative(large, GPU, 50) == (large, 1.0)


def test_the_shapes_for_a_named_op_are_added_to_a_workload():
    with_op = load_workload(["tiny"], op_is_given=True)
    assert load_workload(["tiny"]).keys() < with_op.keys()
    assert {"mm", "baddbmm"} <= {problem.op for problem in with_op}
