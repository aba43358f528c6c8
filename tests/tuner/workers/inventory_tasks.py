"""Worker tasks that take the inventory of Inductor's own output code, and of wrappers written around its kernels."""

from unittest import mock

import torch
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from tuner.captures.model import CapturedGraph, GraphCall, TensorSpec
from tuner.families.gemm.lowering import lower_with
from tuner.inductor import codegen
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.tracing import Traced
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.inventory import take_inventory


def graph_of(code, count=1):
    inputs = describe_arguments(code.traced.inputs(torch.device("cpu")), with_bounds=True)
    return CapturedGraph("0" * 16, "forward", code.code, "", (GraphCall(inputs, count),))


def of_wrapper(body, inputs, header="", tf32=False):
    """`body` replaces the wrapper of an addition of two 8x64 tensors, whose kernel it may launch as `add`."""
    code = codegen.generated("add:8x64:bf16")
    source = code.sources[0].replace("index=0", "index=3")
    text = code.code.partition("# kernel path")[0] + f"add = async_compile.triton({code.names[0]!r}, {source!r})\n"
    text += f"{header}\ndef call(args):\n{body}"
    return take_inventory(CapturedGraph("0" * 16, "backward", text, "", (GraphCall(inputs, 2),), tf32))


def of_template(problem, config):
    """The GEMM as max-autotune emits it, with an epilogue."""
    kernel = kernel_for(problem)
    return take_inventory(graph_of(lower_with(kernel.traced(fused=True), problem.dtype, config)))


def of_symbolic_rows(counts_by_rows):
    """A softmax and a GEMM, compiled once for any number of rows."""
    shapes = ShapeEnv()
    symbol = shapes.create_symbol(5, ConstantSource("rows"), DimDynamic.DYNAMIC)
    rows = shapes.create_symintnode(symbol, hint=5, source=ConstantSource("rows"))
    with FakeTensorMode(shape_env=shapes):
        inputs = [rows, torch.empty(rows, 32, device="cuda:0"), torch.empty(32, 16, device="cuda:0")]
    graph = make_fx(lambda _, x, weight: (x.softmax(1) @ weight,))(5, torch.empty(5, 32), torch.empty(32, 16))
    with mock.patch.object(codegen, "_fake_inputs", return_value=inputs):
        code = codegen.Generated(Traced(graph, None))
    weight = TensorSpec("float32", (32, 16), (16, 1))
    calls = [
        GraphCall((rows, TensorSpec("float32", (rows, 32), (32, 1)), weight), count)
        for rows, count in counts_by_rows.items()
    ]
    return take_inventory(CapturedGraph("0" * 16, "forward", code.code, "", tuple(calls)))
