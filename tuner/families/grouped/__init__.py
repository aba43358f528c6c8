"""Inductor's grouped matmul template, which mixture-of-experts layers use: in bf16, and in fp8 with scales."""

from tuner.families.base import Family, Op
from tuner.families.grouped import model, shared_memory
from tuner.families.grouped.autotuning import GroupedAutotuning, GroupedStock
from tuner.families.grouped.choices import GroupedChoices
from tuner.families.grouped.hook import grouped_patches
from tuner.families.grouped.pin_hook import grouped_pin_patches
from tuner.families.grouped.readers import READERS
from tuner.families.grouped.rules import GROUPED_DTYPES, GROUPED_MM, GroupedRules
from tuner.families.grouped.shapes import GroupedShapes
from tuner.families.grouped.types import SCHEMA, GroupedProblem
from tuner.families.grouped.workloads import WORKLOADS, WORKLOADS_BY_OP

_OP = Op(
    name=GROUPED_MM,
    dtypes=GROUPED_DTYPES,
    schema=SCHEMA,
    model=model,
    kernel="tuner.families.grouped.kernel:GroupedKernel",
    has_library=True,
    lacks_sweeps=True,
)

FAMILY = Family(
    name="grouped",
    title="grouped matmul",
    problem_type=GroupedProblem,
    ops=(_OP,),
    shapes=GroupedShapes(),
    rules=GroupedRules(),
    hook=grouped_patches,
    pin_hooks=(grouped_pin_patches,),
    carried=(shared_memory.__name__,),
    workloads=WORKLOADS,
    workloads_by_op=WORKLOADS_BY_OP,
    readers=READERS,
    capture="tuner.families.grouped.capture:grouped_in",
    autotuning=GroupedAutotuning(),
    choices=GroupedChoices(),
    computed_stock=GroupedStock(),
    computed_stock_is_whole=True,
    cross_compiled=(4, 1),
    usual_compile_s=1.2,  # the medians of a predicted run are 0.9 s for sm_90 and 1.4 s for gfx942
    caveat="The model of grouped matmuls is built on the GEMM model, and is fitted to no timing of its own.",
)
