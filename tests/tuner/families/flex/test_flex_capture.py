"""A program that calls flex attention, captured without the GPU."""

import sys
from pathlib import Path

from roofline.gpus import find_gpu
from tuner.capturing import capture_command
from tuner.families.flex.types import FlexProblem
from tuner.workloads import load_workload

ATTEND = Path(__file__).parents[3] / "programs" / "attend.py"


def test_each_kernel_is_found_with_its_sizes_and_its_masks_density(tmp_path):
    capture_command([sys.executable, str(ATTEND)], find_gpu("sm_90"), tmp_path / "capture", on_gpu=False)
    found = [problem for problem in load_workload([str(tmp_path / "capture")]) if isinstance(problem, FlexProblem)]
    assert {(each.op, each.q_len, each.kv_len, each.mask_block, each.density) for each in found} == {
        ("flex_attention", 128, 128, 64, 0.75),
        ("flex_attention_backward", 128, 128, 64, 0.75),
        ("flex_decoding", 1, 128, 128, 1.0),
    }
    assert len({problem.pin_key for problem in found}) == 3
