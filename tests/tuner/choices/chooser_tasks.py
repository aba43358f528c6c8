"""A worker that captures tiny programs, checks numbers in the interpreter, and reads each time off a list."""

import functools
from unittest import mock

from tests import clocked_interpreter

TIMES_US = {"persistent_reduction": 10.0, "reduction": 30.0, "pointwise": 20.0, "mm": 55.0}  # a template takes 60


def set_up(gpu):
    clocked_interpreter.set_up(gpu)

    from tuner.workers.tasks import measuring

    launch_of = measuring.launch_of

    def listed(problem, config):
        launch = launch_of(problem, config)
        launch.made_up_us = TIMES_US[problem.op]
        return launch

    measuring.launch_of = listed


def captured(name):
    """A program's one graph as a capture holds it, called three times; and its inventory."""
    import torch
    from torch._inductor import compile_fx
    from torch._subclasses.fake_tensor import FakeTensorMode
    from torch.fx.experimental.proxy_tensor import make_fx

    from tuner.captures.model import CapturedGraph, GraphCall
    from tuner.inductor.arguments import describe_arguments
    from tuner.inductor.codegen import MODE_SETTINGS, Generated
    from tuner.inductor.graphs import describe_graph
    from tuner.inductor.tracing import Traced
    from tuner.workers.tasks.inventory import take_inventory

    function, shapes, settings = {
        "row_sums": (lambda x: (x.sum(1),), [(2, 1040)], {}),
        "linear": (lambda x, weight: ((x @ weight).relu(),), [(32, 48), (48, 64)], {}),
        "experts": (lambda a, b: (torch._grouped_mm(a.bfloat16(), b.bfloat16()),), [(2, 16, 32), (2, 32, 16)], {}),
        "both_sums": (
            lambda x: (x.sum(1), x.sum(0)),
            [(48, 16)],
            {"triton.mix_order_reduction_non_strict_mode": True},
        ),
    }[name]

    def inputs(device):
        return [torch.empty(shape, device=device) for shape in shapes]

    texts = []

    def describing(gm, examples, **kwargs):
        texts.append(describe_graph(gm, examples, kwargs))
        return compile_fx.compile_fx_inner(gm, examples, **kwargs)

    with FakeTensorMode():
        traced = Traced(make_fx(function)(*inputs("cpu")), inputs)
    recording = functools.partial(compile_fx.compile_fx, inner_compile=describing)
    with mock.patch("tuner.inductor.codegen.compile_fx", recording):
        code = Generated(traced, MODE_SETTINGS["plain"] | settings).code
    graph = CapturedGraph(name, "forward", code, texts[0], (GraphCall(describe_arguments(inputs("meta")), 3),))
    return graph, take_inventory(graph)
