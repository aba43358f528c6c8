"""Plain compile's default as torch 2.14 chooses it, for the commands that cannot ask torch."""

from msgspec.structs import replace

from autotune_configs.configs import Config
from roofline.gpus import Gpu
from tuner.families.autotuning import Autotuning
from tuner.families.flex.rules import FlexRules, shrunk_to_mask
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem

Entry = tuple[int, ...]  # tiles, stages and warps

# The forward's defaults by head size: first for 16 bits, then for 32.
_A100 = (
    {64: (128, 64, 3, 4), 128: (128, 64, 3, 8), 192: (128, 32, 2, 8), 256: (32, 64, 3, 4)},
    {64: (128, 32, 3, 4), 128: (128, 32, 3, 4), 256: (64, 16, 3, 4)},
)
_ROCM_FP32 = {64: (128, 32, 1, 4), 128: (128, 32, 1, 4), 256: (64, 16, 1, 4)}
_GFX950 = ({64: (128, 64, 2, 4), 128: (128, 64, 2, 4), 256: (32, 64, 2, 4)}, _ROCM_FP32)
_FORWARD = {
    "sm_8": _A100,
    "sm_9": (
        {64: (128, 128, 3, 4), 128: (128, 64, 3, 8), 256: (64, 32, 3, 4)},
        {64: (128, 32, 3, 4), 128: (32, 64, 3, 4), 192: (32, 64, 1, 8), 256: (32, 32, 3, 4)},
    ),
    "sm_10": (
        {64: (128, 64, 3, 4), 128: (128, 128, 2, 8), 192: (128, 128, 1, 8), 256: (64, 32, 3, 4)},
        {64: (128, 32, 3, 4), 128: (32, 64, 3, 4), 192: (32, 64, 2, 4), 256: (32, 32, 3, 4)},
    ),
    "sm_12": (
        {64: (128, 64, 2, 4), 128: (128, 64, 2, 8), 256: (32, 64, 2, 4)},
        {64: (128, 32, 2, 4), 128: (128, 32, 2, 4), 256: (64, 16, 2, 4)},
    ),
    "gfx942": ({64: (64, 64, 2, 8), 128: (64, 64, 2, 8), 256: (32, 64, 2, 8)}, _ROCM_FP32),
    "gfx950": _GFX950,
    "gfx12": _GFX950,  # Inductor takes every capability above gfx950's for it, but RDNA3's
}
_GFX942_FP16 = {64: (64, 32, 1, 8), 128: (64, 32, 1, 8), 256: (32, 32, 1, 8)}


class FlexAutotuning(Autotuning):
    def plain_configs(self, problem: FlexProblem, gpu: Gpu) -> list[Config]:
        return [as_launched(default_config(problem, gpu), problem, gpu)]

    def default_cannot_launch(self, problem: FlexProblem, gpu: Gpu) -> bool:
        return not fits(self.plain_configs(problem, gpu)[0], problem, gpu)


class FlexStock:
    """max-autotune adds the default to its list."""

    def entries(self, problem: FlexProblem, gpu: Gpu) -> list[Config]:
        return [CONFIG_TYPES[problem.op](*_default_entry(problem, gpu))]

    def as_listed(self, config: Config, problem: FlexProblem, gpu: Gpu) -> Config | None:
        knobs = FlexRules().as_inductor_lists(gpu.arch, problem.op, config.knobs(), problem.traits())
        listed = type(config)(**knobs) if knobs else None
        return listed if listed and fits(listed, problem, gpu) else None


def default_config(problem: FlexProblem, gpu: Gpu) -> Config:
    (default,) = FlexStock().entries(problem, gpu)
    return type(default)(**shrunk_to_mask(problem.op, default.knobs(), problem.mask_block))


def as_launched(default: Config, problem: FlexProblem, gpu: Gpu) -> Config:
    """Inductor compiles a default that overflows shared memory again, with one stage."""
    return default if fits(default, problem, gpu) else replace(default, num_stages=1)


def fits(config: Config, problem: FlexProblem, gpu: Gpu) -> bool:
    return FlexRules().fits(gpu.arch, problem.op, config.knobs(), problem.traits(), gpu.shared_bytes_per_block)


def _default_entry(problem: FlexProblem, gpu: Gpu) -> Entry:
    if problem.op == FLEX_DECODE:
        return (64, 1, 4) if gpu.is_amd else (64, 1, 2)
    return _backward(problem, gpu) if problem.op == FLEX_BACKWARD else _forward(problem, gpu)


def _forward(problem: FlexProblem, gpu: Gpu) -> Entry:
    is_wide, head, stages = problem.element_bytes == 4, problem.qk_dim, 1 if gpu.is_amd else 3
    if head > 256:
        return (32, 16, stages, 4) if is_wide else (64, 32, stages, 4)
    if gpu.arch.startswith("gfx11") and head == 256 and not is_wide:
        return (16 if problem.q_len < 128 else 32 if problem.q_len < 512 else 64), 16, 1, 4
    tables = next((tables for arch, tables in _FORWARD.items() if gpu.arch.startswith(arch)), ({}, {}))
    table = _GFX942_FP16 if (gpu.arch, problem.dtype) == ("gfx942", "fp16") else tables[is_wide]
    return table.get(head, (128 if gpu.is_amd and not is_wide else 64, 64, stages, 4))


def _backward(problem: FlexProblem, gpu: Gpu) -> Entry:
    step, held, stages, warps = _backward_loop(problem.qk_dim, gpu) if problem.element_bytes == 2 else (16, 16, 1, 4)
    return step, held, held, step, stages, warps


def _backward_loop(head: int, gpu: Gpu) -> Entry:
    """Both of the backward's loops get the same step and the same rows to hold."""
    if head > 256:
        return 16, 16, 1, 4
    if gpu.is_amd:
        return (64, 128, 1, 4) if head == 128 else (64, 64, 1, 4)
    if gpu.arch == "sm_90":
        by_largest_head = {63: (64, 64, 3, 4), 128: (64, 128, 3, 8), 256: (64, 64, 2, 4)}
    elif gpu.arch.startswith("sm_10"):
        by_largest_head = {64: (32, 64, 3, 4), 128: (64, 128, 3, 4), 192: (64, 64, 1, 8), 256: (64, 64, 1, 4)}
    elif gpu.arch.startswith("sm_8"):
        stages = 3 if (gpu.arch, head) == ("sm_86", 128) else 2
        by_largest_head = {63: (32, 128, 3, 4), 256: (64, 64, stages, 4)}
    else:
        by_largest_head = {63: (32, 128, 3, 4), 127: (64, 64, 2, 4), 256: (64, 64, 1, 4)}
    return next(entry for largest, entry in by_largest_head.items() if head <= largest)
