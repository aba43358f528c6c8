import pytest

from roofline.gpus import find_gpu
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.inductor.baseline import Baseline
from tuner.results import PASSING_FAILURE, Funnel, ShapeResult, Timing
from tuner.selection.pinning import contenders_for, winner_among

GPU = find_gpu("H100 SXM")
PLAIN, OLD_PIN, NEW = (LoopConfig(block, num_warps=4) for block in (256, 512, 1024))


def timings(times_us):
    return {config: Timing(time_us, 1.0) for config, time_us in times_us.items()}


def shape_with(times_us):
    problem, times = LoopProblem("pointwise", "bf16", "triton_poi_add@0123456789abcdef", 1 << 20), timings(times_us)
    return ShapeResult(problem, 1, Funnel(3, 3, 3), {}, times, set(times), baseline=Baseline(plain=[PLAIN]))


def pinned(final_us, fresh_us, old_pin=None):
    shape = shape_with(final_us)
    return winner_among(contenders_for(shape, GPU, old_pin), shape, timings(fresh_us))


@pytest.mark.parametrize(
    ("final_us", "fresh_us", "expected"), [(80, 85, NEW), (99.5, 85, PLAIN), (80, 99.5, PLAIN), (80, 120, PLAIN)]
)
def test_a_config_must_beat_plain_compiles_beyond_the_noise_in_both_rounds(final_us, fresh_us, expected):
    assert pinned({PLAIN: 100, NEW: final_us}, {PLAIN: 100, NEW: fresh_us}).config == expected


def test_a_pin_records_the_fresh_times():
    winner = pinned({PLAIN: 100, NEW: 80}, {PLAIN: 102, NEW: 85})
    assert (winner.time_us, winner.plain_us) == (85, 102)


@pytest.mark.parametrize(("old_pin_us", "expected"), [(80.5, OLD_PIN), (90, NEW), (120, NEW)])
def test_an_earlier_pin_stays_until_it_is_clearly_beaten(old_pin_us, expected):
    times_us = {PLAIN: 100, OLD_PIN: old_pin_us, NEW: 80}
    assert pinned(times_us, times_us, OLD_PIN).config == expected


def test_an_earlier_pin_that_plain_compile_now_beats_goes():
    times_us = {PLAIN: 100, OLD_PIN: 120}
    assert pinned(times_us, times_us, OLD_PIN).config == PLAIN


def test_nothing_is_pinned_while_plain_compiles_own_time_is_lost():
    shape = shape_with({NEW: 80})
    shape.times[PLAIN] = Timing(error=f"{PASSING_FAILURE}the disk is full")
    assert contenders_for(shape, GPU, None) is None
