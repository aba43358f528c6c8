"""Inductor's convolution templates: forward in 2D and 3D, the two gradients in 2D, and depthwise in 1D."""

from tuner.families.base import Family, Op
from tuner.families.conv import geometry, model
from tuner.families.conv.autotuning import ConvAutotuning
from tuner.families.conv.choices import ConvChoices
from tuner.families.conv.hook import conv_patches
from tuner.families.conv.pin_hook import conv_pin_patches
from tuner.families.conv.readers import READERS
from tuner.families.conv.rules import CONV_DTYPES, ConvRules
from tuner.families.conv.shapes import ConvShapes
from tuner.families.conv.source_lists import conv_lists
from tuner.families.conv.types import ConvProblem, conv_schema
from tuner.families.conv.workloads import WORKLOADS, WORKLOADS_BY_OP


def _op(name: str) -> Op:
    return Op(
        name=name,
        dtypes=CONV_DTYPES[:-1] if name == geometry.CONV_DEPTHWISE else CONV_DTYPES,
        schema=conv_schema(name),
        model=model,
        kernel="tuner.families.conv.kernel:ConvKernel",
        has_library=True,
        fuses_epilogue=True,
        selected_with=None if name == geometry.CONV_FORWARD else geometry.CONV_FORWARD,
    )


FAMILY = Family(
    name="conv",
    title="convolution",
    problem_type=ConvProblem,
    ops=tuple(map(_op, geometry.CONV_OPS)),
    shapes=ConvShapes(),
    rules=ConvRules(),
    hook=conv_patches,
    pin_hooks=(conv_pin_patches,),
    carried=(geometry.__name__,),
    source_lists=tuple(conv_lists()),
    workloads=WORKLOADS,
    workloads_by_op=WORKLOADS_BY_OP,
    readers=READERS,
    capture="tuner.families.conv.capture:convolutions_in",
    autotuning=ConvAutotuning(),
    choices=ConvChoices(),
    cross_compiled=(1, 1),  # a kernel that gathers its operands takes seconds, and a model has dozens of shapes
    usual_compile_s=1.0,
    caveat="The model of convolutions has the GEMM model's constants, and was checked against no timing.",
)
