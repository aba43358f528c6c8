"""What a kernel asks of its indices and of its configs, as far as that is told without torch."""

import pytest
from msgspec.structs import replace

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.families import estimator_for
from tuner.families.loops import model
from tuner.families.loops.indices import Indices
from tuner.families.loops.types import LoopConfig, LoopProblem

GPU = find_gpu("H100 SXM")
ROWS = LoopProblem("persistent_reduction", "bf16", "", 8192, r=1024, hint="inner", accesses=3, along_r=3)
MIX_ORDER = replace(ROWS, rsplit=48, pin_only=True)
SCAN = LoopProblem("reduction", "fp32", "", 2, r=1 << 20, fixed_xblock=1, least_rblock=256, r_in_grid=True)
PACKED = LoopProblem("pointwise", "bf16", "", 1 << 20, least_per_thread=4, pin_only=True)
TILED = LoopProblem("reduction", "fp32", "", 64, 48, r=2000, r1=50, pin_only=True)


def indices(index, size="ks0"):
    return Indices(f"""@triton.jit
def kernel(in_ptr0, in_ptr1, in_ptr2, ks0):
    ids = tl.load(in_ptr0 + x0)
    kept = tl.load(in_ptr2 + x0) != 0
    negative = ids < 0
    index = {index}
    tl.device_assert(index < {size}, "index out of bounds: 0 <= index < {size}")
    tl.load(in_ptr1 + 8 * index)
""")


@pytest.mark.parametrize(
    ("index", "limit"),
    [
        ("ids", 70),
        ("tl.where(negative, ids + ks0, ids)", 70),
        ("tl.where(kept, ids.to(tl.int32), 0)", 70),
        ("ids + x0", None),
        ("tl.where(kept, ids + 1, ids)", None),
    ],
)
def test_a_check_bounds_a_buffer_only_if_its_values_reach_it_unchanged(index, limit):
    found = indices(index)
    assert (found.buffers, found.limit("in_ptr0", {"ks0": 70})) == ({"in_ptr0"}, limit)
    assert not found.has_other_assertion


def test_the_programs_own_assertion_is_noticed():
    assert Indices('@triton.jit\ndef kernel():\n    tl.device_assert(ok, "no NaN")').has_other_assertion


@pytest.mark.parametrize(
    ("problem", "config", "reason"),
    [
        (MIX_ORDER, LoopConfig(32, num_warps=4), "must divide the split of 48"),
        (ROWS, LoopConfig(2, num_warps=4, loop_stages=2), "only a mix-order"),
        (ROWS, LoopConfig(2, 2, num_warps=4), "takes xblock"),
        (replace(ROWS, least_xblock=4), LoopConfig(2, num_warps=4), "xblock must be at least 4"),
        (SCAN, LoopConfig(2, rblock=256, num_warps=4), "xblock must be 1"),
        (SCAN, LoopConfig(1, rblock=128, num_warps=4), "rblock must be at least 256"),
        (PACKED, LoopConfig(256, num_warps=4), "4 elements for each thread"),
        (TILED, LoopConfig(2, 2, rblock=8, num_warps=4), "xblock, yblock, rblock, r1block"),
    ],
)
def test_a_config_against_the_kernels_own_rules_is_refused(problem, config, reason):
    breaches = model.hard_limits(ConfigArray.of(LoopConfig, [config]), problem, GPU)
    assert [reason in breach.reason(0) for breach in breaches if breach.broken[0]] == [True]


@pytest.mark.parametrize(("problem", "programs"), [(MIX_ORDER, {171}), (SCAN, {2 << power for power in range(5, 13)})])
def test_the_grid_is_the_kernels_own(problem, programs):
    found = estimator_for(problem.op, GPU, "none").assess(model.space(problem, GPU), problem)
    assert found.legal.all()
    assert set(model.estimate(model.space(problem, GPU), problem, GPU).grid_size.tolist()) == programs
