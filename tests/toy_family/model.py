"""Step 4: the model. Each program takes `lanes` rows, and walks along them a `chunk` at a time."""

import itertools

import numpy as np

from autotune_configs.targets import next_power_of_two
from roofline.config_array import ConfigArray
from roofline.model import Breach, Counts, Estimate, Roof
from roofline.physics import Inputs, Physics
from tests.toy_family.rules import ScanRules
from tests.toy_family.types import ScanConfig

FAMILY = "toy"
OPS = ScanRules.OPS
PHYSICS = (
    Physics(
        version=1,
        constants={"launch_us": 2.0, "step_us": 0.05},
        inputs=Inputs(knobs=("chunk", "lanes", "prefetch"), terms=("memory", "steps"), shape_features=("length",)),
    ),
)


def check_problem(problem, gpu):
    gpu.require_rates()


def counts(problem):
    elements = problem.rows * problem.length
    return Counts(elements, 2 * elements * problem.element_bytes)


def roof(problem, gpu):
    return Roof("vector", gpu.vector_tflops)


def floor_us(problem, gpu):
    return counts(problem).bytes / gpu.mem_gb_s / 1e3


def space(problem, gpu):
    chunks = sorted({min(1 << power, next_power_of_two(problem.length)) for power in range(6, 14)})
    return ConfigArray.of(ScanConfig, itertools.starmap(ScanConfig, itertools.product(chunks, (1, 4, 16), (0, 1))))


def hard_limits(configs, problem, gpu):
    needed = _shared_bytes(configs, problem)
    return [Breach(needed > gpu.shared_bytes_per_block, lambda index: f"{needed[index]} bytes of shared memory")]


def wasteful(configs, problem, gpu):
    return []


def estimate(configs, problem, gpu, binary=None, physics=None):
    constants = (physics or PHYSICS[-1]).constants
    programs = -(-problem.rows // configs.lanes)
    steps = -(-programs // gpu.cus) * -(-problem.length // configs.chunk)
    terms_us = {
        "memory": np.full(len(configs), floor_us(problem, gpu)),
        "steps": steps * constants["step_us"] * (2 - configs.prefetch),
    }
    time_us = constants["launch_us"] + sum(terms_us.values())
    shared_bytes = _shared_bytes(configs, problem)
    return Estimate(time_us, terms_us, shared_bytes, programs, lambda: {"length": np.log2(problem.length)})


def keep_within(calibrated):
    return 3.0


def _shared_bytes(configs, problem):
    return configs.chunk * configs.lanes * problem.element_bytes
