"""What `verify` counts as a fault, from made-up answers of Inductor's."""

from types import SimpleNamespace

import pytest

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from roofline.gpus import find_gpu
from tuner.checks.lost_fusions import may_lose_a_fusion, unfusable
from tuner.checks.shape_check import ShapeCheck
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.workers.futures import finished

LLAMA = GemmProblem("mm", "bf16", 1024, 28672, 4096, "nt")
TIGHT, ROOMY, SLOW = GemmConfig(128, 256, 64, 4, 8), GemmConfig(128, 128, 64, 3, 8), GemmConfig(32, 32, 16, 1, 2)


def faults(mode, wanted, stock, offered):
    return ShapeCheck(LLAMA, mode, wanted, bool(wanted), stock, offered, {}, None).faults


def compilers(stock=(), spills=None, gpu="H200"):
    return SimpleNamespace(
        gpu=find_gpu(gpu), fused_spills=lambda _, config: finished(spills[config]), stock=lambda _: [list(stock)]
    )


def test_plain_compile_gets_a_set_cut_to_the_length_of_its_own_list():
    assert faults(PLAIN, [TIGHT, ROOMY], [SLOW], [TIGHT]) == []
    assert faults(PLAIN, [], [SLOW], [SLOW]) == []
    assert (
        faults(PLAIN, [TIGHT, ROOMY], [SLOW], [TIGHT, ROOMY])[-1]
        == "plain compile tries 2 configs, and 1 without the table"
    )


def test_a_plain_set_without_effect_is_a_fault():
    assert f"{TIGHT} is not offered" in faults(PLAIN, [TIGHT], [SLOW], [SLOW])
    assert faults(PLAIN, [TIGHT], [], []) == [f"{TIGHT} is not offered"]


def test_nothing_is_expected_of_a_shape_that_inductor_has_no_kernel_for():
    assert faults(MAX_AUTOTUNE, [TIGHT], [], []) == []


@pytest.mark.parametrize(
    ("ours", "stock", "stock_spills", "is_lost"),
    [
        (9, [SLOW, ROOMY], 8, True),
        (8, [SLOW, ROOMY], 0, False),
        (88, [SLOW, ROOMY], 9, False),
        (88, [SLOW, ROOMY], None, False),
        (88, [SLOW, ROOMY, TIGHT], 0, False),
    ],
)
def test_a_fusion_is_lost_only_if_inductor_has_it(ours, stock, stock_spills, is_lost):
    found = unfusable(LLAMA, {TIGHT: ours}, stock, compilers(spills={ROOMY: stock_spills}))
    assert [(loss.config, loss.stock_config) for loss in found if loss.is_loss] == [(TIGHT, ROOMY)] * is_lost


def test_a_winner_of_inductors_that_spills_too_is_no_excuse():
    stock = {TIGHT: 88, ROOMY: 0}
    (found,) = unfusable(LLAMA, {GemmConfig(128, 256, 64, 3, 8): 88}, list(stock), compilers(spills=stock))
    assert (found.is_loss, found.stock_config) == (True, ROOMY)


def test_amds_knobs_on_a_winner_that_spills_cost_nothing():
    stock = {GemmConfig(256, 256, 64, 2, 8, 4): 200, GemmConfig(64, 64, 32, 2, 4): 0}
    with_knobs = GemmConfig(256, 256, 64, 2, 8, 4, matrix_instr_nonkdim=16)
    (found,) = unfusable(LLAMA, {with_knobs: 200}, list(stock), compilers(spills=stock, gpu="MI300X"))
    assert not found.is_loss


def test_the_estimate_points_at_a_shape_to_check():
    assert may_lose_a_fusion(LLAMA, [TIGHT, ROOMY], compilers([SLOW, ROOMY]))
    assert not may_lose_a_fusion(LLAMA, [ROOMY], compilers([SLOW]))
    assert not may_lose_a_fusion(LLAMA, [TIGHT], compilers([TIGHT, ROOMY]))
