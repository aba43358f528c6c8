import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotune_configs.errors import InputError
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import all_archs, find_gpu
from roofline.model import Binary
from roofline.pruning import prune
from tuner.families import clamped
from tuner.families.loops import model as loops
from tuner.families.loops.rules import LoopRules
from tuner.families.loops.types import LoopConfig, LoopProblem

ROWS = LoopProblem("reduction", "fp32", "", 4096, r=8192, hint="inner")
COLUMNS = LoopProblem("reduction", "fp32", "", 65536, r=512, hint="outer")
FLAT = LoopProblem("pointwise", "bf16", "", 1 << 24)
TRANSPOSE = LoopProblem("pointwise", "bf16", "", 4096, 4096)
HUGE = LoopProblem("reduction", "fp16", "", 7_516_192_768, r=2, hint="inner")


def verdict(config, problem, gpu):
    return prune(ConfigArray.of(LoopConfig, [config]), problem, Estimator(loops, find_gpu(gpu))).verdict(0)


def time_us(config, problem, binary=None):
    return Estimator(loops, find_gpu("gfx942")).time_us(config, problem, binary)


@pytest.mark.parametrize(
    ("config", "problem", "gpu", "reason"),
    [
        (LoopConfig(1, rblock=4096, num_warps=32), ROWS, "gfx942", "2,048 threads, and MI300X allows 1,024"),
        (LoopConfig(1, rblock=4096, num_warps=32), ROWS, "sm_90", "keep"),
        (LoopConfig(2, rblock=2, num_warps=1), HUGE, "sm_90", "a launch of 3,758,096,384 programs"),
        (LoopConfig(64, rblock=2, num_warps=2), HUGE, "gfx942", "a launch of 15,032,385,536 threads"),
        (LoopConfig(8192, num_warps=8), FLAT, "gfx942", "keep"),
        (LoopConfig(8192, num_warps=8), FLAT, "sm_90", "xblock 8,192, and Inductor allows 4,096 on cuda"),
        (LoopConfig(2048, 1024, num_warps=8), TRANSPOSE, "gfx942", "a block of 2,097,152 elements"),
        (LoopConfig(64, num_warps=4), ROWS, "sm_90", "this kernel takes xblock, rblock"),
        (LoopConfig(64, num_warps=4), TRANSPOSE, "sm_90", "this kernel takes xblock, yblock"),
        (LoopConfig(8, rblock=4096, num_warps=1), ROWS, "sm_90", "1,024 elements for each thread"),
    ],
)
def test_limits(config, problem, gpu, reason):
    assert verdict(config, problem, gpu).startswith(reason)


def test_a_few_spills_do_not_prune():
    config = LoopConfig(1, rblock=4096, num_warps=8)
    clean, spilling = (time_us(config, ROWS, Binary(0, 128, spills)) for spills in (0, 26))
    assert clean < spilling < clean * loops.keep_within(False)


def test_a_tensor_that_does_not_fit_is_named():
    problem = LoopProblem("pointwise", "fp32", "", 40960 * 128256)
    loops.check_problem(problem, find_gpu("gfx942"))
    with pytest.raises(InputError, match=r"needs 39 GB, and .* has 24"):
        loops.check_problem(problem, find_gpu("gfx1100"))


@pytest.mark.parametrize(
    ("problem", "better", "worse"),
    [
        (ROWS, LoopConfig(1, rblock=2048, num_warps=4), LoopConfig(512, rblock=4, num_warps=4)),
        (COLUMNS, LoopConfig(64, rblock=16, num_warps=4), LoopConfig(2, rblock=512, num_warps=4)),
        (TRANSPOSE, LoopConfig(64, 64, num_warps=4), LoopConfig(1024, 1, num_warps=4)),
        (FLAT, LoopConfig(2048, num_warps=4), LoopConfig(64, num_warps=1)),
        (LoopProblem("reduction", "fp32", "", 64, r=65536), LoopConfig(1, rblock=2048), LoopConfig(32, rblock=64)),
    ],
)
def test_coalescing_vector_width_and_filling_the_cus_count(problem, better, worse):
    assert 1.3 * time_us(better, problem) < time_us(worse, problem)


sizes = st.integers(0, 22).flatmap(lambda power: st.integers(1 << power, (2 << power) - 1))
problems = st.one_of(
    st.builds(LoopProblem, st.just("pointwise"), st.just("bf16"), st.just(""), sizes, st.sampled_from([1, 3, 700])),
    st.builds(LoopProblem, st.just("reduction"), st.just("fp32"), st.just(""), sizes, r=st.integers(2, 99999)),
    st.builds(
        LoopProblem, st.just("persistent_reduction"), st.just("fp32"), st.just(""), sizes, r=st.integers(2, 1024)
    ),
)


@given(problems, st.sampled_from(all_archs()))
def test_the_space_is_clamped_keeps_something_and_never_beats_the_roofline(problem, arch):
    gpu = find_gpu(arch)
    pruned = prune(loops.space(problem, gpu), problem, Estimator(loops, gpu))
    assert pruned.kept.any()
    assert (pruned.times_us >= loops.floor_us(problem, gpu)).all()
    for index in np.linspace(0, len(pruned.configs) - 1, 12).astype(int):
        config = pruned.configs[index]
        assert clamped(config, problem, arch) == config
        assert pruned.legal[index] or not LoopRules().fits(arch, problem.op, config.knobs(), problem.traits(), np.inf)
