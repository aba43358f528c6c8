import itertools
import math
import random

import pytest

from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigTree
from autotune_configs.write import write_file
from roofline.estimator import Estimator
from tuner.families import OPS, SCHEMAS, clamped
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.results import Timing
from tuner.review.lint import lint
from tuner.selection import compare, keep_unjudged_stock, merge, select
from tuner.table import tried_configs

EMPTY = ConfigTree()
SMALL, MEDIUM, LARGE = GemmConfig(32, 32, 32, 3, 4), GemmConfig(64, 64, 32, 3, 4), GemmConfig(128, 128, 32, 3, 8)
SIZES = [128 << step for step in range(8)]


def mm(m, n=1024, k=1024, dtype="fp16", layout="nn"):
    return GemmProblem("mm", dtype, m, n, k, layout)


def small_wins_up_to(limit, sizes=SIZES):
    return {mm(m): {SMALL: 10 if m <= limit else 20, MEDIUM: 14, LARGE: 20 if m <= limit else 10} for m in sizes}


def served(selection, problem):
    return {config for entry in selection.sets if entry.covers(problem) for config in entry.configs}


def rugged(count):
    """Each shape has a favourite tile of its own, so that selection would like many classes."""
    draws = random.Random(1)
    configs = [GemmConfig(m, n, 32, 3, 4) for m, n in itertools.product((16, 32, 64, 128), repeat=2)]
    problems = [mm(*(draws.randrange(8, 1 << draws.randrange(4, 11)) * 16 for _ in "mnk")) for _ in range(count)]
    return {
        p: {c: 10 + abs(math.log(c.block_m * 32 / p.m)) + abs(math.log(c.block_n * 32 / p.n)) for c in configs}
        for p in problems
    }


def test_classes_split_where_the_winner_changes(make_run):
    selection = select(make_run(small_wins_up_to(1024)), EMPTY, 1)
    assert {entry.name: entry.configs for entry in selection.sets} == {
        "16bit-m-upto-1K": (SMALL,),
        "16bit-m-over-1K": (LARGE,),
    }


def test_one_class_is_enough_when_the_budget_holds_every_winner(make_run):
    (entry,) = select(make_run(small_wins_up_to(1024)), EMPTY, 4).sets
    assert entry.configs == (SMALL, LARGE)
    assert (entry.evidence, entry.gpu, entry.triton) == ("measured", "H100 SXM", "3.8")


def test_one_odd_shape_does_not_get_a_class(make_run):
    (entry,) = select(make_run(small_wins_up_to(128)), EMPTY, 1).sets
    assert entry.configs == (LARGE,)


@pytest.mark.parametrize(("heavy", "expected"), [(256, SMALL), (4096, LARGE)])
def test_call_counts_decide(make_run, heavy, expected):
    run = make_run(small_wins_up_to(1024, [256, 4096]), counts={mm(heavy): 100})
    assert served(select(run, EMPTY, 1), mm(heavy)) == {expected}


def test_classes_are_few_capped_disjoint_and_without_gaps(make_run, tmp_path):
    run = make_run(rugged(300), evidence="predicted")
    selection = select(run, EMPTY, 2)
    assert 8 < len(selection.sets) <= 16
    assert all(len(entry.configs) <= 2 for entry in selection.sets)
    draws = random.Random(2)
    for _ in range(300):
        between = mm(*(draws.randrange(200, 8000) for _ in "mnk"), "bf16", "tn")
        assert sum(entry.covers(between) for entry in selection.sets) == 1
    for file in merge(EMPTY, run, selection):
        write_file(tmp_path, file, SCHEMAS)
    assert lint(load_tree(tmp_path, SCHEMAS), "3.8") == []


def test_the_order_of_shapes_does_not_matter(make_run):
    times = rugged(60)
    assert select(make_run(times), EMPTY, 2) == select(make_run(dict(reversed(times.items()))), EMPTY, 2)


def test_the_curve_rises_with_the_budget_and_held_out_shapes_do_worse(make_run):
    selection = select(make_run(rugged(80)), EMPTY, 2)
    speeds = [point.speed for point in selection.curve]
    assert speeds == sorted(speeds)
    assert speeds[0] < speeds[-1] <= 1
    (at_budget,) = (point for point in selection.curve if point.candidates == 2)
    assert selection.held_out_speed == at_budget.held_out_speed < at_budget.speed


