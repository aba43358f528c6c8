from types import SimpleNamespace

import numpy as np

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.families import estimator_for
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.results import Funnel, ShapeResult
from tuner.run.finalists import choose_finalists
from tuner.run.search_driver import Searched

# On sm_90, 128 accumulators for each thread leave no room for an epilogue, and 64 do.
TIGHT = [GemmConfig(128, 256, 64, 3, 8), GemmConfig(256, 128, 64, 3, 8), GemmConfig(128, 128, 32, 3, 4)]
ROOMY = [GemmConfig(128, 128, 64, 3, 8), GemmConfig(64, 128, 64, 3, 4), GemmConfig(128, 64, 64, 3, 4)]


def finalists(fastest_first, stock=()):
    shape = ShapeResult(GemmProblem("mm", "bf16", 4096, 4096, 4096), 1, Funnel(0, 0, 0), stock=list(stock))
    study = SimpleNamespace(best_guess_us=lambda configs: np.array([100.0 + fastest_first.index(c) for c in configs]))
    searched = Searched(shape, study, ConfigArray.of(GemmConfig, fastest_first))
    return choose_finalists([searched], estimator_for("mm", find_gpu("sm_90")), lambda _: [])[0]


def test_finalists_are_likely_to_fuse_but_for_the_fastest_two():
    assert finalists(TIGHT + ROOMY) == [*ROOMY[:2], TIGHT[0], ROOMY[2], TIGHT[1]]


def test_a_doubtful_config_that_is_no_faster_is_not_worth_a_compile():
    assert finalists([ROOMY[0], *TIGHT, *ROOMY[1:]]) == ROOMY


def test_one_of_inductors_own_may_enter_a_set_whatever_it_spills():
    assert finalists(TIGHT + ROOMY, stock=TIGHT[:1]) == [TIGHT[0], *ROOMY]


def test_where_none_is_likely_to_fuse_the_fastest_are_kept():
    assert finalists(TIGHT) == TIGHT
