"""Against the installed torch. It is never changed: a patch goes to a tree of links with a few real files."""

import ast
import subprocess
import sys
from importlib.util import find_spec

import pytest

from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.gpus import find_gpu
from tests.torch_versions import torch_is_before
from tests.tuner.pytorch_tree.descriptions import compiled, rows_of
from tuner.families import SCHEMAS
from tuner.families.flex.default_patch import DEFAULTS_FIX
from tuner.families.flex.tiles import FLEX_OPS
from tuner.families.flex.types import BackwardConfig, DecodeConfig, FlexProblem, ForwardConfig
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops.types import LoopConfig
from tuner.families.source_lists.forwarding import forwarded_knobs
from tuner.pytorch_tree import import_lists, make_code_patch, make_patch
from tuner.pytorch_tree.checkout import read_source
from tuner.pytorch_tree.known_lists import known_lists
from tuner.pytorch_tree.linked_torch import installed_torch, link_torch, on_torch_in
from tuner.table import stock_configs
from tuner.workers import specs
from tuner.workers.process import Task, Worker

TILE = GemmConfig(16, 128, 128, 2, 2, group_m=2)
SETS = {
    **dict.fromkeys(("mm", "scaled_mm", "int_mm"), (TILE,)),
    "pointwise": (LoopConfig(128, num_warps=8), LoopConfig(8, 128, num_warps=8), LoopConfig(4, 8, 32, num_warps=8)),
    "reduction": (LoopConfig(4, rblock=128, num_warps=2),),
    "persistent_reduction": (LoopConfig(2),),
    "flex_attention": (ForwardConfig(32, 16, 1, 2),),
    "flex_attention_backward": (BackwardConfig(16, 32, 32, 16, 1, 2),),
    "flex_decoding": (DecodeConfig(16, 1, 2),),
}
GEMMS = [
    GemmProblem("mm", "fp16", 4096, 4096, 4096),
    GemmProblem("scaled_mm", "fp8", 4096, 4096, 4096, "nt", scaling="tensorwise"),
    GemmProblem("int_mm", "int8", 4096, 4096, 4096, "nt"),
]
STOCK = "tuner.workers.tasks.compiling:stock_configs"
LOOPS = "tests.tuner.pytorch_tree.loop_lists:loop_lists"


@pytest.fixture
def linked(tmp_path):
    names = [name for source_list in known_lists() for name in source_list.FILES]
    link_torch(installed_torch(), read_source(installed_torch(), [*names, *DEFAULTS_FIX.files]), tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def shipped():
    return load_tree(SHIPPED_TREE, SCHEMAS)


def files_for(arch, ops=SETS):
    return tuple(ConfigFile(arch, op, (ConfigSet("set", "measured", "a test", SETS[op]),)) for op in ops)


def assert_formatted(*patches):
    """By ruff with its own defaults, which are PyTorch's. An environment for the contract alone may lack it."""
    if not find_spec("ruff"):
        return
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "--diff", "-"]
    for patch in patches:
        for file in set(patch.after) - set(patch.before):
            done = subprocess.run(command, input=file.text, capture_output=True, text=True, check=False)
            assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.contract
def test_importing_and_then_patching_changes_nothing():
    imported = import_lists(installed_torch())
    ops = [*SETS, "convolution", *([] if torch_is_before("2.12") else ["depthwise_conv1d"])]
    assert {(file.arch, file.op) for file in imported.files} == {(v, op) for v in ("cuda", "rocm") for op in ops}
    assert not any("GemmConfig" in entry.text for entry in imported.unread)
    assert make_patch(ConfigTree(tuple(imported.files)), installed_torch(), variant="wrt1").text == ""


