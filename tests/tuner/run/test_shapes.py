"""A GPU on which Inductor never uses an op."""

import pytest

from autotune_configs.errors import InputError
from roofline.gpus import find_gpu
from tests.recordings import write_recording
from tuner.families.gemm.types import GemmProblem
from tuner.families.loops.types import LoopProblem
from tuner.run.shapes import by_op

MM = GemmProblem("mm", "fp16", 512, 512, 512)
ADD = LoopProblem("pointwise", "fp32", "add:64x64:fp32#0", 4096)


def test_all_ops_go_on_without_it_and_say_so():
    notes = []
    assert by_op({MM: 1, ADD: 1}, "all", find_gpu("L4"), notes) == {"pointwise": {ADD: 1}}
    assert len(notes) == 1
    assert notes[0].startswith("Left out 1 mm shapes: Inductor uses no GEMM template")
    with pytest.raises(InputError, match="68 SMs"):
        by_op({MM: 1}, "all", find_gpu("L4"), [])


@pytest.mark.parametrize("command", ["tune", "replay", "verify"])
def test_asking_for_the_op_is_refused_and_proposes_nothing(cli, tree, tmp_path, command):
    words = ["verify"] if command == "verify" else ["tune", "--out", tmp_path / "run"]
    if command == "replay":
        words += ["--replay", write_recording(tmp_path / "times.csv")]
    result = cli(*words, "--gpu", "L4", "--op", "mm", "--configs", tree)
    assert result.status == 2
    assert "no GEMM template on a GPU with fewer than 68 SMs, and L4 has 58" in result.err
    assert not (tmp_path / "run").exists()
