"""Configs that broke other people's tuning, and what the compiler really makes of others."""

import pytest

from autotune_configs.errors import InputError
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from roofline.model import Binary
from roofline.pruning import prune
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem

ROWWISE = GemmProblem("scaled_mm", "fp8", 4096, 4096, 4096, "nt", scaling="rowwise")


def mm(dtype="fp16", layout="nn", m=4096, n=4096, k=4096):
    return GemmProblem("mm", dtype, m, n, k, layout)


def judge(arch, problem, *knobs, **amd):
    configs = ConfigArray.of(GemmConfig, [GemmConfig(*knobs, **amd)])
    return prune(configs, problem, Estimator(gemm, find_gpu(arch)))


def test_a_stock_fp32_config_does_not_fit_sm_90():
    found = judge("sm_90", mm("fp32"), 64, 128, 128, 4, 4)
    assert not found.legal[0]
    assert found.verdict(0) == "294,912 bytes of shared memory, and H100 SXM allows 232,448"


def test_a_config_that_just_fits_is_legal():
    found = judge("gfx942", mm(), 128, 128, 64, 3, 4)
    assert (found.estimate.shared_bytes[0], found.verdict(0)) == (65_536, "keep")


# As Triton 3.8 compiled Inductor's template.
@pytest.mark.parametrize(
    ("arch", "problem", "knobs", "shared_bytes"),
    [
        ("gfx950", mm(), (128, 128, 64, 3, 4), 102_064),
        ("gfx950", mm("bf16"), (256, 64, 128, 2, 4, 8, 0, 16), 168_896),
        ("gfx950", mm("fp8", "nt"), (64, 256, 256, 2, 8, 8, 0, 32), 166_368),
        ("gfx950", mm(layout="nt", k=4097), (128, 64, 256, 2, 4), 196_608),
        ("gfx950", mm(layout="tn", m=4100, n=4097), (32, 128, 256, 2, 4, 8, 0, 16), 164_832),
        ("gfx942", mm(k=4097), (64, 64, 16, 3, 4, 8, 0, 16), 6_144),
        ("gfx942", mm(k=4112), (256, 128, 16, 1, 8, 8, 0, 16), 8_192),
        ("gfx942", mm("tf32", "nt", m=4104), (32, 256, 64, 3, 2), 147_456),
        ("gfx1100", mm("int8", "nt", k=4098), (256, 128, 256, 2, 8), 98_304),
        ("gfx942", ROWWISE, (128, 256, 32, 2, 8), 131_072),
        ("gfx942", ROWWISE, (128, 128, 32, 2, 4), 65_536),
        ("gfx950", ROWWISE, (256, 256, 64, 2, 8), 262_144),
        ("sm_89", ROWWISE, (128, 256, 32, 2, 8), 131_072),
        ("sm_89", ROWWISE, (256, 128, 32, 2, 8), 65_536),
        ("sm_90", mm("int8"), (256, 64, 128, 4, 8), 139_264),
        ("sm_90", mm(layout="tt", m=1), (16, 128, 64, 5, 8), 73_728),
        ("sm_100", mm("int8", "tn", m=4098), (128, 256, 256, 3, 8), 262_160),
    ],
)
def test_shared_memory_is_the_compilers(arch, problem, knobs, shared_bytes):
    found = judge(arch, problem, *knobs)
    assert found.estimate.shared_bytes[0] == shared_bytes
    assert found.legal[0] == (shared_bytes <= find_gpu(arch).shared_bytes_per_block)


@pytest.mark.parametrize(
    ("dtype", "block_k", "side", "kpack", "legal"),
    [
        ("fp16", 16, 16, 2, False),
        ("fp16", 32, 16, 2, True),
        ("fp16", 16, 32, 2, True),
        ("fp16", 16, 16, 1, True),
        ("int8", 32, 16, 2, False),
        ("int8", 16, 16, 1, False),
        ("fp8", 64, 16, 2, True),
    ],
)
def test_block_k_holds_kpack_instructions(dtype, block_k, side, kpack, legal):
    found = judge("gfx942", mm(dtype), 64, 64, block_k, 2, 4, matrix_instr_nonkdim=side, kpack=kpack)
    assert found.legal[0] == legal
    assert legal or "needs block_k of at least" in found.verdict(0)