def test_too_few_shapes_give_no_held_out_figure(make_run):
    assert select(make_run(small_wins_up_to(256, [128, 1024])), EMPTY, 4).held_out_speed is None


def test_decode_shapes_do_not_decide_for_prefill_or_another_dtype(make_run):
    config = GemmConfig(16, 64, 64, 3, 4)
    selection = select(make_run({mm(m, 4096, 4096): {config: 5} for m in (1, 8, 16)}), EMPTY, 4)
    assert served(selection, mm(12, 3840, 4096, "bf16")) == {config}
    assert not served(selection, mm(2048, 4096, 4096))
    assert not served(selection, mm(16, 4096, 4096, "fp32"))


def test_a_large_tile_gets_credit_for_the_shapes_that_clamp_it(make_run):
    times = {mm(m): {clamped(LARGE, mm(m), "sm_90"): 10, clamped(SMALL, mm(m), "sm_90"): 12} for m in (16, 64, 4096)}
    assert served(select(make_run(times), EMPTY, 1), mm(16)) == {LARGE}


def test_a_shape_on_which_the_chosen_configs_fail_keeps_inductors_list(make_run):
    times = {mm(512): {SMALL: None, LARGE: 10}, mm(1024): {SMALL: 10, LARGE: None}}
    selection = select(make_run(times, counts={mm(1024): 5}), EMPTY, 1)
    assert (served(selection, mm(1024)), served(selection, mm(512))) == ({SMALL}, set())


def test_nothing_is_selected_when_everything_failed(make_run):
    run = make_run({mm(512): {SMALL: None}})
    assert merge(EMPTY, run, select(run, EMPTY, 4)) is EMPTY


def test_a_predicted_gain_too_small_to_believe_earns_no_place(make_run):
    times = {mm(512): {SMALL: 100, LARGE: 100.5}, mm(1024): {SMALL: 150, LARGE: 100}}
    assert served(select(make_run(times), EMPTY, 4), mm(512)) == {SMALL, LARGE}
    assert served(select(make_run(times, evidence="predicted"), EMPTY, 4), mm(512)) == {LARGE}


def test_a_class_holds_nothing_that_only_its_neighbours_want(make_run):
    winners = [GemmConfig(side, 64, 32, 3, 4) for side in (16, 32, 64)]
    times = {mm(m): {c: 10 if c == winners[(m > 256) + (m > 2048)] else 30 for c in winners} for m in (64, *SIZES)}
    selection = select(make_run(times), EMPTY, 2)
    assert sorted(len(entry.configs) for entry in selection.sets) == [1, 2]


def test_only_eligible_configs_are_offered(make_run):
    run = make_run({mm(512): {SMALL: 5, LARGE: 10}})
    run.shapes[0].eligible.remove(SMALL)
    assert served(select(run, EMPTY, 4), mm(512)) == {LARGE}


def test_a_config_that_fits_only_the_tuned_shape_is_not_offered_to_its_class(make_run):
    """An unaligned shape is not pipelined, and so needs less shared memory than its aligned neighbours."""
    hungry = GemmConfig(128, 256, 128, 5, 8)
    assert served(select(make_run({mm(1001, 1001, 1001): {hungry: 5, LARGE: 10}}), EMPTY, 4), mm(1001, 1001, 1001)) == {
        LARGE
    }


@pytest.mark.parametrize(
    ("unfusable", "expected"), [({LARGE}, {MEDIUM}), ({LARGE, MEDIUM}, {MEDIUM}), ({LARGE, MEDIUM, SMALL}, {LARGE})]
)
def test_a_winner_that_takes_no_epilogue_is_left_out_unless_stock_takes_none(make_run, unfusable, expected):
    run = make_run({mm(m): {LARGE: 10, MEDIUM: 12, SMALL: 15} for m in (2048, 4096)}, stock=[MEDIUM, SMALL])
    run.shapes[0].unfusable = unfusable
    assert served(select(run, EMPTY, 4), mm(4096)) == expected


@pytest.mark.parametrize(("stock_winner", "is_offered"), [(LARGE, True), (MEDIUM, False)])
def test_amds_knobs_may_speed_up_a_stock_winner_that_takes_no_epilogue(make_run, stock_winner, is_offered):
    with_knobs = GemmConfig(128, 128, 32, 3, 8, matrix_instr_nonkdim=16)
    times = {with_knobs: 10, LARGE: 15, MEDIUM: 15} | {stock_winner: 12}
    run = make_run({mm(4096): times}, stock=[LARGE, MEDIUM], gpu="MI300X")
    run.shapes[0].unfusable = {with_knobs, LARGE}
    run.shapes[0].times[with_knobs] = Timing(10, fused_spills=200)
    assert (with_knobs in served(select(run, EMPTY, 4), mm(4096))) == is_offered


