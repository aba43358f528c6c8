"""A gain is what Inductor's pick gains with the table, and luck is no part of it."""

import pytest
from msgspec.structs import replace

from autotune_configs.sets import ConfigTree
from roofline.model import Binary
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.inductor.baseline import Baseline
from tuner.results import Timing
from tuner.selection import compare, merge, select, winners_of

STOCK = [GemmConfig(64, 64, 32, stages, 4) for stages in (2, 3, 4)]
NEW = [GemmConfig(64, 64, 64, stages, 4, group_m) for stages in (2, 3, 4, 5) for group_m in (1, 2, 4, 8, 16)]
SHAPES = [GemmProblem("mm", "fp16", 256 * m, 512 * n, 1024) for m in range(1, 7) for n in range(1, 6)]
LISTED, DEFAULT, RIVAL, OURS, OTHER = (LoopConfig(1, rblock=side, num_warps=4) for side in (64, 128, 256, 512, 1024))


def compared(run, budget=4):
    return compare(run, select(run, ConfigTree(), budget))


def equal_configs(make_run, new_us, seed):
    times = {shape: dict.fromkeys(STOCK, 100) | dict.fromkeys(NEW, new_us) for shape in SHAPES}
    run = make_run(times, stock=STOCK, sigma=0.03, seed=seed)
    for shape in run.shapes:  # the spread between quartiles, as the GPU timer gives it
        shape.times = {config: Timing(timing.time_us, 0.04 * timing.time_us) for config, timing in shape.times.items()}
    return run


def reductions(make_run, *times, baseline=None, **options):
    """Kernels with the same size hints."""
    problems = [LoopProblem("reduction", "", f"sum{i}", 4096 - i, r=4096, hint="inner") for i in range(len(times))]
    run = make_run(dict(zip(problems, times, strict=True)), stock=[LISTED], **options)
    for shape in run.shapes:
        shape.baseline = baseline or Baseline(plain=(DEFAULT,))
    return run


def plain_configs(sets):
    return [config for entry in sets if entry.mode == "plain" for config in entry.configs]


@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_is_no_gain(make_run, seed):
    assert compared(equal_configs(make_run, 100, seed)).gain("max-autotune") == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("seed", range(3))
def test_a_true_gain_is_not_inflated_by_the_luckiest_of_many(make_run, seed):
    assert compared(equal_configs(make_run, 80, seed)).gain("max-autotune") == pytest.approx(1.25, abs=0.02)


def test_the_library_is_a_choice_on_both_sides(make_run):
    run = make_run({shape: {STOCK[0]: 20, NEW[0]: 10} for shape in SHAPES[:3]}, stock=STOCK)
    for shape, library_us in zip(run.shapes, (5, 15, 40), strict=True):
        shape.library = Timing(library_us)
    comparison = compared(run)
    assert [shape.gains["max-autotune"].speedup for shape in comparison.shapes] == [1, 1.5, 2]
    assert (comparison.winners_changed("max-autotune"), comparison.geomean_speedup) == (2, pytest.approx(2))


def test_fresh_times_score_the_winners_that_the_final_round_chose(make_run):
    run = make_run({SHAPES[0]: {STOCK[0]: 20, STOCK[1]: 21, NEW[0]: 10}}, stock=STOCK)
    selection = select(run, ConfigTree(), 4)
    assert winners_of(run, selection, run.shapes[0]) == [STOCK[0], NEW[0]]
    run.shapes[0].fresh = {STOCK[0]: Timing(22), NEW[0]: Timing(20)}
    assert compare(run, selection).gain("max-autotune") == pytest.approx(1.1)


def test_a_product_that_inductor_makes_a_reduction_is_not_counted(make_run):
    one_row, tile = GemmProblem("mm", "fp16", 1, 512, 1024), GemmConfig(16, 64, 32, 2, 4)
    run = make_run({one_row: {tile: 10, STOCK[0]: 50}, SHAPES[0]: {STOCK[0]: 10}}, stock=STOCK)
    assert [shape.problem for shape in compared(run).compared("max-autotune")] == [SHAPES[0]]


def test_a_set_that_is_only_added_costs_compile_time_and_cannot_lose(make_run):
    run = make_run({SHAPES[0]: {STOCK[0]: 20, NEW[0]: 10}}, stock=STOCK, evidence="predicted")
    comparison = compared(run)
    assert comparison.candidates("max-autotune").with_table == 4
    assert comparison.compile_change_s("max-autotune") == pytest.approx(comparison.compile_s)