def test_gfx950_ignores_kpack_so_it_costs_no_second_trial():
    configs = [GemmConfig(64, 64, block_k, 2, 4, 8, 0, 16, kpack) for block_k, kpack in ((16, 2), (16, 1), (32, 2))]
    found = prune(ConfigArray.of(GemmConfig, configs), mm(), Estimator(gemm, find_gpu("gfx950")))
    assert found.legal.all() and found.sensible.tolist() == [False, True, True]
    assert set(gemm.space(mm(), find_gpu("gfx950")).kpack) == {1}


@pytest.mark.parametrize(
    ("arch", "problem", "knobs", "reason"),
    [
        ("gfx942", mm(), (16, 16, 32, 2, 1, 8, 0, 32), "the 32x32 instruction is larger than the 16x16 tile"),
        ("gfx942", mm(), (64, 64, 32, 2, 4, 8, 0, 8), "use 0, 16 or 32"),
        ("gfx942", mm(), (128, 128, 32, 2, 32), "2,048 threads, and MI300X allows 1,024"),
        ("sm_90", mm(), (2048, 1024, 16, 1, 32), "a block of 2,097,152 elements, and Triton allows 1,048,576"),
        ("sm_80", mm("int8"), (64, 64, 16, 2, 4), "at least 16x16x32"),
        ("sm_80", mm(), (8, 64, 32, 2, 4), "at least 16x16x16"),
        ("sm_100", mm(), (512, 256, 16, 2, 8), "tensor memory holds 65,536"),
        ("gfx942", mm(m=2**17, n=2**17, k=16), (16, 16, 16, 1, 1), "a launch of 4,294,967,296 threads"),
        ("sm_90", mm(m=2**20, n=2**19, k=16), (16, 16, 16, 1, 1), "a launch of 2,147,483,648 programs"),
    ],
)
def test_an_illegal_config_has_a_reason_and_no_time(arch, problem, knobs, reason):
    found = judge(arch, problem, *knobs)
    assert reason in found.verdict(0)
    assert found.times_us[0] == float("inf")


def test_a_kernel_that_would_stall_the_compiler_is_never_tried():
    found = judge("gfx1100", mm(), 256, 256, 64, 2, 2)
    assert found.legal[0] and not found.sensible[0]
    assert found.verdict(0) == "1,024 accumulators for each thread, with 256 registers"


def test_blackwell_keeps_accumulators_out_of_the_registers():
    assert judge("sm_100", mm(), 256, 256, 64, 3, 8).sensible[0]
    assert not judge("sm_90", mm(), 256, 256, 64, 3, 8).sensible[0]


def test_waves_per_eu_takes_registers_away():
    assert judge("gfx942", mm(), 256, 256, 64, 2, 4, waves_per_eu=1).sensible[0]
    assert not judge("gfx942", mm(), 256, 256, 64, 2, 4, waves_per_eu=2).sensible[0]


def test_a_few_spills_slow_a_config_without_ruling_it_out():
    assert judge("sm_80", mm(), 128, 128, 128, 3, 4).kept[0]
    estimator, config = Estimator(gemm, find_gpu("sm_80")), GemmConfig(128, 128, 64, 3, 4)
    clean, few, many = (estimator.time_us(config, mm(), Binary(65_536, 255, spills)) for spills in (0, 10, 1000))
    assert clean < few < 1.3 * clean < many / 5


@pytest.mark.parametrize(
    ("arch", "problem", "cause"),
    [("gfx90a", mm("fp8"), "has no fp8"), ("sm_89", mm(m=2**18, n=2**18), "needs 132 GB, and L40S has 48")],
)
def test_a_problem_that_the_gpu_cannot_run_is_refused(arch, problem, cause):
    with pytest.raises(InputError, match=cause):
        gemm.check_problem(problem, find_gpu(arch))