@pytest.mark.contract
def test_the_patched_inductor_offers_and_compiles_what_the_description_says(linked, shipped):
    if forwarded_knobs(read_source(linked)):
        pytest.skip("the stock list is compared as the table's rules have it, without AMD's knobs")
    gpu, tree = find_gpu("gfx942"), ConfigTree((*shipped, *files_for("gfx942", FLEX_OPS)))
    imported = ConfigTree(tuple(import_lists(linked).files))
    patch = make_patch(tree, linked, arch=gpu.arch, include_predicted=True)
    description = patch.describe()
    patch.write()
    assert "Measured |" not in description

    with Worker(on_torch_in(linked, specs.compiler(gpu))) as worker:
        for problem in GEMMS:
            added, removed = (compiled(description, f"ROCm `{problem.op}`", change) for change in ("Added", "Removed"))
            offered = {str(config): config for config in worker.run(Task(STOCK, (problem,)))}
            before = {str(config) for config in stock_configs(imported, gpu, problem)}
            assert added and set(offered) == (before - removed) | added
            new = offered[min(added)]
            knobs, _, binary = worker.run(Task("tuner.workers.tasks.stock_binary:stock_binary", (problem, new)))
            assert knobs == {name: getattr(new, name) for name in knobs}
            assert binary.shared_bytes <= gpu.shared_bytes_per_block
        for op in FLEX_OPS:
            problem = FlexProblem(op, "fp16", 1, 2, 2, 1, 256, 64, 64)
            assert compiled(description, f"ROCm `{op}`", "Added") == {str(SETS[op][0])}
            assert SETS[op][0] in worker.run(Task(STOCK, (problem,)))
        tuned, plain = (worker.run(Task(LOOPS, (mode, 1 << 10, 1 << 15))) for mode in (True, False))

    for key, title in ((3, "pointwise-3d"), ("reduction", "reduction")):
        added = compiled(description, f"ROCm `{title}`", "Added")
        assert added
        for text in added:
            knobs = dict(pair.split("=") for pair in text.split(", "))
            blocks = [int(value) for name, value in sorted(knobs.items()) if name.endswith("block")]
            assert (blocks, int(knobs["num_warps"])) in tuned[key]
            assert blocks not in [sizes for sizes, _ in plain[key]]
    assert_formatted(patch)


@pytest.mark.contract
def test_cudas_lists_and_the_flex_defaults_change_as_described(linked, shipped):
    gpu, tree = find_gpu("sm_86"), ConfigTree(files_for("sm_86", SETS.keys() - {"scaled_mm"}))
    lists = make_patch(tree, linked)
    lists.write()
    patch = make_code_patch("flex-defaults", shipped, linked, arch=gpu.arch)
    patch.write()
    assert make_code_patch("flex-defaults", shipped, linked, arch=gpu.arch).text == ""
    fallbacks = {tuple(row[1:4]): ast.literal_eval(row[7]) for row in rows_of(patch.describe())[1:]}
    cases = {
        ("forward", "fp32", "256/256"): FlexProblem("flex_attention", "fp32", 1, 2, 2, 256, 256, 160, 160),
        ("backward", "16bit", "256/256"): FlexProblem("flex_attention_backward", "bf16", 1, 2, 2, 256, 256, 256, 256),
        ("decode", "16bit", "256/256"): FlexProblem("flex_decoding", "bf16", 1, 8, 2, 32, 256, 256, 256),
    }
    plain_flex = "tests.tuner.pytorch_tree.plain_flex:plain_flex"
    with Worker(on_torch_in(linked, specs.compiler(gpu))) as worker:
        for key, problem in cases.items():
            if key in fallbacks or "left out decode" not in " ".join(patch.warnings):
                assert worker.run(Task(plain_flex, (problem,))) == [fallbacks[key]]
        launching = FlexProblem("flex_attention", "bf16", 1, 2, 2, 256, 256, 256, 256)
        assert worker.run(Task(plain_flex, (launching,))) == [(32, 64, 3, 4)]
        for problem in GEMMS[::2]:
            assert TILE in worker.run(Task(STOCK, (problem,)))
        for op in FLEX_OPS:
            assert SETS[op][0] in worker.run(Task(STOCK, (FlexProblem(op, "fp16", 1, 2, 2, 1, 256, 64, 64),)))
        tuned, plain = (worker.run(Task(LOOPS, (mode,))) for mode in (True, False))
    for key, blocks in (
        (1, [128]),
        (2, [8, 128]),
        (3, [4, 8, 32]),
        ("reduction", [128, 4]),
        ("persistent_reduction", [2]),
    ):
        assert blocks in [sizes for sizes, _ in tuned[key]]
        assert len(plain[key]) < len(tuned[key])
    assert_formatted(lists, patch)


def test_the_knob_patchs_proof_shows_each_binarys_knobs_and_instruction(shipped):
    patch = make_code_patch("amd-knobs", shipped, installed_torch())
    description = patch.describe()
    rows = {(row[0].split()[0], row[1]): row[2:] for row in rows_of(description)}
    assert rows["32x32x128", "unpatched"][:4] == ["0", "0", "1", "v_mfma_f32_32x32x8_f16"]
    assert rows["32x32x128", "patched"][:4] == ["0", "16", "1", "v_mfma_f32_16x16x16_f16"]
    waves, *_, spills = rows["16x16x256", "patched"]
    assert (waves, int(spills) > 0, rows["16x16x256", "unpatched"][-1]) == ("8", True, "0")
    assert "Cross-compiled, and not run" in description
    assert "in int_mm: kpack 2 needs block_k of at least 64" in description
    assert_formatted(patch)
