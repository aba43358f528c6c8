"""Inductor's GEMM templates, for mm, addmm, bmm, baddbmm, scaled_mm and int_mm."""

from tuner.families.base import Family, Op
from tuner.families.gemm import model
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.choices import GemmChoices
from tuner.families.gemm.hook import gemm_patches
from tuner.families.gemm.model.template_spaces import template_space
from tuner.families.gemm.nvidia_heuristics import nvidia_heuristics
from tuner.families.gemm.pin_hook import gemm_pin_patches
from tuner.families.gemm.pin_passes import padding_patches, sum_of_products_patches, vector_product_patches
from tuner.families.gemm.readers import READERS
from tuner.families.gemm.rules import GemmRules
from tuner.families.gemm.shapes import GemmShapes
from tuner.families.gemm.source_lists import gemm_lists
from tuner.families.gemm.switches import SWITCHES
from tuner.families.gemm.types import GemmProblem, gemm_schema
from tuner.families.gemm.workloads import WORKLOADS, WORKLOADS_BY_OP


def _op(name: str, kernel: str, dtypes: tuple[str, ...] = ("fp16", "bf16", "fp32", "tf32")) -> Op:
    return Op(
        name=name,
        dtypes=dtypes,
        schema=gemm_schema(name),
        model=model,
        kernel=f"tuner.families.gemm.{kernel}",
        has_library=True,
        fuses_epilogue=True,
        template_space=template_space,
    )


FAMILY = Family(
    name="gemm",
    title="GEMM",
    problem_type=GemmProblem,
    ops=(
        _op("mm", "kernel:Mm"),
        _op("addmm", "kernel:Addmm"),
        _op("bmm", "kernel:Bmm"),
        _op("scaled_mm", "scaled_kernel:ScaledMm", ("fp8",)),
        _op("int_mm", "kernel:IntMm", ("int8",)),
        _op("baddbmm", "kernel:Baddbmm"),
    ),
    shapes=GemmShapes(),
    rules=GemmRules(),
    hook=gemm_patches,
    pin_hooks=(gemm_pin_patches, padding_patches, vector_product_patches, sum_of_products_patches),
    carried=("tuner.families.gemm.templates",),
    source_lists=tuple(gemm_lists()),
    workloads=WORKLOADS,
    workloads_by_op=WORKLOADS_BY_OP,
    readers=READERS,
    capture="tuner.families.gemm.capture:gemm_in",
    autotuning=GemmAutotuning(),
    switches=SWITCHES,
    choices=GemmChoices(),
    rivals={"nvMatmulHeuristics": nvidia_heuristics},
    cross_compiled=(6, 2),  # more than the default, as shapes that compile alike share them
)
