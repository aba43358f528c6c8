"""Inductor's own convolution kernels: their numbers, and what a table's sets and pins do to their choices."""

import itertools
from importlib.metadata import version

import pytest
from msgspec.structs import replace

from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import find_gpu
from tests.torch_versions import torch_is_before
from tests.tuner.families.conv.conv_cases import DEPTHWISE, FORWARD, INPUT_GRADIENT, VOLUME, WEIGHT_GRADIENT, conv
from tests.workload_files import save
from tuner.families import SCHEMAS, family_of
from tuner.families.conv.types import DepthwiseConfig
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmProblem
from tuner.table import render_table, stock_configs
from tuner.workers.answers import Installation
from tuner.workers.process import Task
from tuner.workloads import load_workload

pytestmark = pytest.mark.contract
needs_every_template = pytest.mark.skipif(torch_is_before("2.13"), reason="it has only the forward templates")

OURS = TileConfig(16, 16, 16, 3, 1, waves_per_eu=3, matrix_instr_nonkdim=16)
LAYER = conv("convolution", (2, 16, 6, 6), (16, 16, 3, 3), padding=1)  # that of `conv_tasks.lowered`
GRADIENTS = [replace(LAYER, op=op) for op in ("convolution_bwd_input", "convolution_bwd_weight")]
MAX_AUTOTUNE = {"max_autotune_gemm": True}
OFFERED = "tuner.workers.tasks.verifying:offered"


@pytest.fixture
def ask(worker):
    def call(function, *args, kind="compiler", gpu="gfx942"):
        name = function if ":" in function else f"tests.tuner.families.conv.conv_tasks:{function}"
        return worker(kind, gpu).run(Task(name, args))

    return call


@pytest.fixture
def table(tmp_path):
    """`pins` maps a problem to its config, or to None for the library."""
    numbers = itertools.count()

    def make(configs=None, op="convolution", evidence="measured", pins=None, **choices):
        sets = () if configs is None else (ConfigSet("set", evidence, "test", tuple(configs)),)
        tree = ConfigTree((ConfigFile("gfx942", op, sets),))
        for problem, config in (pins or {}).items():
            key, triton = family_of(problem.op).shapes.pin_key(problem), major_minor(version("triton"))
            pin = Pin(key, key, "MI300X", triton, "test", 1.0, config=config, choices=choices)
            tree = with_pins(tree, "gfx942", problem.op, [pin])
        path = tmp_path / f"table{next(numbers)}.py"
        path.write_text(render_table(tree))
        return Installation(str(path))

    return make


@pytest.mark.parametrize("problem", [FORWARD, VOLUME, INPUT_GRADIENT, WEIGHT_GRADIENT, DEPTHWISE], ids=str)
def test_each_template_gives_eagers_numbers_or_says_that_this_torch_lacks_it(ask, problem):
    config = DepthwiseConfig(2, 16, 4, 1, 1) if problem is DEPTHWISE else OURS
    if torch_is_before("2.13") and problem.op != "convolution":
        assert "and calls the library" in ask("errors", problem, [config], kind="interpreter")[0]
        return
    assert ask("errors", problem, [config, None], kind="interpreter") == ["", ""]
    assert ask("error_with_a_spoilt_reference", problem, config, kind="interpreter").startswith("wrong numbers")


@pytest.mark.skipif(major_minor(version("torch")) != "2.14", reason="the stock files are those of torch 2.14")
@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
def test_the_lists_known_without_torch_are_inductors(ask, arch):
    tree = load_tree(SHIPPED_TREE, SCHEMAS)
    wide = conv("convolution", (8, 256, 14, 14), (512, 256, 1, 1))
    for problem in (FORWARD, wide, replace(wide, op="convolution_bwd_weight"), DEPTHWISE):
        inductors = ask("tuner.workers.tasks.compiling:stock_configs", problem, gpu=arch)
        assert stock_configs(tree, find_gpu(arch), problem) == inductors


