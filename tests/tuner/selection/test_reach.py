"""A measured set replaces Inductor's list only where the run's times speak for it."""

import itertools
import random

import pytest

from autotune_configs.sets import ConfigTree
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.results import PASSING_FAILURE, Timing
from tuner.selection import compare, select

STOCK, SMALL, LARGE = GemmConfig(64, 64, 32, 3, 4), GemmConfig(32, 32, 32, 3, 4), GemmConfig(128, 128, 32, 3, 8)
DENSE = list(itertools.product(range(256, 2048, 256), repeat=3))


def mm(m, n=1024, k=1024, layout="nn"):
    return GemmProblem("mm", "fp16", m, n, k, layout)


def covered(selection, *problems):
    return [any(entry.covers(problem) for entry in selection.sets) for problem in problems]


def selected(run, budget=4):
    return select(run, ConfigTree(), budget)


def test_two_shapes_say_nothing_of_what_lies_between_them(make_run):
    selection = selected(make_run({mm(m): {STOCK: 12, LARGE: 10} for m in (128, 12288)}, stock=[STOCK]))
    assert all(covered(selection, mm(128), mm(112), mm(12288), mm(14336), mm(12288, 896)))
    other_kinds = [mm(12288, layout="nt"), mm(12288, k=1001)]
    assert not any(covered(selection, mm(144), mm(1024), mm(16384), mm(12288, 512), *other_kinds))


def test_a_large_run_that_serves_its_held_out_shapes_covers_those_between(make_run):
    selection = selected(make_run({mm(*sizes): {STOCK: 12, LARGE: 10} for sizes in DENSE}, stock=[STOCK]))
    assert selection.against_stock.speed == pytest.approx(1.2)
    assert all(covered(selection, mm(320, 320, 320), mm(4096, 128, 2048)))
    assert not any(covered(selection, mm(65536), mm(512, layout="tn"), mm(512, k=1001)))


def test_a_large_run_whose_winners_follow_no_rule_covers_only_its_neighbourhoods(make_run):
    draws, stock = random.Random(0), [GemmConfig(64, 64, 32, stages, 4) for stages in range(1, 6)]
    times = {mm(*sizes): dict.fromkeys(stock, 15) | {draws.choice(stock): 10} for sizes in DENSE[::-1][:220]}
    selection = selected(make_run(times, stock=stock))
    assert selection.against_stock.harmed > 0.1
    assert not any(covered(selection, mm(4096, 128, 2048)))


def test_one_far_shape_does_not_stretch_a_large_run_over_the_gap(make_run):
    problems = [*(mm(*sizes) for sizes in DENSE), mm(1 << 20)]
    selection = selected(make_run({problem: {STOCK: 12, LARGE: 10} for problem in problems}, stock=[STOCK]))
    assert covered(selection, mm(1 << 20), mm(1 << 16), mm(1 << 20, 256)) == [True, False, False]


@pytest.mark.parametrize(("library_us", "is_covered"), [(None, False), (20, False), (5, True)])
def test_a_shape_that_its_set_would_slow_down_keeps_inductors_list(make_run, library_us, is_covered):
    times = {mm(496): {STOCK: 10, LARGE: 12}, mm(512): {STOCK: 20, LARGE: 10}}
    run = make_run(times, stock=[STOCK])
    run.shapes[0].library = Timing(library_us)
    selection = selected(run, budget=1)
    assert covered(selection, mm(496), mm(512)) == [is_covered, True]
    assert list(selection.left_alone) == [mm(496)] * (not is_covered)


def test_a_shape_on_which_a_stock_config_of_its_set_would_win_unfused_keeps_inductors_list(make_run):
    run = make_run({mm(512): {SMALL: 10, LARGE: 10.2}, mm(4096): {SMALL: 20, LARGE: 10}}, stock=[SMALL, LARGE])
    for shape in run.shapes:
        shape.unfusable = {LARGE}
        shape.times[LARGE] = Timing(shape.times[LARGE].time_us, fused_spills=88)
    assert covered(selected(run, budget=1), mm(512), mm(4096)) == [False, True]


def test_a_shape_whose_stock_was_lost_to_the_machine_gets_no_set_and_no_gain(make_run):
    run = make_run({mm(m): {STOCK: 12, SMALL: 30, LARGE: 10} for m in (496, 512)}, stock=[STOCK, SMALL])
    run.shapes[0].times[STOCK] = Timing(error=f"{PASSING_FAILURE}No space left on device")
    selection = selected(run)
    assert covered(selection, mm(496), mm(512)) == [False, True]
    comparison = compare(run, selection)
    assert comparison.gain("max-autotune") == comparison.geomean_speedup == pytest.approx(1.2)
