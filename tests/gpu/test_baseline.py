"""What only a GPU can show about the baseline of a generated kernel."""

import pytest

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from tuner.families.loops.types import LoopConfig
from tuner.workers.process import Task

pytestmark = pytest.mark.gpu

LOADED = "tests.tuner.families.loops.loop_tasks:loaded_on_the_device"
MEASURE = "tuner.workers.tasks.measuring:measure"


def first_kernel(compiler, program):
    return next(iter(compiler.run(Task("tuner.workers.tasks.capture:capture", (program,))).calls()))


@pytest.mark.parametrize("program", ["layer_norm:12608x768:bf16", "layer_norm:8192x4096:bf16"])
def test_the_cross_compiled_baseline_is_what_inductor_loads(worker, gpu, device, program):
    compiler = worker("compiler", gpu.name)
    problem = first_kernel(compiler, program)
    baseline = compiler.run(Task("tuner.workers.tasks.compiling:baseline", (problem,)))
    stock = compiler.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))
    assert device.run(Task(LOADED, (problem, PLAIN))) == list(baseline.plain)
    assert device.run(Task(LOADED, (problem, MAX_AUTOTUNE))) == [*stock, *baseline.rivals]


def test_descent_from_a_poor_config_ends_on_a_faster_one(worker, gpu, device):
    problem, poor = first_kernel(worker("compiler", gpu.name), "add:4096x4096:bf16"), LoopConfig(64, num_warps=1)
    end = device.run(Task("tuner.workers.tasks.descent:descend", (problem, poor)))
    timings = device.run(Task(MEASURE, (problem, [poor, end], None))).timings
    assert timings[end].time_us < timings[poor].time_us


def test_a_lone_finalist_gets_a_noise(worker, gpu, device):
    problem, config = first_kernel(worker("compiler", gpu.name), "add:16x4096:bf16"), LoopConfig(512, num_warps=4)
    assert device.run(Task(MEASURE, (problem, [config], None, (), True))).timings[config].noise_us > 0
