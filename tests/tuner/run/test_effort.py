from roofline.gpus import find_gpu
from tuner.families.gemm.types import GemmProblem
from tuner.run.effort import Effort, Efforts

GPU = find_gpu("H100 SXM")
# The same cost for each call, so the counts are the shares.
LARGE, MEDIUM, TINY = (GemmProblem("mm", "bf16", 4096, 4096, 4096, layout) for layout in ("nn", "nt", "tn"))
WORKLOAD = {TINY: 1, MEDIUM: 6, LARGE: 993}


def test_trials_follow_the_share_of_the_programs_cost_and_the_costliest_go_first():
    efforts = Efforts.of({"mm": WORKLOAD}, GPU, most_searched=9).for_each(WORKLOAD, trials=20)
    assert list(efforts.items()) == [(LARGE, Effort(20)), (MEDIUM, Effort(11)), (TINY, Effort(1, is_minor=True))]


def test_kernels_beyond_the_limit_are_still_timed_once():
    efforts = Efforts.of({"mm": WORKLOAD}, GPU, most_searched=1).for_each(WORKLOAD, trials=20)
    assert efforts[MEDIUM] == Effort(1, is_minor=True)
