"""A config displaces stock, or what the tree holds, only by more than the noise."""

import pytest

from autotune_configs.sets import ConfigTree
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.results import Timing
from tuner.selection import merge, select

STOCK = [GemmConfig(64, 64, 32, 3, 4), GemmConfig(128, 64, 32, 3, 4)]
TWINS = [GemmConfig(64, 64, 32, 3, 4, group_m) for group_m in (1, 2, 4, 16)]
SHAPES = [GemmProblem("mm", "fp16", 256 * m, 512 * n, 1024) for m in range(1, 9) for n in range(1, 6)]


def recording(twin_us):
    return {shape: dict.fromkeys(STOCK, 100) | dict.fromkeys(TWINS, twin_us) for shape in SHAPES}


def tuned(tree, run):
    return merge(tree, run, select(run, tree, 4))


def chosen(tree):
    return {config for file in tree for entry in file.sets for config in entry.configs}


@pytest.mark.parametrize("sigma", [0.005, 0.03])
@pytest.mark.parametrize("seed", range(5))
def test_an_equal_config_does_not_displace_stock(make_run, sigma, seed):
    assert chosen(tuned(ConfigTree(), make_run(recording(100), stock=STOCK, sigma=sigma, seed=seed))) <= set(STOCK)


@pytest.mark.parametrize("twin_us", [90, 96.5])
def test_a_gain_beyond_the_noise_displaces_stock(make_run, twin_us):
    assert chosen(tuned(ConfigTree(), make_run(recording(twin_us), stock=STOCK, sigma=0.01))) <= set(TWINS)


def test_a_clear_gain_on_one_shape_is_not_luck(make_run):
    times = recording(100)
    times[SHAPES[0]][TWINS[0]] = 80
    assert chosen(tuned(ConfigTree(), make_run(times, stock=STOCK, sigma=0.01))) - set(STOCK) == {TWINS[0]}


@pytest.mark.parametrize("twin_us", [100, 90])
@pytest.mark.parametrize("sigma", [0.005, 0.03])
def test_measuring_again_gives_no_diff(make_run, twin_us, sigma):
    tree = tuned(ConfigTree(), make_run(recording(twin_us), stock=STOCK, sigma=sigma))
    for seed in range(1, 6):
        assert tuned(tree, make_run(recording(twin_us), stock=STOCK, sigma=sigma, seed=seed)) is tree


def test_a_real_change_does_give_a_diff(make_run):
    tree = tuned(ConfigTree(), make_run(recording(90), stock=STOCK, sigma=0.01))
    assert chosen(tuned(tree, make_run(recording(110), stock=STOCK, sigma=0.01, seed=1))) <= set(STOCK)


@pytest.mark.parametrize(
    ("first_us", "then_us", "changes"),
    [(104.5, 105.5, False), (106, 104.5, False), (104.5, 112, True), (106, 99, True)],
)
def test_a_shape_near_the_limit_of_harm_stays_on_its_side(make_run, first_us, then_us, changes):
    def run_with(twin_us):
        times = recording(80)
        times[SHAPES[0]] = dict.fromkeys(STOCK, 100) | dict.fromkeys(TWINS, twin_us)
        run = make_run(times, stock=STOCK)
        run.shapes[0].fresh = {config: Timing(time_us, 1.0) for config, time_us in times[SHAPES[0]].items()}
        return run

    first, second = run_with(first_us), run_with(then_us)
    tree = merge(ConfigTree(), first, select(first, ConfigTree(), 1))
    assert (merge(tree, second, select(second, tree, 1)) is not tree) == changes
