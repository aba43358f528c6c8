"""The persistent templates and decompose-K in the installed Inductor."""

import itertools
from importlib.metadata import version

import pytest

from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.targets import major_minor
from roofline.gpus import find_gpu
from tests.torch_versions import needs_torch
from tuner.families import OPS, family_of
from tuner.families.gemm.switches import PERSISTENT_SWITCH, SPLIT_SWITCH
from tuner.families.gemm.templates import inductors_k_splits
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.legality import breaches
from tuner.table import render_table
from tuner.workers.answers import Installation
from tuner.workers.process import Task
from tuner.workloads import load_workload

pytestmark = pytest.mark.contract
needs_rocms_template = needs_torch("2.12", "2.11 has no persistent template on ROCm")

ON = {PERSISTENT_SWITCH.setting: True}
SPLITTING = {SPLIT_SWITCH.setting: 10}
PLAIN = GemmConfig(64, 64, 32, 3, 4)
PERSISTENT = GemmConfig(64, 64, 32, 3, 4, 2, persistent=1)
BLACKWELL = GemmConfig(64, 64, 32, 3, 4, persistent=1, epilogue_subtile=2)
BLOCKWISE = GemmConfig(32, 128, 128, 2, 4, block_scaled=1)
SPLIT = GemmConfig.from_knobs({"k_split": 3})
MM = GemmProblem("mm", "fp16", 80, 144, 104, "nt")
ADDMM = GemmProblem("addmm", "bf16", 80, 144, 104, "tn", bias="broadcast")
DEEP = GemmProblem("mm", "fp16", 16, 16, 1536, "nt")
MANY_SPLITS = GemmProblem("mm", "bf16", 96, 384, 100352, "tn")
ROWWISE = GemmProblem("scaled_mm", "fp8", 80, 144, 96, "nt", scaling="rowwise")
BLOCKS = GemmProblem("scaled_mm", "fp8", 48, 256, 256, "nt", scaling="1x128_128x128")


@pytest.fixture
def ask(worker):
    def call(gpu, task, *args, kind="compiler"):
        return worker(kind, gpu).run(Task(f"tests.template_tasks:{task}", args))

    return call


@pytest.fixture
def table(tmp_path):
    numbers = itertools.count()

    def make(arch, problem, *configs, pinned=False, **keys):
        tree = ConfigTree((ConfigFile(arch, problem.op, (ConfigSet("set", "measured", "test", configs, **keys),)),))
        if pinned:
            key, triton = family_of(problem.op).shapes.pin_key(problem), major_minor(version("triton"))
            pin = Pin(key, key, find_gpu(arch).name, triton, "test", 1.0, config=configs[0], choices={"fuse": 0})
            tree = with_pins(ConfigTree(), arch, problem.op, [pin])
        path = tmp_path / f"table{next(numbers)}.py"
        path.write_text(render_table(tree))
        return Installation(str(path), None)

    return make


def templates_in(configs):
    return {config.template() for config in configs}


@pytest.mark.parametrize(
    ("gpu", "problem", "config", "settings"),
    [
        ("sm_90", MM, PERSISTENT, ON),
        ("sm_90", ROWWISE, PERSISTENT, ON),
        ("sm_90", BLOCKS, BLOCKWISE, ON),
        ("sm_90", DEEP, SPLIT, {}),
        ("sm_100", ADDMM, BLACKWELL, ON),
        pytest.param("gfx942", MM, PERSISTENT, ON, marks=needs_rocms_template),
    ],
)
def test_a_measured_config_is_all_that_is_offered_and_compiles_as_named(ask, table, gpu, problem, config, settings):
    installed = table(gpu, problem, config)
    assert ask(gpu, "with_user_settings", settings, "offered", installed, problem) == [config]
    built = ask(gpu, "with_user_settings", settings, "built", installed, problem, config, False)
    assert not built.error
    if not config.k_split:
        assert (built.knobs["num_warps"], built.knobs["num_stages"]) == (config.num_warps, config.num_stages)


@pytest.mark.parametrize(
    ("gpu", "problem"), [("sm_90", MM), ("sm_90", MANY_SPLITS), ("sm_100", ROWWISE), ("gfx942", DEEP)]
)
def test_stock_and_what_a_switch_would_add_are_inductors_own(ask, gpu, problem):
    stock, baseline = (ask(gpu, "with_user_settings", {}, task, problem) for task in ("stock_configs", "baseline"))
    switched_on = set()
    for settings in (ON, SPLITTING):
        switched_on.update(ask(gpu, "with_user_settings", settings, "offered", None, problem))
    assert {*stock, *baseline.switched_off} == switched_on
    assert templates_in(stock).isdisjoint(templates_in(baseline.switched_off))
    assert {config.k_split for config in switched_on if config.k_split} == set(inductors_k_splits(problem.traits()))
    for reason in breaches(OPS[problem.op], list(switched_on), problem, find_gpu(gpu)).values():
        assert "memory" in reason


