"""What Inductor tries without us: as the installed torch says, and as told without torch."""

import pytest
from msgspec.structs import replace

from roofline.gpus import find_gpu
from tuner.families.loops import FAMILY
from tuner.families.loops.types import LoopConfig, LoopProblem

BASELINE = "tuner.workers.tasks.compiling:baseline"
LAYER_NORM = LoopProblem("persistent_reduction", "bf16", "", 12608, r=768, hint="inner", accesses=4, along_r=4)
LONG_ROWS = LoopProblem("reduction", "bf16", "", 4096, r=4096, hint="inner", accesses=4, along_r=4)


def plain_configs(problem, gpu="H200"):
    return FAMILY.autotuning.plain_configs(problem, find_gpu(gpu))


def test_plain_compile_gives_a_short_row_one_warp():
    assert plain_configs(LAYER_NORM) == [LoopConfig(1, num_warps=1)]


def test_a_row_that_is_read_twice_is_also_tried_whole():
    assert [config.rblock for config in plain_configs(LONG_ROWS)] == [4096, 2048]
    assert [config.rblock for config in plain_configs(replace(LONG_ROWS, accesses=2, along_r=1))] == [2048]


@pytest.mark.parametrize(
    "problem",
    [
        replace(LONG_ROWS, accesses=0, along_r=0),
        replace(LONG_ROWS, accesses=9, along_r=9),
        replace(LONG_ROWS, along_r=3),
        replace(LONG_ROWS, x=1 << 17, hint="outer", accesses=5),
        replace(LAYER_NORM, hint=""),
        LoopProblem("pointwise", "bf16", "", 4096, 4096),
        LoopProblem("pointwise", "bf16", "", 8, 4096, accesses=2),
    ],
)
def test_nothing_is_guessed_where_the_problem_does_not_tell(problem):
    assert plain_configs(problem) == []


def test_rocm_allows_twice_the_spills():
    assert [FAMILY.autotuning.most_spills(find_gpu(arch)) for arch in ("sm_90", "gfx942")] == [16, 32]


@pytest.mark.contract
@pytest.mark.parametrize(
    ("arch", "program"),
    [
        ("sm_90", "layer_norm:12608x768:bf16"),
        ("sm_90", "rms_norm:4096x4096:bf16"),
        ("sm_90", "sum_outer:16384x1024:bf16"),
        ("sm_90", "add:4096x4096:bf16"),
        ("sm_90", "transpose:4096x4096:bf16"),
        ("gfx942", "sum_inner:16384x512:bf16"),
        ("gfx942", "sum_inner:8192x8192:bf16"),
        ("gfx942", "transpose:4096x4096:bf16"),
    ],
)
def test_the_installed_inductor_agrees_on_plain_compile(compiler, first_kernel, arch, program):
    problem = first_kernel(arch, program)
    baseline = compiler(arch, "baseline_with_registers", problem, 24)
    assert set(baseline.plain) == set(plain_configs(problem, arch)) != set()
    assert baseline.rivals == ()


@pytest.mark.contract
def test_a_config_that_takes_many_registers_gets_one_rival_in_each_mode(compiler, first_kernel):
    problem = first_kernel("sm_90", "sum_inner:8192x8192:bf16")
    for _ in range(2):  # asking leaves the kernel as it was
        baseline = compiler("sm_90", "baseline_with_registers", problem, 128)
        assert baseline.plain == (LoopConfig(1, rblock=2048, num_warps=16), LoopConfig(1, rblock=1024, num_warps=16))
        assert {(rival.xblock, rival.rblock) for rival in baseline.rivals} == {(1, 1024), (8, 256)}


@pytest.mark.contract
def test_registers_are_read_from_the_binaries(compiler, first_kernel):
    problem = first_kernel("sm_90", "layer_norm:8192x4096:bf16")
    rivals = compiler("sm_90", BASELINE, problem).rivals
    assert rivals
    for rival in rivals:
        listed = replace(rival, rblock=2 * rival.rblock)
        assert compiler("sm_90", "tuner.workers.tasks.compiling:binary_of", problem, listed).registers > 32


@pytest.mark.contract
@pytest.mark.parametrize("other", ["swiglu:4096x4096:bf16", "transpose:4096x4096:bf16"])
def test_the_configs_of_another_kernel_are_not_taken_for_plain_compiles(compiler, first_kernel, other):
    problem = first_kernel("sm_90", "add:4096x4096:bf16")
    assert compiler("sm_90", "baseline_when_plain_compile_generates", problem, other).plain == ()