def test_those_knobs_are_not_offered_to_a_shape_whose_stock_winner_takes_an_epilogue(make_run):
    with_knobs = GemmConfig(128, 128, 32, 3, 8, matrix_instr_nonkdim=16)
    times = {mm(4096): {with_knobs: 10, LARGE: 12, MEDIUM: 15}, mm(2048): {LARGE: 8, MEDIUM: 7}}
    run = make_run(times, stock=[LARGE, MEDIUM], gpu="MI300X")
    run.shapes[0].unfusable, run.shapes[1].unfusable = {with_knobs, LARGE}, {LARGE}
    run.shapes[0].times[with_knobs] = Timing(10, fused_spills=200)
    assert with_knobs not in served(select(run, EMPTY, 4), mm(2048))


def test_a_set_for_scaled_gemms_leaves_room_for_rowwise_scales(make_run):
    problem, wide = (
        GemmProblem("scaled_mm", "fp8", 4096, 4096, 4096, "nt", scaling="tensorwise"),
        GemmConfig(128, 256, 128, 2, 8),
    )
    narrow = GemmConfig(128, 128, 128, 2, 8)
    assert served(select(make_run({problem: {wide: 10, narrow: 12}}, gpu="MI300X"), EMPTY, 4), problem) == {narrow}


@pytest.mark.parametrize(("fused_spills", "is_offered"), [(None, True), (88, False)])
def test_only_a_compile_bars_a_config_with_the_epilogue_of_one_of_stocks(make_run, fused_spills, is_offered):
    deeper = GemmConfig(128, 128, 64, 4, 8)
    run = make_run({mm(4096): {LARGE: 12, MEDIUM: 15}}, stock=[LARGE, MEDIUM])
    run.shapes[0].times[deeper] = Timing(10, fused_spills=fused_spills)
    run.shapes[0].eligible.add(deeper)
    run.shapes[0].unfusable = {deeper, LARGE}
    assert (deeper in served(select(run, EMPTY, 4), mm(4096))) == is_offered


def test_loop_kernels_are_classed_by_what_inductor_knows(make_run):
    rows, columns = LoopConfig(1, rblock=1024, num_warps=8), LoopConfig(64, rblock=8, num_warps=4)
    times = {
        LoopProblem("reduction", "bf16", f"sum{x}", x, r=4096, hint=hint): {rows: row_us, columns: 10}
        for x in (1024, 4096)
        for hint, row_us in (("inner", 5), ("outer", 50))
    }
    run = make_run(times, gpu="MI300X")
    tree = merge(EMPTY, run, select(run, EMPTY, 4))
    unseen = {
        hint: LoopProblem("reduction", "fp32", "", 3000, r=4000, hint=hint) for hint in ("inner", "outer", "default")
    }
    assert {hint: tried_configs(tree, run.gpu, problem) for hint, problem in unseen.items()} == {
        "inner": [rows],
        "outer": [columns],
        "default": [],
    }


def test_the_comparison_with_stock(make_run):
    run = make_run(
        {mm(256): {SMALL: 10, MEDIUM: 40}, mm(512): {SMALL: 10, MEDIUM: 10}}, stock=[MEDIUM], counts={mm(512): 3}
    )
    comparison = compare(run, select(run, EMPTY, 1))
    assert [shape.speedup for shape in comparison.shapes] == pytest.approx([4, 1])
    assert comparison.geomean_speedup == pytest.approx(2)
    assert comparison.weighted_gain("max-autotune") == pytest.approx(70 / 40)


def test_stock_that_a_recording_lacks_is_kept_where_the_model_favours_it(make_run):
    hopeless = GemmConfig(16, 16, 16, 1, 1)
    run = make_run({mm(m, 8192, 8192): {SMALL: 10} for m in (4096, 8192)}, stock=[SMALL, LARGE, hopeless])
    (entry,) = keep_unjudged_stock(run, select(run, EMPTY, 1), Estimator(OPS["mm"].model, run.gpu)).sets
    assert entry.configs == (SMALL, LARGE)
    assert entry.note.startswith(f"Not measured: {LARGE}")
