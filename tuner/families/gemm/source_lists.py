"""Where PyTorch's source lists the GEMM configs, and what Inductor does to a config that is added there."""

import ast
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from autotune_configs.names import VENDORS
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.gemm.types import GemmConfig
from tuner.families.source_lists.config_calls import Signature
from tuner.families.source_lists.template_heuristics import TemplateList

_ATTRIBUTES = {"mm": "mm_configs", "scaled_mm": "scaled_mm_configs", "int_mm": "int8_mm_configs"}


class GemmList(TemplateList):
    def assumed_signature(self, class_name: str) -> Signature:
        if class_name == "ROCmGemmConfig":
            positional = (*self.required_knobs, "matrix_instr_nonkdim", "waves_per_eu", "kpack")
            return Signature(positional, defaults={"matrix_instr_nonkdim": 16})
        return super().assumed_signature(class_name)

    def claims(self, call: ast.Call, scope: str) -> bool:
        return self.is_config_call(call) and _op_named_by(scope) == self.op

    def writable(self, config: GemmConfig) -> GemmConfig:
        return config if self.vendor == "rocm" else replace(config, **AMD_DEFAULTS)

    def caveats(self, added: Sequence[GemmConfig]) -> Iterator[str]:
        for config in added:
            yield from self._rewrites(config)
        if self.op == "mm" and self.vendor == "rocm":
            yield "from torch 2.14, Origami bypasses the list where rocm-origami is installed"
        elif self.op == "mm":
            yield "Inductor's lists for other devices, such as XPU, start from this one"

    def _rewrites(self, config: GemmConfig) -> Iterator[str]:
        if config.num_warps > config.block_m * config.block_n // 256:
            yield "Inductor will cap num_warps at block_m * block_n / 256"
        least_block_k = 128 if self.vendor == "rocm" else 32
        if self.op == "scaled_mm" and config.block_k < least_block_k:
            yield "Inductor will drop a block_k under 32, or under 128 on gfx950 and RDNA"
        if self.vendor != "rocm":
            return
        if config.num_stages != 2:
            yield "Inductor will rewrite num_stages to 2"
        if config.waves_per_eu not in (0, 8 // config.num_warps):
            yield "Inductor will rewrite a non-zero waves_per_eu to 8 // num_warps"
        if any(name in AMD_DEFAULTS for name in config.knobs()):
            knobs = "waves_per_eu, matrix_instr_nonkdim or kpack"
            yield f"Inductor does not pass {knobs} to the compiler (2.11: only kpack)"


def gemm_lists() -> Iterator[GemmList]:
    for vendor in VENDORS:
        for op, attribute in _ATTRIBUTES.items():
            yield GemmList(vendor, op, attribute, "GemmConfig", GemmConfig)


def _op_named_by(scope: str) -> str:
    if "scaled" in scope:
        return "scaled_mm"
    if "int8" in scope:
        return "int_mm"
    return "mm"
