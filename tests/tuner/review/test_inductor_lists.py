import pytest

from autotune_configs.load import SHIPPED_TREE, load_tree
from roofline.gpus import find_gpu
from tuner.families import SCHEMAS
from tuner.review.inductor_lists import inductors_own
from tuner.workers.process import Task


@pytest.mark.contract
@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
@pytest.mark.parametrize("program", ["add:4096x4096:bf16", "sum_inner:8192x8192:bf16", "sum_inner:16384x512:bf16"])
def test_the_baseline_for_loop_kernels_is_close_to_inductors_list(worker, arch, program):
    compiler = worker("compiler", arch)
    ((problem, _),) = compiler.run(Task("tuner.workers.tasks.capture:capture", (program,))).calls().items()
    real = set(compiler.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,))))
    assumed = set(inductors_own(load_tree(SHIPPED_TREE, SCHEMAS), find_gpu(arch), problem))
    assert len(real & assumed) >= len(real | assumed) / 2, (real - assumed, assumed - real)
