"""The templates that compete with the plain one, as far as that needs no torch."""

import functools
import json
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotune_configs import offers
from autotune_configs.configs import make_config
from autotune_configs.errors import InputError
from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.write import write_file
from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.captures.model import CapturedGraph, Origin
from tuner.captures.store import write_capture
from tuner.families import OPS, SCHEMAS, clamped, estimator_for
from tuner.families.gemm.rules import GemmRules
from tuner.families.gemm.templates import k_splits, scaling_of
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.legality import breaches, load_checked
from tuner.recording import read_recording
from tuner.results import RunResult
from tuner.selection import Selection
from tuner.selection.merging import merge
from tuner.table import render_table
from tuner.table.data import table_of
from tuner.workers import switches

PLAIN = GemmConfig(128, 128, 64, 3, 8)
PERSISTENT = GemmConfig(128, 128, 64, 3, 8, persistent=1)
BLACKWELL = GemmConfig(128, 128, 64, 3, 8, persistent=1, epilogue_subtile=2)
BLOCKWISE = GemmConfig(128, 128, 128, 3, 8, block_scaled=1)
SQUARE = GemmProblem("mm", "bf16", 4096, 4096, 4096, "nt")
DEEP = GemmProblem("mm", "bf16", 64, 64, 3072, "nt")  # both the plain template and decompose-K
ROWWISE = GemmProblem("scaled_mm", "fp8", 4096, 4096, 4096, "nt", scaling="rowwise")
BLOCKS = GemmProblem("scaled_mm", "fp8", 4096, 4096, 4096, "nt", scaling="1x128_128x128")


def split(slices):
    return GemmConfig.from_knobs({"k_split": slices})


def measured(*configs, name="set", **keys):
    return ConfigSet(name, "measured", "test", configs, **keys)


def offered(problem, templates, *sets):
    """The configs, and the templates whose own lists go."""
    table = table_of(ConfigTree((ConfigFile("sm_90", problem.op, sets),)))
    whole = offers.offer(table, offers.Machine("sm_90"), problem.op, problem.traits(), None, False)
    offer = whole.among(templates, GemmRules())
    return list(map(GemmConfig.from_knobs, offer.configs)), set(filter(offer.replaces_list_of, templates))


@pytest.mark.parametrize(
    ("entry", "problem", "templates", "configs", "replaced"),
    [
        (measured(PLAIN), SQUARE, ["", "persistent"], [PLAIN], {""}),
        (measured(PLAIN, templates=("persistent",)), SQUARE, ["", "persistent"], [PLAIN], {"", "persistent"}),
        (measured(PLAIN, templates=("persistent",)), SQUARE, [""], [PLAIN], {""}),
        (measured(PERSISTENT), SQUARE, ["", "persistent"], [PERSISTENT], {"", "persistent"}),
        (measured(PERSISTENT), SQUARE, [""], [], set()),
        (measured(PLAIN, PERSISTENT), SQUARE, [""], [PLAIN], set()),
        (measured(PLAIN, split(8)), SQUARE, [""], [PLAIN], {""}),
        (measured(split(7)), DEEP, ["", "decompose_k"], [split(8)], {"", "decompose_k"}),
        (measured(split(8)), DEEP, [""], [], set()),
        (measured(PLAIN, templates=("decompose_k",)), DEEP, ["decompose_k"], [], set()),
        (measured(PLAIN, PERSISTENT), BLOCKS, ["blockwise"], [], set()),
        (measured(BLOCKWISE), BLOCKS, ["blockwise"], [BLOCKWISE], {"blockwise"}),
    ],
)
def test_a_set_replaces_only_lists_that_it_met_and_only_while_it_is_whole(entry, problem, templates, configs, replaced):
    assert offered(problem, templates, entry) == (configs, replaced)


def test_candidates_lists_one_template_at_a_time_so_that_a_plain_config_always_has_a_tile(tmp_path):
    files = [file for file in load_tree(SHIPPED_TREE, SCHEMAS) if file.role == "stock"]
    sets = (measured(PLAIN, split(8), when={"m": {"max": 64}}), measured(PERSISTENT, name="b", when={"m": {"min": 65}}))
    (tmp_path / "table.py").write_text(render_table(ConfigTree((*files, ConfigFile("sm_90", "mm", sets)))))
    candidates = functools.partial(
        runpy.run_path(str(tmp_path / "table.py"))["candidates"], "sm_90", "mm", dtype="bf16"
    )
    assert candidates(m=64, n=64, k=3072) == [clamped(PLAIN, DEEP, "sm_90").knobs()]
    assert candidates(m=64, n=64, k=3072, template="decompose_k") == [{"k_split": 8}]
    assert len(candidates(m=128, n=128, k=8192, template="decompose_k")) == 6  # Inductor's own
    assert len(candidates(m=4096, n=4096, k=4096)) > 10  # the switch is off
    assert candidates(m=4096, n=4096, k=4096, template="persistent") == [PERSISTENT.knobs()]
    with pytest.raises(ValueError, match="unknown template 'tma'"):
        candidates(m=64, n=64, k=64, template="tma")


