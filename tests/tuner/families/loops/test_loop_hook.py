"""How many configs Inductor tries for a generated kernel, with and without a table."""

import pytest

from autotune_configs.load import SHIPPED_TREE
from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from tuner.families.loops.types import LoopConfig
from tuner.table import TABLE_NAME, render_table
from tuner.workers.answers import Installation

pytestmark = pytest.mark.contract

SUM, ADD, TRANSPOSE = "sum_inner:8192x8192:bf16", "add:4096x4096:bf16", "transpose:4096x4096:bf16"
ROWS = [LoopConfig(1, rblock=4096, num_warps=warps) for warps in (4, 2, 1)]
FLAT = [LoopConfig(2048, num_warps=warps) for warps in (4, 2, 1)]
TILES = [LoopConfig(128, 64, num_warps=warps) for warps in (4, 2, 1)]
CUBES = [LoopConfig(32, 8, 8, num_warps=warps) for warps in (4, 2, 1)]


@pytest.fixture
def table(tmp_path):
    def make(configs, mode, arch="sm_90", evidence="measured"):
        op = "reduction" if configs[0].rblock else "pointwise"
        entry = ConfigSet("set", evidence, "test", tuple(configs), mode=mode)
        path = tmp_path / "table.py"
        path.write_text(render_table(ConfigTree((ConfigFile(arch, op, (entry,)),))))
        return str(path)

    return make


@pytest.fixture
def tried(compiler):
    """The configs of a program's first kernel."""

    def run(program, mode, table=None, settings=None, arch="sm_90"):
        return compiler(arch, "tried", program, mode, settings, table)[0][0]

    return run


@pytest.mark.parametrize(
    ("arch", "program", "configs", "settings", "count"),
    [
        ("sm_90", SUM, ROWS, None, 1),
        ("sm_90", "rms_norm:4096x4096:bf16", ROWS, None, 2),
        ("sm_90", ADD, FLAT, None, 2),
        ("sm_90", ADD, FLAT, {"triton.autotune_pointwise": False}, 1),
        ("sm_90", TRANSPOSE, TILES, None, 1),
        ("sm_90", "permuted_add:256x256x256:bf16", CUBES, None, 1),
        ("gfx942", TRANSPOSE, TILES, None, 3),
    ],
)
def test_in_plain_compile_a_set_is_cut_to_what_inductor_had(tried, table, arch, program, configs, settings, count):
    assert tried(program, PLAIN, table(configs, PLAIN, arch), settings, arch) == configs[:count]


def test_a_set_that_replaces_max_autotunes_list_gains_no_rival(tried, table):
    assert tried(SUM, MAX_AUTOTUNE, table(ROWS, MAX_AUTOTUNE)) == ROWS


def test_either_switch_means_max_autotune(tried, table):
    assert tried(SUM, PLAIN, table(ROWS, MAX_AUTOTUNE), {"max_autotune": True}) == ROWS


def test_an_added_set_leaves_inductor_its_configs_and_their_rivals(tried, table):
    added = tried(SUM, MAX_AUTOTUNE, table(ROWS[:1], MAX_AUTOTUNE, evidence="predicted"))
    assert {*tried(SUM, MAX_AUTOTUNE), ROWS[0]} <= set(added)


@pytest.mark.parametrize(
    ("mode", "set_mode", "evidence"),
    [(PLAIN, MAX_AUTOTUNE, "measured"), (PLAIN, MAX_AUTOTUNE, "predicted"), (MAX_AUTOTUNE, PLAIN, "measured")],
)
def test_a_set_serves_only_its_own_mode(tried, table, mode, set_mode, evidence):
    assert tried(ADD, mode, table(FLAT, set_mode, evidence=evidence)) == tried(ADD, mode)


@pytest.mark.parametrize(
    ("task", "mode", "settings"),
    [
        ("tried", PLAIN, {"coordinate_descent_tuning": True}),
        ("tried_with_a_hint", PLAIN, None),
        ("tried", PLAIN, {"deterministic": True}),
        ("tried", MAX_AUTOTUNE, {"deterministic": True}),
    ],
)
def test_the_table_is_not_asked_about_a_kernel_that_it_leaves_alone(compiler, table, task, mode, settings):
    stock = compiler("sm_90", task, SUM, mode, settings)[0]
    assert compiler("sm_90", task, SUM, mode, settings, table(ROWS, mode)) == (stock, [])


@pytest.mark.parametrize("arch", ["sm_90", "gfx942"])
def test_the_shipped_table_never_makes_plain_compile_try_more(compiler, arch):
    shipped, insisting = str(SHIPPED_TREE / TABLE_NAME), {"replace": True, "unmeasured": True}
    for program in (ADD, TRANSPOSE, "layer_norm:12608x768:bf16", "sum_outer:16384x1024:bf16"):
        stock = compiler(arch, "tried", program, PLAIN)[0]
        kernels, modes = compiler(arch, "tried", program, PLAIN, None, shipped, insisting)
        assert set(modes) == {PLAIN}
        assert all(len(ours) <= len(theirs) for ours, theirs in zip(kernels, stock, strict=True)), program


def test_a_kernel_shows_verify_what_each_mode_emits(compiler, first_kernel, table):
    problem, installation = first_kernel("sm_90", SUM), Installation(table(ROWS, PLAIN))
    assert compiler("sm_90", "emitted", installation, problem, PLAIN) == ROWS[:1]
    stock = compiler("sm_90", "tuner.workers.tasks.compiling:stock_configs", problem)
    assert compiler("sm_90", "emitted", installation, problem, MAX_AUTOTUNE) == stock
