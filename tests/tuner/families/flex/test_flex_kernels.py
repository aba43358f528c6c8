"""Inductor's own flex attention kernels: their numbers, their masks, and what a table does to their configs."""

import itertools
from importlib.metadata import version

import pytest
from msgspec.structs import replace

from autotune_configs.load import SHIPPED_TREE
from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import find_gpu
from tests.torch_versions import torch_is_before
from tuner.families.flex.defaults import default_config
from tuner.families.flex.types import BackwardConfig, DecodeConfig, FlexProblem, ForwardConfig
from tuner.table import TABLE_NAME, render_table
from tuner.workers.answers import Installation
from tuner.workers.process import Task

pytestmark = pytest.mark.contract

# Before torch 2.14, Inductor refuses a mask whose block is smaller than its default's tiles.
BLOCK = 128 if torch_is_before("2.14") else 32
FORWARD = FlexProblem("flex_attention", "fp16", 1, 2, 1, 100, 100, 16, 16, "sliding_window", 40, "alibi", BLOCK)
BACKWARD = FlexProblem("flex_attention_backward", "fp16", 1, 2, 1, 70, 70, 24, 16, "document", 30, "softcap", BLOCK)
DECODE = FlexProblem("flex_decoding", "bf16", 1, 4, 2, 12, 200, 16, 16, "causal")
OURS = ForwardConfig(32, 16, 2, 2, waves_per_eu=3, matrix_instr_nonkdim=16)


@pytest.fixture
def ask(worker):
    def call(function, *args, kind="interpreter", gpu="gfx942"):
        name = function if ":" in function else f"tests.tuner.families.flex.flex_tasks:{function}"
        return worker(kind, gpu).run(Task(name, args))

    return call


@pytest.fixture
def table(tmp_path):
    numbers = itertools.count()

    def make(*configs, op=FORWARD.op, evidence="measured", mode="max-autotune", pins=()):
        files = [ConfigFile("gfx942", op, (ConfigSet("set", evidence, "test", configs, mode=mode),))] * bool(configs)
        path = tmp_path / f"table{next(numbers)}.py"
        path.write_text(render_table(with_pins(ConfigTree(tuple(files)), "gfx942", op, pins)))
        return Installation(str(path))

    return make


def test_the_output_is_that_of_plain_attention(ask):
    assert ask("errors", FORWARD, [OURS, ForwardConfig(16, 32, 1, 4)]) == ["", ""]


def test_each_of_the_three_gradients_is_checked(ask):
    config = BackwardConfig(16, 32, 32, 32, 1, 4)
    assert ask("errors", BACKWARD, [config]) == [""]
    assert [error[:13] for error in ask("errors_with_one_result_spoilt", BACKWARD, config)] == ["wrong numbers"] * 3


def test_decode_is_right_whatever_its_tiles_and_so_is_sdpa(ask):
    assert ask("errors", DECODE, [DecodeConfig(16, 1, 2), DecodeConfig(128, 1, 2, block_m=16)]) == ["", ""]
    assert ask("errors", replace(BACKWARD, mask="causal", span=0, score="none", v_dim=24), [None]) == [""]


@pytest.mark.parametrize(
    ("mask", "span", "q_len"),
    [("dense", 0, 500), ("causal", 0, 512), ("sliding_window", 100, 512), ("document", 90, 70)],
)
def test_the_blocks_are_those_of_create_block_mask(ask, mask, span, q_len):
    problem = replace(FORWARD, q_len=q_len, kv_len=512, mask=mask, span=span, mask_block=32)
    ours, torchs, from_a_capture = ask("counts_of_blocks", problem)
    assert ours == torchs
    assert sum(map(sum, from_a_capture)) == pytest.approx(sum(map(sum, torchs)), rel=0.1, abs=1)


def test_what_is_timed_is_what_the_table_makes_inductor_emit(ask, table):
    rewritten, emitted = ask("rewritten_and_emitted", table(OURS), FORWARD, OURS, kind="compiler")
    assert rewritten == emitted
    built = ask("tuner.workers.tasks.verifying:built", table(OURS), FORWARD, OURS, False, kind="compiler")
    assert built.knobs.items() >= {("waves_per_eu", 3), ("matrix_instr_nonkdim", 16), ("num_stages", 2)}


def test_a_measured_set_replaces_the_list_and_a_predicted_one_is_added_to_it(ask, table):
    stock = ask("tuner.workers.tasks.compiling:stock_configs", FORWARD)
    assert ask("offered", None, FORWARD, "max-autotune") == stock
    assert ask("offered", table(OURS), FORWARD, "max-autotune") == [OURS]
    added = ask("offered", table(OURS, stock[0], stock[1], evidence="predicted"), FORWARD, "max-autotune")
    assert sorted(added) == sorted([OURS, *stock])


def test_plain_compile_takes_one_measured_config_that_divides_the_masks_block(ask, table):
    default, too_large = ask("offered", None, FORWARD, "plain"), ForwardConfig(2 * BLOCK, 16, 1, 4)
    for installation, expected in [
        (table(OURS, ForwardConfig(32, 32, 1, 8), mode="plain"), [OURS]),
        (table(OURS, mode="plain", evidence="predicted"), default),
        (table(too_large, mode="plain"), default),
    ]:
        assert ask("offered", installation, FORWARD, "plain") == expected


def test_a_pin_is_the_only_choice_of_its_own_kernel_and_a_users_options_go_first(ask, table):
    key = ask("key_of", FORWARD)
    pinned = table(pins=[Pin("flex", key, "MI300X", major_minor(version("triton")), "test", 1.0, config=OURS)])
    for mode in ("plain", "max-autotune"):
        assert ask("offered", pinned, FORWARD, mode) == [OURS]
    assert ask("offered", pinned, replace(FORWARD, score="softcap"), "plain") != [OURS]
    assert ask("offered", pinned, FORWARD, "plain", {"bwd_num_warps": 8}) == [OURS]
    users = ask("offered", None, FORWARD, "plain", {"fwd_num_warps": 8})
    for installation in (pinned, table(OURS, mode="plain")):
        assert ask("offered", installation, FORWARD, "plain", {"fwd_num_warps": 8}) == users


def test_the_shipped_table_replaces_only_a_default_that_cannot_launch(ask):
    shipped = Installation(str(SHIPPED_TREE / TABLE_NAME))
    too_many_rows = FlexProblem("flex_decoding", "bf16", 1, 4, 1, 32, 256, 256, 256)
    (fallback,) = ask("offered", shipped, too_many_rows, "plain", kind="compiler")
    assert fallback.block_m
    assert not ask(
        "tuner.workers.tasks.verifying:built", shipped, too_many_rows, fallback, False, "plain", kind="compiler"
    ).error
    launches = replace(too_many_rows, q_len=1)
    assert ask("offered", shipped, launches, "plain", kind="compiler")[0].block_m == 0


@pytest.mark.skipif(major_minor(version("torch")) != "2.14", reason="the defaults are those of torch 2.14")
@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
def test_the_defaults_known_without_torch_are_inductors(ask, arch):
    problems = [
        replace(problem, dtype=dtype, qk_dim=head, mask_block=128)
        for problem in (FORWARD, BACKWARD, DECODE)
        for dtype, head in itertools.product(("fp16", "bf16", "fp32"), (32, 64, 96, 128, 192, 256, 512))
    ]
    for problem, entry in zip(problems, ask("plain_defaults", problems, kind="compiler", gpu=arch), strict=True):
        assert default_config(problem, find_gpu(arch)).knobs().items() <= entry.items(), problem
