import csv
from dataclasses import replace

import numpy as np
import pytest

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tests.recordings import CONFIGS, KNOBS, SIZES
from tests.tuner.families.physics_pins import CASES
from tools.fit_physics.__main__ import main
from tools.fit_physics.cases import load_cases, splits
from tools.fit_physics.outcome import carry_out
from tools.fit_physics.plans import LOOPS, PLANS, Plan, Source
from tools.fit_physics.solver import fit
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem

STARTS = {"launch_us": 4, "load_latency_cycles": 600, "loop_issues": 20, "l2_bytes_per_cycle": 64}
MADE_UP = Plan("made_up", "mm", "sm_80", (Source("times.csv", "A100"),), STARTS, is_shipped=True)
TRUE_VALUES = {"launch_us": 9.0, "load_latency_cycles": 900, "loop_issues": 80, "l2_bytes_per_cycle": 25}


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["op", "dtype", "m", "n", "k", *KNOBS, "time_us"], *rows])


def write_times(folder, physics, sizes=SIZES[::2], configs=CONFIGS):
    """Times that `physics` explains exactly."""
    rows, array = [], ConfigArray.of(GemmConfig, configs)
    for size in sizes:
        times_us = gemm.estimate(array, GemmProblem("mm", "fp16", *size), find_gpu("A100"), physics=physics).time_us
        for config, time_us in zip(configs, times_us, strict=True):
            rows.append(["mm", "fp16", *size, *(getattr(config, knob) for knob in KNOBS), time_us])
    write_rows(folder / "times.csv", rows)


def test_it_recovers_known_constants(tmp_path):
    """The ranking terms and the pull towards the start leave a small bias."""
    write_times(tmp_path, MADE_UP.physics_with(TRUE_VALUES))
    assert fit(MADE_UP, load_cases(MADE_UP, tmp_path)) == pytest.approx(TRUE_VALUES, rel=0.06)


def test_it_recovers_the_power_limit_from_a_librarys_times(tmp_path):
    plan = Plan("made_up", "mm", "gfx942", (Source("times.csv", "MI300X", library=True),), {"throttle": 1}, False)
    physics, gpu, rows = plan.physics_with({"throttle": 3}), find_gpu("MI300X"), []
    for side in (512, 12288, 16384):
        problem = GemmProblem("mm", "fp16", side, side, side)
        space = gemm.space(problem, gpu)
        legal = ~np.any([breach.broken for breach in gemm.hard_limits(space, problem, gpu)], axis=0)
        best_us = gemm.estimate(space, problem, gpu, physics=physics).time_us[legal].min()
        rows.append(["mm", "fp16", side, side, side, *[""] * len(KNOBS), best_us])
    write_rows(tmp_path / "times.csv", rows)
    cases = load_cases(plan, tmp_path)
    assert [case.shape.problem.m for case in cases] == [12288, 16384]
    assert fit(plan, cases) == pytest.approx({"throttle": 3}, rel=0.01)


def test_held_out_shapes_have_no_say_in_the_result(tmp_path):
    plan = replace(MADE_UP, starts={"launch_us": 4})
    write_times(tmp_path, None, [(64 * rows, 256, 256) for rows in range(1, 201)], CONFIGS[:2])
    (split,) = splits(load_cases(plan, tmp_path))
    spoilt = [replace(case, shape=replace(case.shape, times_us=5 * case.times_us)) for case in split.test]
    outcome = carry_out(plan, split.train + spoilt)
    assert outcome.reproduces_shipped
    assert outcome.scores(plan.sources[0]).median_error == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_trials_side_by_side_give_the_times_of_trials_in_turn(plan):
    """The fit passes a column of values for each constant, so no formula may need a single number."""
    gpu = find_gpu(plan.sources[0].gpu)
    trials = [plan.starts, plan.values_in(plan.model.PHYSICS[-1])]
    columns = {name: np.array([[trial[name]] for trial in trials], float) for name in plan.starts}
    for problem, configs in CASES[plan.model](gpu):
        array = ConfigArray.of(type(configs[0]), configs)
        together, *in_turn = (
            plan.model.estimate(array, problem, gpu, physics=plan.physics_with(values)).time_us
            for values in (columns, *trials)
        )
        assert together == pytest.approx(np.array(in_turn), rel=1e-9)


@pytest.mark.parametrize(("launch_us", "status"), [(None, 0), (9.0, 1)])
def test_check_fails_when_the_times_call_for_other_constants(tmp_path, monkeypatch, capsys, launch_us, status):
    plan = replace(MADE_UP, starts={"launch_us": 4})
    monkeypatch.setitem(PLANS, plan.name, plan)
    write_times(tmp_path, plan.physics_with({"launch_us": launch_us} if launch_us else {}), SIZES[:4])
    assert main(["--recordings", str(tmp_path), "--only", plan.name, "--check"]) == status
    out, err = capsys.readouterr()
    assert "| launch_us | 4 |" in out and "Taken as given: base_registers 22," in out and "| Fitted | 100.0% |" in out
    assert ("does not give the shipped constants" in err) == bool(status)


def test_a_fit_on_public_recordings_asks_for_their_folder(capsys):
    assert main(["--only", "sm_90"]) == 2
    assert "needs h100_inductor_mm.csv.gz; name its folder with --recordings" in capsys.readouterr().err


def test_the_loop_models_fit_improves_on_its_start_for_h200_kernels_that_it_has_not_seen():
    split = splits(load_cases(LOOPS, None))[0]

    def median_miss(values):
        physics = LOOPS.physics_with(values)
        return np.median(
            np.concatenate([abs(np.log(case.estimates_us(physics) / case.times_us)) for case in split.test])
        )

    assert median_miss(fit(LOOPS, split.train)) < 0.7 * median_miss(LOOPS.starts)
