"""Inductor's own grouped template: its numbers, its list, and what a table does to it."""

import itertools
from importlib.metadata import version

import pytest
from msgspec.structs import replace

from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import find_gpu
from tests.torch_versions import needs_torch
from tests.workload_files import save
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped.shapes import GroupedShapes
from tuner.families.grouped.shared_memory import grouped_shared_bytes
from tuner.families.grouped.types import GroupedProblem
from tuner.review.inductor_lists import inductors_own
from tuner.table import render_table
from tuner.workers.answers import Installation
from tuner.workers.process import Task
from tuner.workloads import load_workload

pytestmark = pytest.mark.contract
on_rocm = needs_torch("2.14", "ROCm has no grouped template before it")

FORWARD = GroupedProblem("grouped_mm", "bf16", 3, 40, 32, 48)
WEIGHT_GRADIENT = replace(FORWARD, operands="2d2d", layout="tn")
SCALED = replace(FORWARD, dtype="fp8", fast_accum=True)
LARGE = GroupedProblem("grouped_mm", "bf16", 8, 8192, 4096, 2048)
SMALL_TILE = TileConfig(16, 16, 32, 2, 1)
PRUNED_ON_GFX942 = TileConfig(128, 128, 64, 2, 4, waves_per_eu=2, matrix_instr_nonkdim=16)


@pytest.fixture
def ask(worker):
    """Asks the interpreter for an H100, or with `gpu="gfx942"` the compiler for that. Other tests start both too."""

    def call(function, *args, gpu="H100 SXM"):
        kind = "compiler" if gpu == "gfx942" else "interpreter"
        name = function if ":" in function else f"tests.tuner.families.grouped.grouped_tasks:{function}"
        return worker(kind, gpu).run(Task(name, args))

    return call


@pytest.fixture
def table(tmp_path):
    numbers = itertools.count()

    def make(*configs, arch="sm_90", evidence="measured", pinned=None):
        files = [ConfigFile(arch, "grouped_mm", (ConfigSet("set", evidence, "test", configs),))] if configs else []
        origin = (find_gpu(arch).name, major_minor(version("triton")), "test")
        pins = [
            Pin("pin", GroupedShapes().pin_key(problem), *origin, 1.0, config=config)
            for problem, config in (pinned or {}).items()
        ]
        path = tmp_path / f"table{next(numbers)}.py"
        path.write_text(render_table(with_pins(ConfigTree(tuple(files)), arch, "grouped_mm", pins)))
        return Installation(str(path))

    return make


@pytest.mark.parametrize(("operands", "layout"), [("2d3d", "nt"), ("2d2d", "tn"), ("3d2d", "nn"), ("3d3d", "tt")])
def test_each_form_gives_eagers_numbers_with_uneven_and_empty_groups(ask, operands, layout):
    problem = replace(FORWARD, operands=operands, layout=layout, routing="skewed")
    assert ask("distance_from_eager", problem, SMALL_TILE) < 0.01


@pytest.mark.parametrize("operands", ["2d3d", "2d2d", "3d2d", "3d3d"])
def test_each_scaled_form_gives_the_products_of_its_groups(ask, operands):
    problem = replace(SCALED, operands=operands, routing="skewed")
    assert ask("error_of", problem, SMALL_TILE) == ""


@pytest.mark.parametrize("gpu", ["H100 SXM", pytest.param("gfx942", marks=on_rocm)])
def test_the_list_known_without_torch_is_inductors(ask, gpu):
    for problem in (LARGE, FORWARD, WEIGHT_GRADIENT, replace(SCALED, m=90)):
        stock = ask("tuner.workers.tasks.compiling:stock_configs", problem, gpu=gpu)
        assert stock and inductors_own(ConfigTree(), find_gpu(gpu), problem) == stock


@on_rocm
def test_a_set_does_not_pass_through_inductors_pruning(ask, table):
    def offered(installation, mode="max-autotune"):
        return ask("tuner.workers.tasks.verifying:offered", installation, LARGE, mode, gpu="gfx942")

    stock, measured = offered(None), table(PRUNED_ON_GFX942, arch="gfx942")
    assert [config.tile() for config in stock] == [(64, 64, 64)] * 4
    assert offered(measured) == [PRUNED_ON_GFX942]
    assert offered(measured, "plain") == []
    predicted = table(PRUNED_ON_GFX942, stock[1], arch="gfx942", evidence="predicted")
    assert sorted(offered(predicted)) == sorted([PRUNED_ON_GFX942, *stock])


@on_rocm
def test_what_is_timed_is_what_the_table_makes_inductor_compile(ask, table):
    installation = table(PRUNED_ON_GFX942, arch="gfx942")
    timed, emitted = ask("timed_and_emitted", installation, LARGE, PRUNED_ON_GFX942, gpu="gfx942")
    assert timed == emitted
    built = ask("tuner.workers.tasks.verifying:built", installation, LARGE, PRUNED_ON_GFX942, False, gpu="gfx942")
    assert built.knobs.items() >= {("waves_per_eu", 2), ("matrix_instr_nonkdim", 16), ("num_stages", 2)}
    assert built.binary.shared_bytes == grouped_shared_bytes("gfx942", PRUNED_ON_GFX942.knobs(), LARGE.traits())


def test_a_torch_without_the_template_keeps_the_library_and_says_so(ask, table):
    offered, warnings = ask("without_the_template", table(PRUNED_ON_GFX942, arch="gfx942"), LARGE, gpu="gfx942")
    assert offered == []
    assert any("has no Triton template for them on ROCm" in warning for warning in warnings)


@pytest.mark.parametrize(("problem", "max_autotune"), [(SCALED, False), (WEIGHT_GRADIENT, False), (FORWARD, True)])
def test_a_pinned_config_runs_untimed_and_unfused_and_is_read_back(ask, table, tmp_path, problem, max_autotune):
    installation = table(TileConfig(32, 32, 32, 2, 4), pinned={problem: SMALL_TILE})
    code, captured = ask("lowered", installation, problem, max_autotune)
    assert "BLOCK_M : tl.constexpr = 16" in code and "extern_kernels._" not in code
    assert [found for found in captured if found.op == "grouped_mm"] == [problem]
    assert captured[-1].op == "pointwise"  # the doubling
    assert load_workload([save(tmp_path, code)]) == {problem: 1}


@pytest.mark.parametrize("problem", [SCALED, WEIGHT_GRADIENT])
def test_a_pinned_library_is_not_benchmarked_and_is_read_back(ask, table, tmp_path, problem):
    code, captured = ask("lowered", table(SMALL_TILE, pinned={problem: None}), problem, True)
    assert "triton_tem_" not in code
    assert captured[0] == problem
    assert load_workload([save(tmp_path, code)]) == {replace(problem, fast_accum=False): 1}


def test_a_pin_that_cannot_launch_leaves_plain_compile_its_library(ask, table):
    code, _ = ask("lowered", table(pinned={LARGE: TileConfig(256, 256, 256, 4, 8)}), LARGE)
    assert "extern_kernels._grouped_mm" in code


def test_an_eager_trace_counts_the_call_and_not_the_products_inside_it(ask, tmp_path):
    ask("write_eager_trace", WEIGHT_GRADIENT, str(tmp_path / "trace.json"))
    assert load_workload([str(tmp_path / "trace.json")]) == {WEIGHT_GRADIENT: 1}
