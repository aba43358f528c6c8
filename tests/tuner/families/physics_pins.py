"""What each version of each model's physics gives on a fixed spread of GPUs, problems and configs.

`python -m tests.tuner.families.physics_pins` records the versions that have no pin yet.
"""

import itertools
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from roofline.model import Binary
from tuner.families.conv import model as conv
from tuner.families.conv.geometry import conv_geometry
from tuner.families.conv.types import ConvProblem, DepthwiseConfig
from tuner.families.flex import model as flex
from tuner.families.flex.types import BackwardConfig, DecodeConfig, FlexProblem, ForwardConfig
from tuner.families.gemm import model as gemm
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.grouped import model as grouped
from tuner.families.grouped.types import GroupedProblem
from tuner.families.loops import model as loops
from tuner.families.loops.types import LoopConfig, LoopProblem

PINS = Path(__file__).with_name("pins")
ARCHS = "sm_80 sm_86 sm_89 sm_90 sm_100 sm_120 gfx90a gfx942 gfx950 gfx1100 gfx1201".split()  # noqa: SIM905
GPUS = [*ARCHS, "H200 SXM"]
BINARY = Binary(shared_bytes=24_576, registers=168, spills=12)

GEMM_PROBLEMS = [
    GemmProblem("mm", "fp16", 4096, 4096, 4096, "nt"),
    GemmProblem("mm", "bf16", 16384, 28672, 8192, "nn"),
    GemmProblem("mm", "bf16", 1, 4096, 14336, "nt"),
    GemmProblem("mm", "fp16", 1001, 333, 4097, "tn"),
    GemmProblem("mm", "fp16", 24, 48, 40, "tt"),
    GemmProblem("mm", "fp32", 2048, 1024, 512, "nt"),
    GemmProblem("mm", "tf32", 3072, 768, 1030, "nn"),
    GemmProblem("addmm", "bf16", 8192, 1000, 768, "nt", bias="broadcast"),
    GemmProblem("addmm", "fp16", 512, 512, 64, "nn", bias="full"),
    GemmProblem("bmm", "bf16", 512, 64, 512, "nn", batch=96),
    GemmProblem("int_mm", "int8", 2048, 8192, 1024, "nn"),
    GemmProblem("scaled_mm", "fp8", 4096, 2048, 8192, "nt", scaling="rowwise"),
]
LOOP_PROBLEMS = [
    LoopProblem("pointwise", "bf16", "", 1 << 24),
    LoopProblem("pointwise", "fp32", "", 1001),
    LoopProblem("pointwise", "fp16", "", 4096, 1000, moved_bytes=24_576_000, accesses=3, along_x=2, along_y=1),
    LoopProblem("pointwise", "bf16", "", 64, 128, 512, moved_bytes=1 << 26, accesses=8, along_x=6, along_z=2),
    LoopProblem("reduction", "bf16", "", 4096, r=32_000, hint="inner"),
    LoopProblem("reduction", "fp32", "", 768, r=8192, hint="outer"),
    LoopProblem("persistent_reduction", "fp16", "", 8192, r=768, hint="inner", accesses=4, along_x=1, along_r=3),
]


def gemm_cases(gpu):
    tiles = [(16, 16, 32), (32, 128, 64), (64, 64, 256), (128, 128, 32), (256, 128, 64), (256, 256, 128)]
    others = [
        {},
        {"group_m": 1, "waves_per_eu": 2, "matrix_instr_nonkdim": 16, "kpack": 2},
        {"group_m": 4, "matrix_instr_nonkdim": 32},
    ]
    choices = itertools.product(tiles, (1, 2, 4), (2, 4, 8), others)
    configs = [GemmConfig(*tile, stages, warps, **knobs) for tile, stages, warps, knobs in choices]
    return [(problem, configs) for problem in GEMM_PROBLEMS if problem.dtype != "fp8" or "fp8" in gpu.matrix_tflops]


def loop_cases(gpu):
    cases = []
    for problem in LOOP_PROBLEMS:
        tiled = {"yblock": problem.y > 1, "zblock": problem.z > 1, "rblock": problem.op == "reduction"}
        configs = []
        for xblock, block, warps, waves in itertools.product((1, 16, 512), (4, 256), (0, 1, 16), (0, 2)):
            blocks = {name: block for name in tiled if tiled[name]}
            configs.append(LoopConfig(xblock, **blocks, num_warps=warps, waves_per_eu=waves))
        cases.append((problem, configs))
    return cases