def test_a_predicted_config_of_a_template_that_is_off_costs_a_measured_set_nothing():
    predicted = ConfigSet("guess", "predicted", "test", (PERSISTENT,))
    assert offered(SQUARE, [""], measured(PLAIN), predicted) == ([PLAIN], {""})


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 1 << 20), st.integers(1, 4096))
def test_a_split_is_clamped_to_one_that_divides_k_or_is_not_offered(m, n, k, asked):
    problem = GemmProblem("mm", "bf16", m, n, k)
    config, splits = clamped(split(asked), problem, "sm_90"), k_splits(problem.traits())
    assert all(k % slices == 0 and k // slices >= max(m, n, 128) for slices in splits)
    assert clamped(config, problem, "sm_90") == config
    assert config.k_split in splits or not GemmRules().fits("sm_90", "mm", config.knobs(), problem.traits(), 1e9)


@pytest.mark.parametrize(
    ("gpu", "problem", "config", "reason"),
    [
        ("sm_80", SQUARE, PERSISTENT, "needs TMA"),
        ("sm_90", SQUARE, BLACKWELL, "epilogue_subtile is for"),
        ("sm_100", SQUARE, PERSISTENT, "needs an epilogue_subtile"),
        ("sm_90", GemmProblem("mm", "bf16", 4096, 4096, 4100, "nt"), PERSISTENT, "multiple of 16 bytes"),
        ("sm_90", SQUARE, GemmConfig(64, 64, 64, 3, 2, persistent=1), "2 warps"),
        ("sm_100", SQUARE, GemmConfig(256, 256, 32, 3, 8, persistent=1, epilogue_subtile=1), "tensor memory"),
        ("gfx942", ROWWISE, PERSISTENT, "ROCm has no persistent"),
        ("sm_90", ROWWISE, split(4), "for mm alone"),
        ("sm_90", BLOCKS, PLAIN, "block-wise scales need"),
        ("sm_100", BLOCKS, BLACKWELL, "block-wise scales need"),
        ("sm_90", BLOCKS, GemmConfig(128, 64, 128, 3, 4, block_scaled=1), "wrong scales"),
        ("sm_90", BLOCKS, GemmConfig(128, 128, 64, 3, 8, block_scaled=1), "wrong scales"),
    ],
)
def test_a_template_that_cannot_serve_is_refused_with_its_reason(gpu, problem, config, reason):
    assert reason in breaches(OPS[problem.op], [config], problem, find_gpu(gpu))[config]


@pytest.mark.parametrize(
    ("gpu", "problem", "template"),
    [
        ("sm_90", SQUARE, "persistent"),
        ("sm_90", DEEP, "persistent"),
        ("sm_90", ROWWISE, "persistent"),
        ("sm_90", BLOCKS, "blockwise"),
        ("sm_100", SQUARE, "blackwell"),
        ("sm_90", GemmProblem("mm", "tf32", 4096, 256, 512), "persistent"),
        ("sm_120", SQUARE, "persistent"),
        ("gfx942", DEEP, "persistent"),
        ("gfx942", DEEP, "decompose_k"),
    ],
)
def test_the_table_offers_every_config_that_the_model_lets_run(gpu, problem, template):
    gpu = find_gpu(gpu)
    space = OPS[problem.op].space(problem, gpu, [template])
    found = estimator_for(problem.op, gpu).assess(space, problem)
    legal = list(space.take(found.legal))
    assert legal and (found.times_us[found.legal] >= OPS[problem.op].model.floor_us(problem, gpu)).all()
    for config in legal:
        assert config.template() == template and clamped(config, problem, gpu.arch) == config
        assert GemmRules().fits(gpu.arch, problem.op, config.knobs(), problem.traits(), gpu.shared_bytes_per_block)


def test_a_split_is_expected_to_beat_any_tile_where_few_tiles_would_leave_the_gpu_idle():
    problem, gpu = GemmProblem("mm", "bf16", 32, 32, 1 << 18, "nt"), find_gpu("sm_90")
    times_us = estimator_for("mm", gpu).times_us
    assert times_us(ConfigArray.of(GemmConfig, [split(128)]), problem)[0] < 0.5 * min(
        times_us(OPS["mm"].space(problem, gpu), problem)
    )


def test_the_new_knobs_are_written_as_format_5_and_read_back(tmp_path):
    file = ConfigFile("sm_90", "mm", (measured(PERSISTENT, split(8), templates=("decompose_k", "persistent")),))
    text = write_file(tmp_path, file, SCHEMAS).read_text()
    assert all(part in text for part in ("format: 5", "- {k_split: 8}", "templates: [decompose_k, persistent]"))
    assert list(load_checked(tmp_path)) == [file]
    assert ConfigFile("sm_90", "mm", (measured(PLAIN),)).format == 1


def test_bad_knobs_and_templates_are_refused(tmp_path):
    with pytest.raises(InputError, match="no other knob"):
        make_config(GemmConfig, {"k_split": 8, "block_m": 64})
    with pytest.raises(InputError, match="persistent is 2, and must be from 0 to 1"):
        make_config(GemmConfig, PLAIN.knobs() | {"persistent": 2})
    write_file(tmp_path, ConfigFile("sm_90", "mm", (measured(PLAIN, templates=("tma",)),)), SCHEMAS)
    with pytest.raises(InputError, match=r"mm.yaml:\d+: unknown template 'tma'"):
        load_tree(tmp_path, SCHEMAS)


def test_tuning_other_scales_leaves_a_block_wise_set_alone():
    blocks = measured(BLOCKWISE, name="blocks", when={"block_scales": [BLOCKS.scaling]})
    tree = ConfigTree((ConfigFile("sm_90", "scaled_mm", (blocks,), role="tuned"),))
    run = RunResult("scaled_mm", find_gpu("sm_90"), "measured", "test", None, [])
    merged = merge(tree, run, Selection((measured(PLAIN),), {"max-autotune": [{"dtype": ["fp8"]}]}))
    assert merged.files[0].sets == (blocks, measured(PLAIN))


@pytest.mark.parametrize(
    ("of_a", "of_b", "scaling"),
    [
        ((), (1, 1), "tensorwise"),
        ((256, 1), (1, 384), "rowwise"),
        ((256, 4), (4, 3), "1x128_128x128"),
        ((256, 4), (4, 384), "1x128_1x128"),
        ((2, 4), (4, 384), "128x128_1x128"),
        ((256, 16), (384, 16), None),
    ],
)
def test_scales_are_known_by_their_sizes(of_a, of_b, scaling):
    assert scaling_of(of_a, of_b, 256, 384, 512) == scaling


def test_an_autotune_log_gives_every_templates_times(tmp_path):
    tile = "BLOCK_K=64, BLOCK_M=64, BLOCK_N=64, GROUP_M=8, num_stages=3, num_warps=4"
    log = tmp_path / "autotune.log"
    log.write_text(
        "AUTOTUNE mm(64x3072, 3072x64)\nstrides: [3072, 1], [1, 3072]\ndtypes: torch.bfloat16, torch.bfloat16\n"
        "  decompose_k_mm_12_split_3 0.0100 ms 100.0% k_split=12\n"
        f"  triton_mm_persistent_tma_7 0.0110 ms 90.9% {tile}\n"
        f"  triton_blackwell_ws_persistent_device_tma_9 0.0120 ms 83.3% EPILOGUE_SUBTILE=2, {tile}\n"
        f"  triton_mm_1 0.0130 ms 76.9% {tile}\n"
    )
    assert read_recording([log], find_gpu("sm_100")).shapes[DEEP].times_us == {
        split(12): 10,
        GemmConfig(64, 64, 64, 3, 4, persistent=1): 11,
        GemmConfig(64, 64, 64, 3, 4, persistent=1, epilogue_subtile=2): 12,
        GemmConfig(64, 64, 64, 3, 4): 13,
    }


def test_a_captured_programs_own_setting_goes_over_the_environments(tmp_path, monkeypatch):
    monkeypatch.setenv("ENABLE_PERSISTENT_TMA_MATMUL", "0")
    monkeypatch.setenv("TORCHINDUCTOR_NUM_DECOMPOSE_K_SPLITS", "3")
    stored = json.dumps({"settings": {"triton.enable_persistent_tma_matmul": True}})
    graphs = [CapturedGraph("a" * 16, "forward", "", stored, ()), CapturedGraph("b" * 16, "forward", "", "", ())]
    write_capture(tmp_path, Origin("2.14", "3.8", "sm_90", "H100 SXM", False, "python train.py"), graphs, [], "")
    assert switches.switch_variables([str(tmp_path)]) == {
        "ENABLE_PERSISTENT_TMA_MATMUL": "1",
        "TORCHINDUCTOR_NUM_DECOMPOSE_K_SPLITS": "3",
    }