def test_the_share_of_amds_knobs_is_that_of_stock_with_them(make_run):
    with_knobs = GemmConfig(64, 64, 32, 2, 4, matrix_instr_nonkdim=16)
    comparison = compared(make_run({SHAPES[0]: {STOCK[0]: 30, with_knobs: 20, NEW[0]: 15}}, stock=STOCK, gpu="MI300X"))
    assert (comparison.gain("max-autotune"), comparison.gain("knobs")) == pytest.approx((2, 1.5))


def test_a_gap_in_max_autotunes_list_is_no_gain(make_run):
    comparison = compared(reductions(make_run, {LISTED: 23, DEFAULT: 15, OURS: 15}))
    assert (comparison.gain("plain"), comparison.gain("max-autotune")) == (1, 1)
    assert comparison.gain("triton") == pytest.approx(23 / 15)


def test_each_mode_is_measured_against_all_that_it_runs(make_run):
    baseline = Baseline(plain=(DEFAULT, RIVAL), descended=OTHER)
    comparison = compared(
        reductions(make_run, {LISTED: 30, DEFAULT: 40, RIVAL: 20, OTHER: 12, OURS: 10}, baseline=baseline)
    )
    assert (comparison.gain("plain"), comparison.gain("max-autotune")) == pytest.approx((2, 1.2))
    assert (comparison.candidates("plain").without_table, comparison.candidates("plain").with_table) == (2, 1)


@pytest.mark.parametrize(("plain", "speedup"), [((DEFAULT, RIVAL), 2), ((DEFAULT,), 1.5)])
def test_a_default_that_spills_is_skipped_only_if_there_is_another(make_run, plain, speedup):
    run = reductions(make_run, {LISTED: 30, DEFAULT: 15, RIVAL: 20, OURS: 10}, baseline=Baseline(plain=plain))
    run.shapes[0].times[DEFAULT] = Timing(15, binary=Binary(0, 255, 17))
    assert compared(run).gain("plain") == pytest.approx(speedup)


@pytest.mark.parametrize(
    ("second_kernel", "expected"),
    [({OURS: 10, OTHER: 18}, [OURS]), ({OURS: 22, OTHER: 18}, [OTHER]), ({OURS: 22, OTHER: 22}, [])],
)
def test_a_default_gives_way_only_to_a_config_that_slows_no_kernel_of_its_sizes(make_run, second_kernel, expected):
    stock = {LISTED: 20, DEFAULT: 20}
    run = reductions(make_run, stock | {OURS: 5, OTHER: 18}, stock | second_kernel)
    assert plain_configs(select(run, ConfigTree(), 4).sets) == expected


def test_a_prediction_replaces_no_default(make_run):
    run = reductions(make_run, {LISTED: 20, DEFAULT: 20, OURS: 5}, evidence="predicted")
    assert plain_configs(select(run, ConfigTree(), 4).sets) == []


def test_one_short_sample_of_the_default_does_not_replace_it(make_run):
    run = reductions(make_run, {LISTED: 20, DEFAULT: 200, OURS: 19})
    run.shapes[0].eligible.remove(DEFAULT)
    assert plain_configs(select(run, ConfigTree(), 4).sets) == []


def test_a_plain_set_stays_while_it_wins_and_goes_when_it_does_not(make_run):
    def tuned(tree, ours_us, other_us):
        run = reductions(make_run, {LISTED: 20, DEFAULT: 20, OURS: ours_us, OTHER: other_us})
        return merge(tree, run, select(run, tree, 4))

    tree = tuned(ConfigTree(), 10, 10.1)
    assert plain_configs(tuned(tree, 10.1, 10).files[0].sets) == [OURS]
    assert plain_configs(tuned(tree, 15, 10).files[0].sets) == [OTHER]
    assert plain_configs(tuned(tree, 25, 25).files[0].sets) == []


def test_a_plain_set_covers_no_kernel_with_other_loads_and_stores(make_run):
    run = reductions(make_run, {LISTED: 20, DEFAULT: 20, OURS: 10})
    tuned = run.shapes[0].problem = replace(run.shapes[0].problem, accesses=2)
    covering = [entry for entry in select(run, ConfigTree(), 4).sets if entry.covers(replace(tuned, accesses=7))]
    assert [entry.mode for entry in covering] == ["max-autotune"]
    assert plain_configs(entry for entry in select(run, ConfigTree(), 4).sets if entry.covers(tuned)) == [OURS]
