"""When Inductor uses its convolution templates, and when it fuses an epilogue into one."""

from collections.abc import Hashable

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray, Mask
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families.autotuning import Autotuning
from tuner.families.conv.geometry import CHANNELS_LAST, CONV_DEPTHWISE, CONV_FORWARD, CONV_GRADIENTS
from tuner.families.conv.model.tiling import conv_tiling
from tuner.families.conv.types import ConvProblem
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.model.fusion import expected_fused_spills, has_room_for_epilogue

_GEMM = GemmAutotuning()  # one test of the GPU, and one limit on spills, hold for all of Inductor's templates


class ConvAutotuning(Autotuning):
    def why_unused(self, gpu: Gpu) -> str | None:
        reason = _GEMM.why_unused(gpu)
        return reason and reason.replace("GEMM", "convolution")

    def why_no_template(self, problem: ConvProblem, gpu: Gpu) -> str | None:
        if problem.op in CONV_GRADIENTS and not gpu.is_amd:
            return "Inductor uses its templates for backward and transposed convolutions only on ROCm"
        if problem.op == CONV_FORWARD and problem.geometry.is_matmul:
            return "max-autotune makes an mm of a channels-last 1x1 convolution, so tune that op"
        return None

    def why_bypassed(self, problem: ConvProblem, gpu: Gpu) -> str | None:
        return self.why_no_template(problem, gpu)

    def fuses(self, fused_spills: int) -> bool:
        return _GEMM.fuses(fused_spills)

    def fusion_key(self, config: Config) -> Hashable:
        """The output tile and the warps."""
        knobs = config.knobs()
        return *(knobs.get(name) for name in ("block_m", "block_n", "block_l", "block_c")), knobs["num_warps"]

    def likely_fuses(self, configs: ConfigArray, problem: ConvProblem, gpu: Gpu) -> Mask:
        if problem.op == CONV_DEPTHWISE or _has_no_fusion_to_lose(problem):
            return np.ones(len(configs), bool)
        return np.vectorize(self.fuses, otypes=[bool])(expected_fused_spills(conv_tiling(configs, problem, gpu)))

    def surely_fuses(self, config: Config, binary: Binary, problem: ConvProblem, gpu: Gpu) -> bool:
        if _has_no_fusion_to_lose(problem):
            return True
        if binary.spills or problem.op == CONV_DEPTHWISE:
            return False
        configs = ConfigArray.of(type(config), [config])
        return bool(has_room_for_epilogue(conv_tiling(configs, problem, gpu), binary.registers)[0])


def _has_no_fusion_to_lose(problem: ConvProblem) -> bool:
    """Inductor's scheduler does not match a channels-last template's store with the load of the op after it."""
    return problem.layout == CHANNELS_LAST
