"""Worker tasks that check convolution kernels, and lower programs with convolutions under a table."""

import re
import runpy
from unittest import mock

import torch
from torch._inductor.select_algorithm import AlgorithmSelectorCache
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from tuner.captures.model import CapturedGraph, GraphCall
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.codegen import Generated
from tuner.inductor.tracing import Traced
from tuner.workers.tasks import measuring
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.inventory import take_inventory
from tuner.workers.tasks.verifying import installed


def errors(problem, configs):
    return [timing.error for timing in measuring.measure(problem, configs, None).timings.values()]


def error_with_a_spoilt_reference(problem, config):
    (expected,) = measuring._operands_for(problem).expected
    expected *= 1.1
    (error,) = errors(problem, [config])
    expected /= 1.1
    return error


def timed_and_emitted(installation, problem, config):
    """The kernel's code and options as the tuner times it, and as Inductor writes it under the table."""
    kernel = kernel_for(problem)
    with installed(installation):
        emitted = kernel.as_emitted(config, False)
    return [
        (re.sub(r"def \w+\(", "def (", each.autotuner.fn.src, count=1), each.autotuner.triton_meta["backend_options"])
        for each in (kernel.render(config), emitted)
    ]


def _forward(image, weight):
    return (torch.nn.functional.conv2d(image, weight, padding=1).relu(),)


def _transposed(image, weight):
    return (torch.nn.functional.conv_transpose2d(image, weight, stride=2, padding=1, output_padding=1),)


def _backward(image, weight):
    settings = [1, 1], [1, 1], [1, 1], False, [0, 0], 1, [True, True, False]
    return torch.ops.aten.convolution_backward(image.neg(), image, weight, None, *settings)[:2]


def lowered(table, program, settings):
    """Lower a 3x3 convolution of 2x16x6x6 with the last choice as the winner.

    Returns the names of each autotuning's choices, the code, its rows in a capture, and the pins that were hit.
    """

    def inputs(device):
        return [torch.empty(shape, dtype=torch.float16, device=device) for shape in ((2, 16, 6, 6), (16, 16, 3, 3))]

    with FakeTensorMode():
        function = {"forward": _forward, "transposed": _transposed, "backward": _backward}[program]
        traced = Traced(make_fx(function)(*inputs("cpu")), inputs)
    choices_seen, stock_select = [], AlgorithmSelectorCache.__call__

    def select(cache, name, choices, *args, **kwargs):
        choices_seen.append([re.sub(r"_\d+$", "", choice.name) for choice in choices])
        return stock_select(cache, name, choices[-1:], *args, **kwargs)

    table = runpy.run_path(table)
    with mock.patch.object(AlgorithmSelectorCache, "__call__", select):
        table["install"]()
        try:
            code = Generated(traced, {"layout_optimization": False} | settings).code
        finally:
            table["uninstall"]()
    calls = [GraphCall(describe_arguments(inputs("meta")), 1)]
    rows = take_inventory(CapturedGraph(key="graph", pass_="forward", code=code, graph="", calls=calls)).rows
    found = [row.problem or row.skipped for row in rows if re.search("^(?!triton_poi).*(conv|call_aten)", row.name)]
    return choices_seen, code, found, [hit["key"] for hit in table["pin_report"]()["hits"]]
