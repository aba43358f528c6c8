"""The torch-free account of Inductor's GEMM autotuning. tests/tuner/inductor holds it against Inductor."""

import pytest

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.families import family_of
from tuner.families.gemm.types import GemmConfig, GemmProblem

AUTOTUNING = family_of("mm").autotuning
LLAMA = GemmProblem("mm", "bf16", 1024, 28672, 4096, "nt")


def test_only_a_small_nvidia_gpu_goes_without_templates():
    assert "fewer than 68 SMs, and L4 has 58" in AUTOTUNING.why_unused(find_gpu("L4"))
    assert [AUTOTUNING.why_unused(find_gpu(name)) for name in ("A10G", "RX 9070 XT", "MI308X")] == [None] * 3


@pytest.mark.parametrize(
    ("op", "sizes", "becomes"),
    [
        ("mm", (1, 64, 64), "reduction"),
        ("bmm", (64, 1, 64), "reduction"),
        ("mm", (64, 64, 1), "pointwise"),
        ("mm", (2, 64, 64), None),
        ("addmm", (1, 64, 64), None),
        ("int_mm", (1, 64, 64), None),
    ],
)
def test_a_product_with_a_side_of_one_may_become_another_kernel(op, sizes, becomes):
    reason = AUTOTUNING.why_bypassed(GemmProblem(op, "int8" if op == "int_mm" else "fp16", *sizes), find_gpu("MI300X"))
    assert becomes in reason if becomes else reason is None


@pytest.mark.parametrize(
    ("arch", "config", "compiled_spills"),
    [
        ("sm_90", GemmConfig(128, 256, 64, 4, 8), 88),
        ("sm_90", GemmConfig(128, 128, 64, 3, 4), 92),
        ("sm_90", GemmConfig(128, 128, 64, 3, 8), 0),
        ("sm_90", GemmConfig(64, 128, 128, 4, 4), 0),
        ("gfx942", GemmConfig(256, 256, 64, 2, 8, matrix_instr_nonkdim=16, kpack=2), 218),
        ("gfx942", GemmConfig(256, 128, 64, 2, 8, waves_per_eu=2, matrix_instr_nonkdim=16, kpack=2), 0),
    ],
    ids=str,
)
def test_the_estimate_gives_the_verdict_of_triton_3_8(arch, config, compiled_spills):
    (likely,) = AUTOTUNING.likely_fuses(ConfigArray.of(GemmConfig, [config]), LLAMA, find_gpu(arch))
    assert likely == AUTOTUNING.fuses(compiled_spills)
