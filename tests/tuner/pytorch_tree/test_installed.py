"""Against the installed torch. It is never changed: the patch goes to a tree of links with a few real folders."""

import os
import shutil
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.gpus import find_gpu
from tuner.families.flex.tiles import FLEX_OPS
from tuner.families.flex.types import BackwardConfig, DecodeConfig, FlexProblem, ForwardConfig
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.loops.types import LoopConfig
from tuner.pytorch_tree import import_lists, make_patch
from tuner.workers import specs
from tuner.workers.process import Task, Worker

pytestmark = pytest.mark.contract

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


def installed():
    return Path(find_spec("torch").origin).parent


@pytest.fixture
def linked(tmp_path):
    inductor = tmp_path / "torch" / "_inductor"
    inductor.mkdir(parents=True)
    for path in [*installed().iterdir(), *(installed() / "_inductor").iterdir()]:
        target = tmp_path / "torch" / path.relative_to(installed())
        if path.name in ("heuristics", "template_heuristics", "runtime") and path.parent.name == "_inductor":
            shutil.copytree(path, target)
        elif target != inductor:
            target.symlink_to(path)
    return tmp_path


def test_importing_and_then_patching_changes_nothing():
    imported = import_lists(installed())
    assert {(file.arch, file.op) for file in imported.files} == {(v, op) for v in ("cuda", "rocm") for op in SETS}
    assert not any("GemmConfig" in entry.text for entry in imported.unread)
    assert make_patch(ConfigTree(tuple(imported.files)), installed(), variant="wrt1").text == ""


@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
def test_the_patched_inductor_offers_the_configs(linked, arch):
    sets = {op: ConfigSet("set", "measured", "a test", configs) for op, configs in SETS.items()}
    tree = ConfigTree(tuple(ConfigFile(arch, op, (entry,)) for op, entry in sets.items()))
    make_patch(tree, linked).write()
    assert make_patch(tree, linked).text == ""
    spec = specs.compiler(find_gpu(arch))
    env = {"PYTHONPATH": os.pathsep.join((str(linked), os.environ["PYTHONPATH"])), "PYTHONDONTWRITEBYTECODE": "1"}
    problems = [
        GemmProblem("mm", "fp16", 512, 512, 512),
        GemmProblem("scaled_mm", "fp8", 512, 512, 512, "nt", scaling="tensorwise"),
        GemmProblem("int_mm", "int8", 512, 512, 512, "nt"),
    ]
    with Worker(replace(spec, env={**spec.env, **env})) as worker:
        for problem in problems:
            assert worker.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,))) == [TILE]
        for op in FLEX_OPS:
            problem = FlexProblem(op, "fp16", 1, 2, 2, 1, 256, 64, 64)
            assert SETS[op][0] in worker.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))
        offered = worker.run(Task("tests.tuner.pytorch_tree.loop_lists:loop_lists"))
    assert ([128], 8) in offered[1]
    assert ([8, 128], 8) in offered[2]
    assert ([4, 8, 32], 8) in offered[3]
    assert ([128, 4], 2) in offered["reduction"]
    assert [2] in [blocks for blocks, _ in offered["persistent_reduction"]]