def test_what_is_timed_is_what_the_table_makes_inductor_emit_with_amds_knobs(ask, table):
    timed, emitted = ask("timed_and_emitted", table([OURS]), FORWARD, OURS)
    assert timed == emitted
    built = ask("tuner.workers.tasks.verifying:built", table([OURS]), FORWARD, OURS, True)
    assert built.knobs.items() >= {("waves_per_eu", 3), ("matrix_instr_nonkdim", 16), ("num_stages", 3)}


def test_a_measured_set_replaces_the_list_and_a_predicted_one_is_added_to_it(ask, table):
    stock = set(ask(OFFERED, None, FORWARD))
    assert ask(OFFERED, table([OURS]), FORWARD) == [OURS]
    assert set(ask(OFFERED, table([OURS], evidence="predicted"), FORWARD)) == {OURS, *stock} != stock
    assert ask(OFFERED, table([OURS]), FORWARD, "plain") == []
    assert ask(OFFERED, table(pins={FORWARD: OURS}), FORWARD, "plain") == [OURS]


def test_a_library_set_leaves_no_template_unless_the_user_left_the_library_out(ask, table):
    library = table([]).table
    assert ask("lowered", library, "forward", MAX_AUTOTUNE)[0] == [["convolution"]]
    (choices,) = ask("lowered", library, "forward", MAX_AUTOTUNE | {"max_autotune_conv_backends": "TRITON"})[0]
    assert set(choices) == {"triton_convolution2d"}


def test_a_library_set_serves_a_gemm_too(ask, table):
    problem = GemmProblem("mm", "fp16", 16, 16, 32)
    assert ask(OFFERED, table([], op="mm"), problem) == [] != ask(OFFERED, None, problem)


@pytest.mark.parametrize("settings", [{}, MAX_AUTOTUNE], ids=["plain", "max-autotune"])
def test_a_pin_is_the_only_choice_in_both_modes(ask, table, settings):
    for config, expected in ((OURS, "triton_convolution2d"), (None, "convolution")):
        choices, _, found, hits = ask("lowered", table([OURS], pins={LAYER: config}).table, "forward", settings)
        assert (choices, found, len(hits)) == ([[expected]], [LAYER], 1)


def test_a_pin_may_forbid_fusion_and_one_that_would_give_wrong_numbers_is_not_used(ask, table):
    for fuse, kernels in ((1, 1), (0, 2)):
        code = ask("lowered", table(pins={LAYER: OURS}, fuse=fuse).table, "forward", {})[1]
        assert code.count("async_compile.triton(") == kernels
    choices, _, _, hits = ask("lowered", table(pins={LAYER: TileConfig(128, 16, 16, 2, 8)}).table, "forward", {})
    assert (choices, hits) == ([["convolution"]], [])


@needs_every_template
def test_each_gradient_has_its_own_pin_and_is_read_from_the_code_either_way(ask, table, tmp_path):
    for pins, expected in [
        ({}, []),
        ({GRADIENTS[1]: OURS}, [["triton_convolution2d_bwd_weight"], ["call_aten_dx"]]),
        ({GRADIENTS[0]: OURS, GRADIENTS[1]: None}, [["call_aten_dw"], ["triton_convolution2d_bwd_input"]]),
    ]:
        choices, code, found, hits = ask("lowered", table(pins=pins).table, "backward", {})
        assert (choices, sorted(found), len(hits)) == (expected, GRADIENTS, len(pins))
        assert sorted(load_workload([save(tmp_path, code)], "fp16")) == GRADIENTS


@pytest.mark.skipif(torch_is_before("2.14"), reason="it has no template for a transposed convolution")
def test_a_transposed_convolution_is_an_input_gradient_which_nvidia_leaves_to_the_library(ask, table):
    undone = conv("convolution_bwd_input", (2, 16, 12, 12), (16, 16, 3, 3), 2, 1)
    assert ask("lowered", table().table, "transposed", {})[2] == [undone]
    choices, _, found, _ = ask("lowered", table(pins={undone: OURS}).table, "transposed", {})
    assert (choices, found) == ([["triton_convolution2d_bwd_input"]], [undone])
    assert "only on ROCm" in ask("lowered", table().table, "transposed", {}, gpu="sm_90")[2][0]
