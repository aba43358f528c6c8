"""Measuring and coordinate descent, on a made-up GPU."""

import pytest
from msgspec.structs import replace

from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops.types import LoopConfig
from tuner.results import PASSING_FAILURE
from tuner.workers.process import Task

SMALL, LARGE = GemmProblem("mm", "fp16", 256, 256, 256), GemmProblem("mm", "fp16", 4096, 4096, 4096)
FIRST, SECOND = GemmConfig(64, 64, 32, 2, 4), GemmConfig(32, 32, 32, 2, 4)
START, BEST = LoopConfig(1, rblock=2048, num_warps=8), LoopConfig(4, rblock=512, num_warps=4)


@pytest.fixture
def run(worker):
    def call(function, *args, arch="sm_90"):
        return worker("compiler", arch).run(Task(f"tests.tuner.workers.device_tasks:{function}", args))

    return call


@pytest.fixture
def reduction(worker):
    def capture(arch="sm_90"):
        task = Task("tuner.workers.tasks.capture:capture", ("sum_inner:8192x8192:bf16",))
        return next(iter(worker("compiler", arch).run(task).calls()))

    return capture


@pytest.mark.parametrize(
    ("arch", "problem", "true_us", "read_us"),
    [
        ("gfx942", SMALL, [8.1, 8.3, 40], [8.1, 8.3, 40]),
        ("gfx942", LARGE, [300, 310, 250], [301.8, 311.8, 251.8]),
        ("sm_90", SMALL, [8.1, 8.3, 40], [9.9, 10.1, 41.8]),
    ],
)
def test_one_clock_times_all_of_a_shape(run, arch, problem, true_us, read_us):
    times_us = dict(zip((FIRST, SECOND, None), true_us, strict=True))
    assert run("measure_times", problem, times_us, 1.8, arch=arch) == (read_us, read_us)


@pytest.mark.parametrize("step", ["operands", "library", "clock"])
@pytest.mark.parametrize("words", ["", "HIP error: out of memory", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED"])
def test_a_lack_of_gpu_memory_is_a_passing_failure(run, step, words):
    assert run("measure_when", step, words, SMALL).error == f"{PASSING_FAILURE}out of GPU memory"


def test_a_library_that_refuses_a_shape_will_refuse_it_again(run):
    assert run("measure_when", "library", "k must be even", SMALL).error == "the library refuses it: k must be even"


@pytest.mark.contract
def test_descent_reaches_the_best_config_and_times_none_twice(run, reduction):
    for best in (BEST, START):  # the second descent knows nothing of the first
        end, timed = run("descend_towards", reduction(), START, best)
        assert end == best
        assert len(timed) == len(set(timed))


@pytest.mark.contract
def test_on_rocm_descent_also_tunes_waves(run, reduction):
    best = replace(BEST, waves_per_eu=4)
    assert run("descend_towards", reduction("gfx942"), START, best, arch="gfx942")[0] == best


@pytest.mark.contract
@pytest.mark.parametrize(("arch", "spills", "taken"), [("sm_90", 16, True), ("sm_90", 17, False), ("gfx942", 32, True)])
def test_descent_skips_what_spills_more_than_inductor_allows(run, reduction, arch, spills, taken):
    best = replace(START, xblock=2)
    end, timed = run("descend_towards", reduction(arch), START, best, {best: spills}, arch=arch)
    assert (end, best in timed) == (best if taken else START, taken)


@pytest.mark.contract
@pytest.mark.parametrize(
    ("error", "end"),
    [
        ("wrong numbers", START),
        (f"{PASSING_FAILURE}a full disk", f"{PASSING_FAILURE}a full disk"),
        (RuntimeError("an illegal memory access"), "an illegal memory access"),
    ],
)
def test_descent_steps_around_only_a_configs_own_failure(run, reduction, error, end):
    best = replace(START, xblock=2)
    assert run("descend_towards", reduction(), START, best, None, {best: error})[0] == end


def test_without_a_clock_descent_stays_at_its_start(worker, reduction):
    assert worker("compiler", "sm_90").run(Task("tuner.workers.tasks.descent:descend", (reduction(), START))) == START
