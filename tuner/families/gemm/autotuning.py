"""When Inductor uses its GEMM templates, and when it fuses an epilogue into one."""

from collections.abc import Hashable, Iterable, Mapping

from roofline.config_array import ConfigArray, Mask
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families.autotuning import Autotuning
from tuner.families.gemm.model.fusion import expected_fused_spills, has_room_for_epilogue
from tuner.families.gemm.model.tiling import tiling_of
from tuner.families.gemm.switches import PERSISTENT_SWITCH
from tuner.families.gemm.templates import BLOCK_SCALINGS, BLOCKWISE, ONLY_SPLITS_FROM, why_template_cannot_serve
from tuner.families.gemm.types import GemmConfig, GemmProblem

_LEAST_SMS = 68  # Inductor's `is_big_gpu`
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

    def why_only_library(self, problem: GemmProblem, gpu: Gpu, switches: Mapping[str, str] | None) -> str | None:
        if problem.scaling not in BLOCK_SCALINGS:
            return None
        if reason := why_template_cannot_serve(BLOCKWISE, gpu.arch, problem.op, problem.traits()):
            return reason
        if switches is None or PERSISTENT_SWITCH.is_set_in(switches):
            return None
        return f"block-wise scales get a Triton kernel only after switching on {PERSISTENT_SWITCH}"

    def why_not_offered(self, problem: GemmProblem, gpu: Gpu, configs: Iterable[GemmConfig]) -> str | None:
        if any(config.k_split for config in configs):
            return _why_decomposed(problem)
        return self.why_bypassed(problem, gpu)

    def why_bypassed(self, problem: GemmProblem, gpu: Gpu) -> str | None:
        """The shapes that Inductor decomposes before it looks for a template, or in place of the usual one."""
        if reason := _why_decomposed(problem):
            return reason
        if not gpu.is_amd and problem.op == "mm" and problem.k >= ONLY_SPLITS_FROM * max(problem.m, problem.n):
            depth = f"whose k is {ONLY_SPLITS_FROM} times its m and n"
            return f"on NVIDIA, Inductor splits an mm {depth} into batched products"
        return None

    def fuses(self, fused_spills: int) -> bool:
        return fused_spills <= _MOST_FUSED_SPILLS

    def fusion_key(self, config: GemmConfig) -> Hashable:
        return config.block_m, config.block_n, config.num_warps, config.template(), config.epilogue_subtile

    def likely_fuses(self, configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> Mask:
        """A split's sum is an ordinary reduction, with no epilogue to lose."""
        return (expected_fused_spills(tiling_of(configs, problem, gpu)) <= _MOST_FUSED_SPILLS) | (configs.k_split > 0)

    def surely_fuses(self, config: GemmConfig, binary: Binary, problem: GemmProblem, gpu: Gpu) -> bool:
        if config.k_split:
            return True
        configs = ConfigArray.of(GemmConfig, [config])
        has_room = has_room_for_epilogue(tiling_of(configs, problem, gpu), binary.registers)
        return not binary.spills and bool(has_room[0] and self.likely_fuses(configs, problem, gpu)[0])


def _why_decomposed(problem: GemmProblem) -> str | None:
    has_vector = 1 in (problem.m, problem.n)
    if problem.op in ("mm", "bmm") and has_vector and problem.k > 1:
        return "with coordinate descent on, Inductor makes a reduction of a product whose m or n is 1"
    if problem.k == 1 and (problem.op in ("mm", "bmm") or (problem.op == "addmm" and not has_vector)):
        return "Inductor makes a pointwise kernel of a product whose k is 1"
    return None
