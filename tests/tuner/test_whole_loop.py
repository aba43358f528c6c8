"""The whole loop on an unmodified script, with real processes: capture, tune on a made-up GPU, pins, and `run`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import tuner
from autotune_configs.load import load_tree
from tests import clocked_interpreter
from tuner.cli import main
from tuner.families import SCHEMAS
from tuner.workers import compilers

PROGRAMS = Path(__file__).parents[1] / "programs"
TRAIN = str(PROGRAMS / "train.py")


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loop")
    assert main(["init", str(folder / "tree"), "--empty"]) == 0
    with pytest.MonkeyPatch.context() as patch:
        clocked_interpreter.plug_in(patch)
        patch.setattr(compilers, "cores", lambda: 2)
        flags = {"arch": "sm_90", "configs": folder / "tree", "out": folder / "run", "trials": 2}
        result = tuner.tune("all", command=[sys.executable, TRAIN], write=True, **flags)
    return SimpleNamespace(result=result, tree=folder / "tree", run=folder / "run")


def losses(text):
    return [float(loss) for loss in re.findall(r"^loss (\S+)$", text, re.MULTILINE)]


def test_every_kernel_and_gemm_gets_a_pin_that_a_reviewer_can_read(tuned):
    pins = [pin for file in load_tree(tuned.tree, SCHEMAS) for pin in file.pins]
    captured = {path.stem for path in (tuned.run / "capture/kernels").glob("*.py")}
    assert len(pins) == sum(tuned.result.pins.values()) >= len(captured)
    assert {"mm", "addmm", "pointwise"} <= tuned.result.pins.keys()
    assert any(pin.config and pin.key.startswith("mm ") for pin in pins)
    assert {(pin.gpu, pin.source.split(",")[0]) for pin in pins} == {("H100 SXM", "workload python train.py")}


def test_the_report_leads_with_the_program_timed_three_ways(tuned):
    program = tuned.result.program
    assert list(program) == ["plain compile", "max-autotune", "with the table"]
    assert program["with the table"]["benchmarks"] == 0 < program["max-autotune"]["benchmarks"]
    assert tuned.result.objections == []
    assert json.loads((tuned.run / "proof.json").read_text())["pin_misses"] == []
    for text in (tuned.result.summary, (tuned.run / "report.md").read_text()):
        assert text.index("max-autotune") < text.index("Where the time goes") < text.index("Configs for each shape")


def test_under_run_every_pin_hits_and_the_numbers_are_eagers(tuned):
    eager = subprocess.run(
        [sys.executable, TRAIN], env=os.environ | {"TORCHDYNAMO_DISABLE": "1"}, capture_output=True, text=True
    )
    run = [sys.executable, "-m", "tuner", "run", "--table", str(tuned.tree / "inductor_tables.py"), "--"]
    pinned = subprocess.run(
        [*run, sys.executable, str(PROGRAMS / "on_made_up_gpu.py"), TRAIN], capture_output=True, text=True
    )
    assert pinned.returncode == 0, pinned.stderr
    assert len(losses(eager.stdout)) == 3
    assert losses(pinned.stdout) == pytest.approx(losses(eager.stdout), rel=1e-3)
    assert set(re.findall(r"^configs: (\d+)$", pinned.stderr, re.MULTILINE)) == {"1"}
    assert re.search(r"\b[1-9]\d* hits?, 0 misses", pinned.stderr), pinned.stderr[-2000:]
