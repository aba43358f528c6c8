"""A made-up GPU in real worker processes, to test the GPU timer's handling of faults without torch.

Its times are the model's. The file named by FAKE_GPU holds its faults, and a log of what it timed goes beside it.
"""

import json
import os
import time
from dataclasses import replace
from pathlib import Path

from roofline.estimator import Estimator
from roofline.gpus import Device, find_gpu
from roofline.model import Binary
from tests import worker_tasks
from tuner.families import OPS
from tuner.families.gemm.types import GemmConfig
from tuner.families.loops.types import LoopConfig
from tuner.inductor.baseline import Baseline
from tuner.results import Timing
from tuner.workers.answers import Measured
from tuner.workers.process import Task, Worker

GPU = find_gpu("H100 SXM")
DEVICE = Device("NVIDIA H100 80GB HBM3", "sm_90", 132, 80 << 30)
STOCK = [GemmConfig(32, 32, 32, 2, 4), GemmConfig(64, 64, 32, 2, 4), GemmConfig(64, 128, 32, 3, 4)]
PERSISTENT_STOCK = [GemmConfig(128, 128, 64, stages, 8, persistent=1) for stages in (3, 4, 5, 6)]
LOOP_STOCK = [LoopConfig(1, rblock=1024, num_warps=8), LoopConfig(2, rblock=2048, num_warps=16)]
LOOP_PLAIN, LOOP_RIVAL, LOOP_DESCENDED = (LoopConfig(4, rblock=rblock, num_warps=2) for rblock in (16, 32, 64))
LOOP_DESCENT_TIMINGS = 21

_label = ""


class FakeWorker(Worker):
    """Sends each task to the function of the same name in this module."""

    def __init__(self, spec):
        super().__init__(replace(spec, setup=_redirected(spec.setup)))

    def run(self, task):
        return super().run(_redirected(task))


def _redirected(task):
    return Task(f"tests.fake_gpu:{task.function.partition(':')[2]}", task.args, task.timeout_s)


def _faults():
    return json.loads(Path(os.environ["FAKE_GPU"]).read_text())


def _suffer(step, config):
    """Run the fault that is set for this config, or for "all". With "strikes", only so many faults happen."""
    faults = _faults()
    fault = faults.get(step, {}).get(str(config)) or faults.get(step, {}).get("all")
    if not fault:
        return
    with Path(os.environ["FAKE_GPU"]).with_suffix(".strikes").open("a") as strikes:
        if strikes.tell() == faults.get("strikes"):
            return
        strikes.write("x")
    getattr(worker_tasks, fault)()


def _log(problem, configs):
    with Path(os.environ["FAKE_GPU"]).with_suffix(".log").open("a") as log:
        log.write(json.dumps([_label, os.environ["CUDA_VISIBLE_DEVICES"], str(problem), [*map(str, configs)]]) + "\n")


def as_compiler(gpu):
    pass


def as_device(gpu, label):
    global _label
    _label = label


def software():
    return {"torch": "2.14.1", "triton": _faults().get("triton", "3.8.0"), "driver": "1.0"}


def measure_rates():
    _log("rates", [])
    return {"memory": 900, "fp16": 120, "bf16": 118, "fp32": 20, "tf32": 20, "int8": 30}, "made up"


def kernel_hash(problem):
    return _faults().get("kernel", "abc")


def stock_configs(problem):
    if problem.op == "reduction":
        return LOOP_STOCK
    if problem.k >= 64 * max(problem.m, problem.n):
        return [GemmConfig.from_knobs({"k_split": 2**power}) for power in range(1, 9)]
    return [*STOCK, *PERSISTENT_STOCK] if os.environ.get("ENABLE_PERSISTENT_TMA_MATMUL") == "1" else STOCK


def baseline(problem):
    if problem.op == "reduction":
        return Baseline(plain=(LOOP_PLAIN,), rivals=(LOOP_RIVAL,))
    is_off = _faults().get("by_template") and stock_configs(problem) == STOCK
    return Baseline(switched_off=tuple(PERSISTENT_STOCK) if is_off else ())


def counted_descent(problem, start):
    _suffer("descending", start)
    _log(problem, [f"descent from {start}"])
    return LOOP_DESCENDED, LOOP_DESCENT_TIMINGS


def fused_spills(problem, config):
    return _faults().get("fused_spills", {}).get(str(config), 0)


def compile_ahead(problem, config, ship):
    _suffer("compiling", config)
    return Binary(1024, 64, _faults().get("spills", {}).get(str(config), 0)), None


def binary_of(problem, config):
    return compile_ahead(problem, config, False)[0]


def measure(problem, configs, best_us, shipped, final=False):
    faults = _faults()
    if _label in faults.get("broken", ()):
        worker_tasks.crash()
    timings = {}
    for config in configs:
        _suffer("running", config)
        time_us = Estimator(OPS[problem.op].model, GPU).time_us(config or STOCK[-1], problem) * faults.get("drift", 1)
        time_us *= faults.get("slower", {}).get(str(config), 1)
        time_us *= faults.get("by_template", {}).get(config.template() if config else "library", 1)
        timings[config] = Timing(faults.get("times", {}).get(str(config), time_us), 0.001 * time_us)
        time.sleep(faults.get("wait_s", 0))
    _log(problem, configs)
    return Measured(timings, _label, faults.get("reference_us", 180))
