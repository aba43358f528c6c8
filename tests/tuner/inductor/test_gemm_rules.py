"""What we say of Inductor's GEMM autotuning, against Inductor itself."""

import itertools

import pytest
from msgspec.structs import replace

from roofline.gpus import find_gpu
from tuner.families import OPS, family_of
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor.baseline import Baseline
from tuner.legality import breaches
from tuner.workers.compilers import installed_versions
from tuner.workers.process import Task

pytestmark = pytest.mark.contract

AUTOTUNING = family_of("mm").autotuning
MM = GemmProblem("mm", "fp16", 512, 512, 512, "nt")
INT_MM = replace(MM, op="int_mm", dtype="int8")
STOCK = "tuner.workers.tasks.compiling:stock_configs"
BASELINE = "tuner.workers.tasks.compiling:baseline"
FUSED_SPILLS = "tuner.workers.tasks.fusing:fused_spills"


@pytest.fixture
def ask(worker):
    return lambda function, *args, gpu="gfx942": worker("compiler", gpu).run(Task(function, args))


def test_stock_is_named_with_the_knobs_that_reach_the_compiler(ask):
    """The stock list of int_mm is the one that names all three knobs."""
    config = min(ask(STOCK, INT_MM), key=lambda config: (config.block_k < 64, config.block_m * config.block_n))
    built = ask("tuner.workers.tasks.verifying:built", None, INT_MM, config, False)
    assert built.knobs.items() >= {name: getattr(config, name) for name in AMD_DEFAULTS}.items()


@pytest.mark.parametrize("problem", [MM, INT_MM], ids=lambda problem: problem.op)
def test_the_baseline_has_stock_with_the_knobs_that_torch_drops(ask, problem):
    stock, baseline = ask(STOCK, problem), ask(BASELINE, problem)
    assert baseline == Baseline(forwarded=baseline.forwarded, switched_off=baseline.switched_off)
    assert all(config.persistent for config in baseline.switched_off)
    assert set(baseline.forwarded).isdisjoint(stock)
    assert not breaches(OPS[problem.op], list(baseline.forwarded), problem, find_gpu("gfx942"))
    without_knobs = [{replace(config, **AMD_DEFAULTS) for config in found} for found in (baseline.forwarded, stock)]
    assert without_knobs[0] <= without_knobs[1]
    version = installed_versions()["torch"]
    if version.startswith("2.12."):
        assert not baseline.forwarded
    elif not version.startswith("2.11."):
        assert any(config.matrix_instr_nonkdim == 16 for config in baseline.forwarded)


def test_on_nvidia_the_baseline_is_the_list_and_the_library(ask):
    baseline = ask(BASELINE, MM, gpu="sm_90")
    assert baseline == Baseline(switched_off=baseline.switched_off)
    assert {config.template() for config in baseline.switched_off} == {"persistent"}


def test_small_gpus_are_those_that_inductor_calls_small(ask):
    l4 = find_gpu("L4")
    for sms in (67, 68):
        is_used = ask("tests.install_tasks:uses_templates_on", {"multi_processor_count": sms}, gpu="sm_90")
        assert is_used == (AUTOTUNING.why_unused(replace(l4, reported_cus=sms)) is None)
    for arch, major in (("gfx803", 8), ("gfx90a", 9), ("gfx1030", 10), ("gfx1201", 12)):
        is_used = ask("tests.install_tasks:uses_templates_on", {"multi_processor_count": 32, "major": major})
        assert is_used == (AUTOTUNING.why_unused(replace(l4, arch=arch, reported_cus=32)) is None)


@pytest.mark.parametrize("problem", [MM, replace(MM, op="bmm", batch=2), replace(MM, op="addmm", bias="full")], ids=str)
def test_bypassed_shapes_are_those_that_inductor_decomposes(ask, problem):
    """We follow torch 2.14. Earlier versions keep some products whose k is 1."""
    depths = (1, 32) if installed_versions()["torch"].startswith("2.14.") else (32,)
    for m, n, k in itertools.product((1, 32), (1, 32), depths):
        shape = replace(problem, m=m, n=n, k=k)
        assert ask("tests.install_tasks:is_decomposed", shape) == bool(
            AUTOTUNING.why_bypassed(shape, find_gpu("MI300X"))
        ), shape


@pytest.mark.parametrize(("gpu", "k"), [("sm_90", 1008), ("sm_90", 1024), ("gfx942", 1024)])
def test_a_very_deep_product_gets_only_splits_on_nvidia(ask, gpu, k):
    deep = GemmProblem("mm", "fp16", 16, 16, k, "nt")
    offered = ask("tuner.workers.tasks.verifying:offered", None, deep, gpu=gpu)
    assert any(not config.k_split for config in offered) == (AUTOTUNING.why_bypassed(deep, find_gpu(gpu)) is None)
    assert any(config.k_split for config in offered) == (gpu == "sm_90")
    assert ask(FUSED_SPILLS, deep, GemmConfig(16, 16, 32, 2, 1), gpu=gpu) == 0


def test_the_limit_on_fused_spills_is_inductors(ask):
    is_benchmarked, choices, most_spills = ask("tests.install_tasks:most_spills_in_a_fusion")
    assert (is_benchmarked, choices) == (True, 1)
    assert AUTOTUNING.fuses(most_spills)
    assert not AUTOTUNING.fuses(most_spills + 1)


def test_an_epilogue_makes_a_config_spill_that_does_not_alone(ask):
    roomy, tight = GemmConfig(32, 32, 32, 2, 4), GemmConfig(128, 128, 32, 2, 4, waves_per_eu=4)
    assert ask(FUSED_SPILLS, MM, roomy) == 0
    assert not AUTOTUNING.fuses(ask(FUSED_SPILLS, MM, tight))


def test_fused_spills_are_unknown_where_there_is_no_such_kernel(ask):
    assert ask(FUSED_SPILLS, MM, GemmConfig(32, 32, 256, 4, 4)) is None  # too much shared memory
    assert (
        ask(
            FUSED_SPILLS,
            replace(MM, op="scaled_mm", dtype="fp8", k=16, scaling="rowwise"),
            GemmConfig(32, 32, 32, 2, 4),
        )
        is None
    )


def test_origami_enters_a_runs_identity_only_when_it_is_on(ask):
    if not installed_versions()["torch"].startswith("2.14."):
        pytest.skip("the stand-in for Origami follows torch 2.14")
    is_allowed, off, on = ask("tests.install_tasks:software_without_and_with_origami")
    assert not is_allowed  # in a worker without a GPU, whose answers are cached on disk
    assert on == off | {"origami": "top 6"}
    assert "origami" not in off
