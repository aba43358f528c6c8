"""What only a GPU can show about the GPU timer."""

import pytest

from tuner.families import clamped
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.recording import believable
from tuner.workers.process import Task, TaskFailed

pytestmark = pytest.mark.gpu

MEASURE = "tuner.workers.tasks.measuring:measure"
CONFIG = GemmConfig(64, 64, 32, 2, 4)
SQUARE = GemmProblem("mm", "fp16", 1024, 1024, 1024)


@pytest.mark.parametrize(
    "problem",
    [
        GemmProblem("mm", "fp16", 97, 97, 1),
        GemmProblem("mm", "fp32", 64, 1953, 48, "tn"),
        GemmProblem("mm", "tf32", 512, 512, 512, "tt"),
        GemmProblem("addmm", "bf16", 300, 200, 100, "nt", bias="full"),
        GemmProblem("bmm", "bf16", 197, 64, 197, batch=12),
        GemmProblem("scaled_mm", "fp8", 256, 512, 1024, "nt", scaling="rowwise"),
        GemmProblem("int_mm", "int8", 256, 512, 1024, "nt"),
    ],
    ids=lambda problem: f"{problem.op} {problem}",
)
def test_a_gemm_is_right_and_gets_a_possible_time_with_its_spread(gpu, device, problem):
    if problem.dtype == "fp8" and not gpu.fp8_flavour:
        pytest.skip("no fp8")
    config = clamped(CONFIG, problem, gpu.arch)
    timing = device.run(Task(MEASURE, (problem, [config, None], None))).timings[config]
    assert believable(timing, problem, gpu).error == ""
    assert timing.time_us > 0


@pytest.mark.parametrize("program", ["softmax:512x4096:bf16", "transpose:1000x520:fp16", "scatter_add:512x96:bf16"])
def test_generated_kernels_are_right_with_every_stock_config(worker, gpu, device, program):
    compiler = worker("compiler", gpu.name)
    problem = list(compiler.run(Task("tuner.workers.tasks.capture:capture", (program,))).calls())[-1]
    stock = compiler.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))
    assert stock == device.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))
    timings = device.run(Task(MEASURE, (problem, stock[:3], None))).timings
    assert [(timing.error, timing.time_us > 0) for timing in timings.values()] == [("", True)] * len(stock[:3])


def test_wrong_numbers_are_rejected(device):
    problem = GemmProblem("mm", "fp16", 64, 64, 48)
    timing = device.run(Task("tests.worker_tasks:measure_with_a_wrong_even_k", (problem, CONFIG)))
    assert timing.time_us is None
    assert timing.error.startswith("wrong numbers")


def test_the_hosts_launch_overhead_is_not_in_the_time(device):
    problem = GemmProblem("mm", "fp16", 64, 64, 64)
    quick_us, slow_us = device.run(Task("tests.worker_tasks:device_time_with_a_slow_host", (problem, CONFIG, 30e-6)))
    assert slow_us < quick_us + 10


def test_a_kernel_compiled_ahead_is_the_one_that_the_device_loads(worker, gpu, device):
    binary, (key, _) = worker("compiler", gpu.name).run(
        Task("tuner.workers.tasks.compiling:compile_ahead", (SQUARE, CONFIG, True))
    )
    registers, device_key = device.run(Task("tests.worker_tasks:registers_on_the_device", (SQUARE, CONFIG)))
    assert device_key == key
    assert gpu.is_amd or registers == binary.registers


def test_a_fault_costs_one_task(device):
    with pytest.raises(TaskFailed):
        device.run(Task("tests.worker_tasks:fault_the_gpu"))
    assert device.run(Task(MEASURE, (SQUARE, [CONFIG], None))).timings[CONFIG].time_us > 0
