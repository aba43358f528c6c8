"""The kernels that Inductor generates as loops over a tensor: pointwise, reduction and persistent_reduction."""

from tuner.families.base import Family, Op
from tuner.families.loops import model
from tuner.families.loops.autotuning import LoopAutotuning
from tuner.families.loops.choice_hook import choice_patches
from tuner.families.loops.choices import LoopChoices
from tuner.families.loops.computed_stock import LoopStock
from tuner.families.loops.hook import loop_patches
from tuner.families.loops.pin_hook import foreach_pin_patches, loop_pin_patches, split_search_patches
from tuner.families.loops.rules import LOOP_OPS, LoopRules
from tuner.families.loops.shapes import LoopShapes
from tuner.families.loops.source_lists import loop_lists
from tuner.families.loops.types import LoopProblem, loop_schema
from tuner.families.loops.workloads import PROGRAMS_BY_WORKLOAD


def _op(name: str) -> Op:
    return Op(
        name=name,
        dtypes=("fp16", "bf16", "fp32"),
        schema=loop_schema(reduces=name != "pointwise"),
        model=model,
        kernel="tuner.families.loops.kernel:LoopKernel",
        lacks_sweeps=name != "pointwise",
    )


FAMILY = Family(
    name="loops",
    title="pointwise and reduction",
    problem_type=LoopProblem,
    ops=tuple(map(_op, LOOP_OPS)),
    shapes=LoopShapes(),
    rules=LoopRules(),
    hook=loop_patches,
    pin_hooks=(choice_patches, loop_pin_patches, foreach_pin_patches, split_search_patches),
    source_lists=tuple(loop_lists()),
    programs=PROGRAMS_BY_WORKLOAD,
    capture="tuner.families.loops.capture:loop_in",
    autotuning=LoopAutotuning(),
    choices=LoopChoices(),
    computed_stock=LoopStock(),
    caveat="The model of pointwise and reduction kernels has been checked only on 42 kernels, on one H200.",
)
