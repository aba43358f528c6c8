"""When Inductor uses its GEMM templates, and when it fuses an epilogue into one."""

from collections.abc import Hashable

from roofline.config_array import ConfigArray, Mask
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families.autotuning import Autotuning
from tuner.families.gemm.model.fusion import expected_fused_spills, has_room_for_epilogue
from tuner.families.gemm.model.tiling import tiling_of
from tuner.families.gemm.types import GemmConfig, GemmProblem

_LEAST_SMS = 68  # Inductor's `is_big_gpu`
_DEEP_K = 64  # twice its `decompose_k_threshold`, from which on it does not offer the template
_MOST_FUSED_SPILLS = 8  # above this, Inductor's benchmark of a fused kernel gives infinity, on ROCm too


class GemmAutotuning(Autotuning):
    def why_unused(self, gpu: Gpu) -> str | None:
        """On ROCm, Inductor goes by the arch's generation, whatever the number of CUs."""
        if gpu.is_amd:
            generation = int(gpu.arch[3:-2])
            if generation < 9 or generation == 10:
                return f"Inductor uses no GEMM template on {gpu.arch}, so it always calls the library"
        elif gpu.reported_cus < _LEAST_SMS:
            return (
                f"Inductor uses no GEMM template on a GPU with fewer than {_LEAST_SMS} SMs, "
                f"and {gpu.name} has {gpu.reported_cus}, so it always calls the library"
            )
        return None

    def why_bypassed(self, problem: GemmProblem, gpu: Gpu) -> str | None:
        """The shapes that Inductor decomposes before it looks for a template, or in place of one."""
        has_vector = 1 in (problem.m, problem.n)
        if problem.op in ("mm", "bmm") and has_vector and problem.k > 1:
            return "with coordinate descent on, Inductor makes a reduction of a product whose m or n is 1"
        if problem.k == 1 and (problem.op in ("mm", "bmm") or (problem.op == "addmm" and not has_vector)):
            return "Inductor makes a pointwise kernel of a product whose k is 1"
        if not gpu.is_amd and problem.op == "mm" and problem.k >= _DEEP_K * max(problem.m, problem.n):
            return f"on NVIDIA, Inductor splits an mm whose k is {_DEEP_K} times its m and n into batched products"
        return None

    def fuses(self, fused_spills: int) -> bool:
        return fused_spills <= _MOST_FUSED_SPILLS

    def fusion_key(self, config: GemmConfig) -> Hashable:
        return config.block_m, config.block_n, config.num_warps

    def likely_fuses(self, configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> Mask:
        return expected_fused_spills(tiling_of(configs, problem, gpu)) <= _MOST_FUSED_SPILLS

    def surely_fuses(self, config: GemmConfig, binary: Binary, problem: GemmProblem, gpu: Gpu) -> bool:
        configs = ConfigArray.of(GemmConfig, [config])
        has_room = has_room_for_epilogue(tiling_of(configs, problem, gpu), binary.registers)
        return not binary.spills and bool(has_room[0] and self.likely_fuses(configs, problem, gpu)[0])
