"""A captured kernel is listed, rendered, run and checked from its own source."""

import pytest

from roofline.config_array import ConfigArray
from roofline.estimator import unbroken
from roofline.gpus import find_gpu
from tests.torch_versions import needs_torch
from tuner.families import clamped
from tuner.families.loops import FAMILY, model
from tuner.families.loops.types import LoopConfig, LoopProblem
from tuner.workers.process import Task

pytestmark = pytest.mark.contract

COMPILING = "tuner.workers.tasks.compiling"
GPU = find_gpu("gfx942")


@pytest.fixture
def run(worker):
    def run_task(function, *args, kind="interpreter"):
        name = function if ":" in function else f"tests.tuner.families.loops.captured_tasks:{function}"
        return worker(kind, "gfx942").run(Task(name, args))

    return run_task


@pytest.fixture
def problems(run, tmp_path):
    def of(name, kind="interpreter"):
        rows = run("rows_of", name, tmp_path, kind=kind)
        if rows is None:
            pytest.skip("this torch does not generate such a kernel")
        return [row.problem or row.skipped for row in rows]

    return of


def are_legal(configs, problem):
    return all(unbroken(model.hard_limits(ConfigArray.of(LoopConfig, configs), problem, GPU), len(configs)))


def test_one_source_gives_the_lists_of_both_modes(run, tmp_path):
    program = "softmax:4x2048:fp16"
    [row] = run("rows_of_built_in", program, tmp_path)
    [generated] = run("tuner.workers.tasks.capture:capture", program).calls()
    assert row.problem.traits() == generated.traits()
    assert run(f"{COMPILING}:stock_configs", row.problem) == run(f"{COMPILING}:stock_configs", generated)
    assert run("plain_configs", row.problem) == run("plain_configs", generated)
    assert len(run("plain_configs", row.problem)) < len(run(f"{COMPILING}:stock_configs", row.problem))


def test_a_kernel_of_a_capture_that_was_not_named_is_not_run(run):
    problem = LoopProblem("pointwise", "fp32", f"triton_poi@{'e' * 16}", 64)
    assert "runs only when it is named" in run("errors", problem, [LoopConfig(64, num_warps=1)])[0]


@pytest.mark.parametrize("name", ["gather", "scatter"])
def test_indices_spread_over_what_the_kernel_checks_them_against(run, problems, name):
    problem = problems(name)[-1]
    indices = run("integers_of", problem)
    assert 0 <= min(indices) < 25 < max(indices) < 50
    assert run("errors", problem, [LoopConfig(32, num_warps=1), LoopConfig(128, num_warps=2)]) == ["", ""]
    assert "wrong numbers" in run("error_of_a_config_that_writes_nothing", problem, LoopConfig(32, num_warps=1))


def test_inputs_are_drawn_again_until_the_outputs_are_numbers(run, problems):
    [problem] = problems("log")
    assert (problem.x, problem.r, run("is_finite", problem)) == (1, 40, True)


def test_a_kernel_that_gives_only_nan_passes_no_config(run, problems):
    [problem] = problems("nan")
    assert "cannot be checked" in run("errors", problem, [LoopConfig(64, num_warps=1)])[0]


@needs_torch("2.13", "an older torch reads no offsets in this kernel")
def test_a_kernel_that_made_up_pooling_offsets_would_crash_is_skipped(problems):
    assert "pooling window" in problems("pooling")[-1]


def test_a_deterministic_kernel_is_skipped(problems):
    assert "deterministic" in problems("deterministic")[0]


@pytest.mark.parametrize(
    ("name", "field", "config"),
    [
        ("mix_order", "rsplit", LoopConfig(8, num_warps=2, loop_stages=3)),
        ("tiled", "r1", LoopConfig(2, rblock=16, num_warps=2, r1block=32)),
        pytest.param("tiled", "y", LoopConfig(2, 8, num_warps=2), marks=needs_torch("2.12", "2.11 does not tile it")),
        ("split_scan", "least_rblock", LoopConfig(1, rblock=4096, num_warps=2)),
        ("foreach", "fixed_xblock", LoopConfig(1, num_warps=16)),
    ],
)
def test_a_kernel_that_takes_no_set_is_tuned_and_pinned_with_its_own_knobs(run, problems, name, field, config):
    problem = next(problem for problem in problems(name) if getattr(problem, field) > 1)
    stock = run(f"{COMPILING}:stock_configs", problem)
    assert not FAMILY.shapes.takes_sets(problem)
    assert config in list(model.space(problem, GPU))
    assert config not in stock
    assert are_legal([config, *stock], problem)
    assert clamped(config, problem, GPU.arch) == config
    assert run("errors", problem, [config]) == [""]
    assert [config] in run("configs_when_pinned", name, problem, config)


def test_a_mix_order_kernel_compiles_with_other_stages_and_descends(run, problems):
    [problem] = problems("mix_order", kind="compiler")
    constants = run("compiled_constants", problem, LoopConfig(2, num_warps=2, loop_stages=3), kind="compiler")
    assert constants.items() >= {"XBLOCK": 2, "NUM_STAGES": 3, "RSPLIT_SIZE": problem.rsplit}.items()
    end = run("descended_to_more_rows_and_two_stages", problem, LoopConfig(4, num_warps=2), kind="compiler")
    assert (end.xblock, end.loop_stages) == (problem.rsplit, 2)


def test_the_mended_interpreter_gives_eagers_numbers(run):
    actual, expected = run("interpreted_and_eager", "gaps")
    assert actual == pytest.approx(expected, rel=0.01)