def flex_cases(gpu):
    others = list(itertools.product((1, 2, 3), (2, 4, 8), (0, 2)))
    forward = [ForwardConfig(*tile, *rest) for tile in [(16, 32), (64, 64), (128, 128)] for rest in others]
    backward = [BackwardConfig(*tile, *rest) for tile in [(16, 32, 32, 16), (32, 128, 64, 64)] for rest in others]
    decode = [DecodeConfig(keys, *rest, block_m=rows) for keys in (32, 128) for rest in others for rows in (0, 16)]
    return [
        (FlexProblem("flex_attention", "bf16", 2, 32, 8, 4096, 4096, 128, 128, "causal"), forward),
        (FlexProblem("flex_attention", "fp32", 1, 4, 4, 500, 1000, 80, 80, "sliding_window", 100), forward),
        (FlexProblem("flex_attention_backward", "fp16", 2, 16, 4, 2048, 2048, 192, 128, "document", 300), backward),
        (FlexProblem("flex_decoding", "bf16", 16, 32, 8, 8, 8192, 64, 64), decode),
    ]


def grouped_cases(gpu):
    tiles = [(16, 64, 128), (64, 64, 64), (128, 256, 32)]
    choices = itertools.product(tiles, (1, 3), (4, 8), [(0, 0, 1), (2, 16, 2)])
    configs = [TileConfig(*tile, stages, warps, *amd) for tile, stages, warps, amd in choices]
    problems = [
        GroupedProblem("grouped_mm", "bf16", 8, 8192, 4096, 2048),
        GroupedProblem("grouped_mm", "bf16", 64, 1024, 2048, 4096, "2d2d", "tn", routing="skewed"),
        GroupedProblem("grouped_mm", "bf16", 4, 500, 1000, 720, "3d2d", "nn", routing="even"),
        GroupedProblem("grouped_mm", "fp8", 32, 256, 4096, 7168, fast_accum=True, routing="skewed"),
    ]
    return [(problem, configs) for problem in problems if problem.dtype != "fp8" or "fp8" in gpu.matrix_tflops]


def conv_cases(gpu):
    others = list(itertools.product((1, 3), (2, 4), (0, 2), (0, 16)))
    tiles = [TileConfig(*tile, *rest) for tile in [(16, 32, 16), (64, 64, 64), (256, 128, 32)] for rest in others]
    depthwise = [DepthwiseConfig(*tile, 1, warps) for tile in [(1, 256, 4), (16, 32, 32)] for warps in (2, 8)]
    cases = []
    for op, dtype, image, weight, stride, layout in [
        ("convolution", "bf16", (32, 64, 56, 56), (128, 64, 3, 3), 1, "channels_last"),
        ("convolution", "fp32", (2, 6, 9, 30, 30), (40, 3, 3, 3, 3), 2, "contiguous"),
        ("convolution_bwd_input", "fp16", (8, 96, 28, 28), (192, 96, 2, 2), 2, "channels_last"),
        ("convolution_bwd_weight", "bf16", (16, 256, 16, 16), (64, 256, 3, 3), 1, "contiguous"),
        ("depthwise_conv1d", "bf16", (8, 1536, 2048), (1536, 1, 4), 2, "contiguous"),
    ]:
        problem = ConvProblem.of(op, dtype, conv_geometry(image, weight, [stride], [1], [1], layout))
        cases.append((problem, depthwise if op == "depthwise_conv1d" else tiles))
    return cases


CASES = {gemm: gemm_cases, loops: loop_cases, flex: flex_cases, grouped: grouped_cases, conv: conv_cases}


def pin_path(model, physics):
    return PINS / f"{model.FAMILY}.v{physics.version}.json"


def fingerprint(model, physics, gpu_name):
    """One number for the time, for each term and for each feature: a mean over all the cases, with uneven weights."""
    gpu, seen = find_gpu(gpu_name), defaultdict(list)
    for problem, configs in CASES[model](gpu):
        array = ConfigArray.of(type(configs[0]), configs)
        for binary in (None, BINARY):
            estimate = model.estimate(array, problem, gpu, binary, physics)
            seen["log time"].append(np.log(estimate.time_us))
            for name, term in estimate.terms_us.items():
                seen[f"term {name}"].append(term / estimate.time_us)
            for name, feature in estimate.features().items():
                seen[f"feature {name}"].append(np.ravel(feature))
    numbers = {}
    for name, pieces in seen.items():
        values = np.concatenate(pieces)
        numbers[name] = float(f"{np.average(values, weights=2 + np.sin(np.arange(len(values)))):.11g}")
    return numbers


def record_new_versions():
    for model in CASES:
        for physics in model.PHYSICS:
            path = pin_path(model, physics)
            if not path.exists():
                lines = [f"{json.dumps(gpu)}: {json.dumps(fingerprint(model, physics, gpu))}" for gpu in GPUS]
                path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
                print(f"wrote {path}")


if __name__ == "__main__":
    record_new_versions()