def test_a_set_leaves_alone_a_template_that_it_never_met_and_one_that_is_off(ask, table):
    def offered(settings, *configs, **keys):
        return ask("sm_90", "with_user_settings", settings, "offered", table("sm_90", MM, *configs, **keys), MM)

    assert templates_in(offered(ON, PLAIN)) == {"", "persistent"}
    assert offered(ON, PLAIN, templates=("persistent",)) == [PLAIN]
    assert offered({}, PERSISTENT) == ask("sm_90", "with_user_settings", {}, "stock_configs", MM)


def test_the_table_says_which_of_its_configs_it_could_not_offer(ask, table):
    line = ask("sm_90", "printed_decision", table("sm_90", MM, PLAIN, PERSISTENT).table, MM)
    assert "added, 1 config from 'set'; not its persistent configs, as this torch or its settings lack" in line


def test_no_block_wise_config_is_offered_for_scales_that_the_template_would_misread(ask, table):
    offered = ask("sm_90", "offered_with_the_librarys_scales", table("sm_90", BLOCKS, BLOCKWISE), BLOCKS, ON)
    assert len(offered) > 1 and BLOCKWISE not in offered


@pytest.mark.parametrize(
    ("gpu", "problem", "config"),
    [
        ("sm_100", ADDMM, BLACKWELL),
        ("sm_100", ROWWISE, BLACKWELL),
        ("sm_100", ROWWISE, PERSISTENT),
        pytest.param("sm_100", BLOCKS, BLOCKWISE, marks=needs_torch("2.13", "2.11 reads B's scales by A's recipe")),
        ("sm_100", DEEP, SPLIT),
        pytest.param("gfx942", ADDMM, PERSISTENT, marks=needs_rocms_template),
    ],
)
def test_the_numbers_equal_eagers(ask, gpu, problem, config):
    assert ask(gpu, "error_in_the_interpreter", problem, config, kind="interpreter") == ""


def test_verify_checks_a_split_without_a_gpu(ask, table):
    installed = table("sm_100", DEEP, SPLIT)
    assert ask("sm_100", "with_user_settings", {}, "run_compiled", installed, DEEP, kind="interpreter") == ""


def test_a_tile_smaller_than_a_scales_block_really_gives_wrong_numbers(ask):
    narrow = GemmConfig(32, 64, 128, 2, 4, block_scaled=1)
    assert "wrong numbers" in ask("sm_100", "error_in_the_interpreter", BLOCKS, narrow, kind="interpreter")


@pytest.mark.parametrize(("problem", "config"), [(MM, PERSISTENT), (ROWWISE, PERSISTENT), (BLOCKS, BLOCKWISE)])
def test_a_tma_kernel_is_found_in_a_capture_and_in_a_log(ask, tmp_path, problem, config):
    found, code = ask("sm_90", "found_in_a_capture", problem, config)
    assert found == [problem]
    (tmp_path / "output_code.py").write_text(code)
    assert list(load_workload([str(tmp_path / "output_code.py")])) == [problem]


@pytest.mark.parametrize(
    ("program", "problem", "config", "switch"),
    [
        pytest.param(
            "linear",
            GemmProblem("mm", "fp16", 64, 48, 32, "nt"),
            PERSISTENT,
            PERSISTENT_SWITCH,
            marks=needs_rocms_template,
        ),
        ("deep", DEEP, SPLIT, SPLIT_SWITCH),
    ],
)
def test_a_pin_holds_in_plain_compile_only_while_its_template_is_on(worker, table, program, problem, config, switch):
    def compiled(value):
        path = table("gfx942", problem, config, pinned=True).table
        task = Task("tests.template_tasks:compiled_with", ({switch.setting: value}, path, program))
        return worker("interpreter", "gfx942").run(task)

    on, off = compiled(switch.on_value), compiled(0)
    assert (on.library, "mm" in on.timed) == (["bmm_dtype"] if config.k_split else [], False)
    assert on.error < 2e-3
    assert off.library == ["mm"]
    assert any(switch.setting in miss["reason"] for miss in off.report["misses"])


def test_a_capture_notes_a_switch_that_the_environment_set(ask):
    assert ask("sm_90", "default_with", PERSISTENT_SWITCH.variable, PERSISTENT_SWITCH.setting) is False
