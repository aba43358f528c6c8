"""The model's rules for shared memory against the compiler, and the limits that only convolutions have."""

from importlib.metadata import version

import pytest

from autotune_configs.targets import major_minor
from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tests.tuner.families.conv.conv_cases import DEPTHWISE, FORWARD, conv
from tools.flex.allocation import allocation_task
from tuner.families import OPS, clamped
from tuner.families.conv import model
from tuner.families.gemm.tile_config import TileConfig
from tuner.legality import breaches

IMAGE, WEIGHT = (8, 128, 16, 16), (64, 128, 3, 3)


@pytest.mark.contract
@pytest.mark.skipif(major_minor(version("triton")) != "3.8", reason="the rules are those of Triton 3.8")
@pytest.mark.parametrize(
    ("arch", "op", "layout", "config"),
    [
        ("sm_90", "convolution", "channels_last", TileConfig(64, 32, 32, 3, 4)),  # both operands are pipelined
        ("sm_90", "convolution", "contiguous", TileConfig(64, 32, 32, 3, 4)),  # neither is
        ("gfx942", "convolution_bwd_input", "channels_last", TileConfig(64, 64, 32, 3, 4)),  # only the weight
        ("gfx942", "convolution_bwd_weight", "channels_last", TileConfig(128, 32, 64, 2, 2)),  # transposed in rounds
    ],
)
def test_shared_memory_is_what_triton_allocates(worker, arch, op, layout, config):
    problem = conv(op, IMAGE, WEIGHT, padding=1, layout=layout, dtype="bf16")
    allocated, _ = worker("compiler", arch).run(allocation_task(problem, config))
    assert model.estimate(ConfigArray.of(TileConfig, [config]), problem, find_gpu(arch)).shared_bytes[0] == allocated


def test_only_a_forward_kernel_with_several_taps_is_held_to_four_warps():
    config, gpu = TileConfig(128, 64, 32, 2, 8), find_gpu("MI300X")
    for problem, warps in [
        (conv("convolution", IMAGE, WEIGHT), 4),
        (conv("convolution", IMAGE, (64, 128, 1, 1)), 8),
        (conv("convolution_bwd_input", IMAGE, WEIGHT), 8),
    ]:
        assert clamped(config, problem, gpu.arch).num_warps == warps
        assert ("wrong numbers" in breaches(OPS[problem.op], [config], problem, gpu).get(config, "")) == (warps == 4)


def test_the_forward_kernel_launches_every_groups_columns_in_each_group():
    configs, problem = (
        ConfigArray.of(TileConfig, [TileConfig(64, 16, 16, 2, 4)]),
        conv("convolution", IMAGE, (64, 32, 1, 1)),
    )
    assert model.estimate(configs, problem, find_gpu("H100 SXM")).grid_size[0] == (8 * 16 * 16 // 64) * (64 // 16) * 4


@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
def test_the_depthwise_kernel_has_the_others_terms_so_that_one_calibration_serves_them_all(arch):
    gpu = find_gpu(arch)
    first, second = (model.estimate(model.space(problem, gpu), problem, gpu) for problem in (FORWARD, DEPTHWISE))
    assert first.terms_us.keys() == second.terms_us.keys()
