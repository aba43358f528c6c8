"""The GEMMs in profiler traces, AUTOTUNE logs, output code and operator counts."""

import functools
import re
from collections.abc import Sequence
from typing import ClassVar

from autotune_configs.configs import Config, make_config
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem
from tuner.families.gemm.assumptions import with_unstated_layout
from tuner.families.gemm.readers.aten import SIGNATURES, aten_problem
from tuner.families.gemm.readers.fused_kernels import fused_kernel_problem, is_gemm_kernel
from tuner.families.gemm.readers.templates import gemm_in_template
from tuner.families.gemm.templates import PERSISTENT_MM, TEMPLATES_BY_UID, template_knobs
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.families.reading import AutotuneChoice, CallReader, LoggedTemplate, LoggedTensors
from tuner.formats.tally import Skipped, Tally

_TEMPLATE_CHOICE = re.compile(r"triton_(\w+)_\d+")
_SPLIT_CHOICE = re.compile(r"decompose_k_mm_(\d{1,7})_split(?:_\d+)?")
_EARLIER_NAMES = {"scaled_mm": USUAL_TEMPLATE, "scaled_mm_bias": USUAL_TEMPLATE, "scaled_mm_device_tma": PERSISTENT_MM}
_LIBRARY_CHOICES = {"mm", "addmm", "bias_addmm", "bmm", "baddbmm", "_int_mm", "_scaled_mm"}
# Tensile's kernels begin with Cijk_A, and cuBLAS's newer ones with nvjet. wvSplitK is vLLM's for a few rows.
_GEMM_KERNEL = re.compile(r"^cijk_a|nvjet|gemm|gemv|matmul|wvsplitk|scaled_mm", re.IGNORECASE)
_OTHER_KERNEL = re.compile(r"^triton_|fprop|dgrad|wgrad|implicit|flash|fmha|moe|grouped|splitk_?reduce", re.IGNORECASE)


class GemmCalls(CallReader):
    NOUN = "GEMM"
    OP_NAMES = tuple(SIGNATURES)
    IMPLIED_DTYPES: ClassVar = {"int_mm": "int8", "scaled_mm": "fp8"}
    LIBRARY_ALIASES: ClassVar = {"bias_addmm": "addmm"}
    TEMPLATE_WARNING = "the shapes of fused Triton GEMMs are inferred from their buffers; an eager trace is exact"

    def problem(self, op_name: str, tensors: LoggedTensors) -> Problem:
        return aten_problem(op_name, tensors)

    def without_strides(self, problem: GemmProblem, tally: Tally) -> Problem:
        return with_unstated_layout(problem, tally)

    def is_gpu_kernel(self, name: str) -> bool:
        if name.startswith("triton_tem_"):
            return is_gemm_kernel(name)
        return bool(_GEMM_KERNEL.search(name)) and not _OTHER_KERNEL.search(name)

    def reads_template(self, kernel_name: str) -> bool:
        return is_gemm_kernel(kernel_name)

    def template_problem(self, kernel_name: str, buffers: LoggedTensors) -> Problem:
        return fused_kernel_problem(kernel_name, buffers)

    def stated_problem(self, template: LoggedTemplate) -> Problem | None:
        return gemm_in_template(template)

    def autotuned_problem(self, op_name: str, tensors: LoggedTensors, choices: Sequence[AutotuneChoice]) -> Problem:
        """The choices tell whether fp32 ran as tf32, and whether a bias is broadcast."""
        has_fp32 = any("float32" in tensor.dtype for tensor in tensors)
        uses_tf32 = has_fp32 and any("ALLOW_TF32=True" in choice.description for choice in choices)
        broadcast_bias = any(choice.name == "bias_addmm" for choice in choices)  # offered for no other bias
        return _autotuned_problem(op_name, tensors, uses_tf32, broadcast_bias)

    def choice_config(self, problem: Problem, choice: AutotuneChoice, tally: Tally) -> Config | None:
        if choice.name in _LIBRARY_CHOICES:
            return None
        if split := _SPLIT_CHOICE.fullmatch(choice.name):
            return make_config(GemmConfig, {"k_split": int(split[1])})
        template, settings = _template_named(choice.name), choice.settings()
        knobs = {name: settings[name] for name in GemmConfig.__struct_fields__ if name in settings}
        if not knobs:
            raise Skipped("a choice without its config, which older versions do not print")
        config = make_config(GemmConfig, knobs | template_knobs(template, settings.get("epilogue_subtile", 1)))
        if "matrix_instr_nonkdim" in choice.description:
            tally.warn("Inductor prints the three AMD knobs, but may not have given them to the compiler")
        return config


def _template_named(choice_name: str) -> str:
    found = _TEMPLATE_CHOICE.fullmatch(choice_name)
    template = found and TEMPLATES_BY_UID.get(f"triton::{found[1]}", _EARLIER_NAMES.get(found[1]))
    if template is None:
        raise Skipped("a choice of a template that is not tuned")
    return template


@functools.lru_cache(maxsize=1 << 15)
def _autotuned_problem(op_name: str, logged: LoggedTensors, uses_tf32: bool, broadcast_bias: bool) -> Problem:
    tensors = list(logged)
    if uses_tf32:
        tensors = [tensor._replace(dtype=tensor.dtype.replace("torch.float32", "tf32")) for tensor in tensors]
    is_older_log = not any(tensor.strides for tensor in tensors)
    if is_older_log and broadcast_bias and tensors:
        tensors[0] = tensors[0]._replace(strides=(0, 1))
    return aten_problem(op_name, tensors)
