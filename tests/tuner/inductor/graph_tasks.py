"""Worker tasks that compile small programs, and hold each graph's replay against Inductor's code for the original."""

import contextlib
import functools
from unittest import mock

import torch
import torch.nn.functional as F
from torch._inductor import compile_fx, config
from torch._inductor.graph import GraphLowering
from torch.utils import _pytree as pytree

from tuner.captures.model import CapturedGraph, GraphCall
from tuner.families.hooks import kernel_key
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.codegen import MODE_SETTINGS, Generated, Stop
from tuner.inductor.graphs import NotReplayable, StoredGraph, describe_graph
from tuner.inductor.tracing import on_device, trace, trace_captured

CPU = torch.device("cpu")
SECRET = 0.7734375


def training():
    def step(x, weight, scale):
        return (F.layer_norm(F.gelu(x @ weight), (24,), scale).softmax(-1).t() * 2).contiguous().t()

    return step, [torch.randn(*shape, requires_grad=True) for shape in ((12, 16), (16, 24), (24,))]


def saving_16_bits():
    def step(x, weight):
        product = x * weight
        return product @ weight.t(), product.sin()

    return step, [torch.randn(8, 16, dtype=torch.bfloat16, requires_grad=True) for _ in range(2)]


def dynamic():
    def step(x, y):
        torch._check(x.shape[0] <= 64)
        halves = (x * y).reshape(x.shape[0] // 2, -1)
        return halves.sin().sum(1) * x.shape[0] ** 0.5

    x, y = torch.randn(12, 40, requires_grad=True), torch.randn(40)
    torch._dynamo.maybe_mark_dynamic(x, 0)
    return step, [x, y]


def constants():
    def step(x):
        weights, more = torch.tensor([SECRET, 2.5] * 8), torch.tensor([1.5, SECRET] * 8)
        return (x * weights + more).reshape(-1, 4) * torch.tensor([1.0, 2.0, 3.0, -float("inf")])

    return step, [torch.randn(5, 17)[1:, 1:]]


def branches():
    def step(x, cache):
        cache[1:3].add_(1)
        return torch.cond(x.sum() > 0, lambda x: x.cos() * 2, lambda x: x.sin(), (x,))

    return step, [torch.randn(8, 8), torch.zeros(4, 8)]


def data_dependent():
    return lambda x: (x[x > 0] * 2).sum(), [torch.randn(40)]


def replay(program, settings):
    """Each graph's text, whether its replay gives the same code, and its kernels' names for the GPU.

    Autograd cannot run on an absent GPU, so the two are compared as Triton code for the CPU.
    """
    function, inputs = globals()[program]()
    found = []

    def inner(gm, examples, **kwargs):
        text = describe_graph(gm, examples, kwargs, cpu_as_gpu=True)
        eager = StoredGraph(text).eager(CPU)
        code = _code_of(lambda: compile_fx.compile_fx_inner(gm, examples, **kwargs))

        def run(args):
            found.append((text, code, describe_arguments(args)))
            return eager(*args)

        run._boxed_call = True
        return run

    torch._dynamo.reset()
    with _triton_for_cpu(), _tracing_settings():
        backend = functools.partial(compile_fx.compile_fx, inner_compile=inner, config_patches=settings)
        compiled = torch.compile(function, backend=backend, fullgraph=True)
        actual, expected = (_results(step, inputs) for step in (compiled, function))
    if program not in ("constants", "saving_16_bits"):
        torch.testing.assert_close(actual, expected, equal_nan=True)
    return [_replayed(*graph) for graph in found]


def _replayed(text, code, arguments):
    with _triton_for_cpu():
        again = _code_of(lambda: StoredGraph(text).compile({}, CPU))
    traced = trace_captured(CapturedGraph("key", "forward", "", text, (GraphCall(arguments, 1),)))
    on_device(traced.graph, CPU)(*traced.inputs(CPU))
    return {"text": text, "code": code, "again": again, "on_gpu": Generated(traced).code}


def keys_on_a_stood_in_gpu(program):
    """The kernels' keys of a built-in program, and those of its graph when stored and replayed."""
    texts, inner = [], compile_fx.compile_fx_inner

    def describing(gm, examples, **kwargs):
        texts.append(describe_graph(gm, examples, kwargs))
        return inner(gm, examples, **kwargs)

    recording = functools.partial(compile_fx.compile_fx, inner_compile=describing)
    with mock.patch("tuner.inductor.codegen.compile_fx", recording):
        original = Generated(trace(program), MODE_SETTINGS["plain"])
    again = Generated(trace_captured(CapturedGraph("key", "forward", "", texts[0], ())))
    return [list(map(kernel_key, code.sources)) for code in (original, again)]


def refusals():
    graph = torch.fx.symbolic_trace(lambda x: (torch.ops.aten.sin.default(x),))
    text = describe_graph(graph, [torch.ones(4)], {})
    attempts = [
        lambda: describe_graph(graph, [torch.Generator()], {}),
        config.patch(post_grad_custom_post_pass=print)(lambda: describe_graph(graph, [torch.ones(4)], {})),
        lambda: StoredGraph(text.replace("aten.sin", "mine.fused")).eager(CPU),
        lambda: StoredGraph(text.replace('{"op":"aten.sin.default"}', '{"function":"eval"}')).eager(CPU),
    ]
    reasons = []
    for attempt in attempts:
        try:
            attempt()
        except NotReplayable as error:
            reasons.append(str(error))
    return reasons


def attention_on_the_cpu():
    """Raises unless each GPU library's stand-in gives eager's output and gradients."""
    aten = torch.ops.aten
    for attend in (
        lambda *operands: aten._scaled_dot_product_flash_attention(*operands, 0.0, True),
        lambda *operands: aten._scaled_dot_product_efficient_attention(*operands, None, True, 0.0, True),
        lambda *operands: aten._scaled_dot_product_cudnn_attention(*operands, None, True, 0.0, True),
    ):
        operands = [torch.randn(1, 6, 2, 8).transpose(1, 2).requires_grad_() for _ in range(3)]
        results = [attend(*operands)[0], F.scaled_dot_product_attention(*operands, is_causal=True)]
        ours, eager = ([result, *torch.autograd.grad(result.square().sum(), operands)] for result in results)
        torch.testing.assert_close(ours, eager, atol=1e-4, rtol=1e-4)


def _results(function, inputs):
    inputs = [tensor.clone() if not tensor.any() else tensor for tensor in inputs]
    result = torch.cat([part.flatten() for part in pytree.tree_leaves(function(*inputs))])
    learnt = [tensor for tensor in inputs if tensor.requires_grad]
    return pytree.tree_leaves([result, inputs, torch.autograd.grad(result.square().sum(), learnt) if learnt else []])


def _code_of(compile_graph):
    def stop(graph):
        raise Stop(graph.codegen()[0].value)

    try:
        with mock.patch.object(GraphLowering, "compile_to_module", stop):
            compile_graph()
    except Stop as stopped:
        return [code for line in stopped.args[0].splitlines() if (code := line.partition("#")[0].strip())]


@contextlib.contextmanager
def _triton_for_cpu():
    with config.patch(cpu_backend="triton", fx_graph_cache=False, compile_threads=1):
        yield


@contextlib.contextmanager
def _tracing_settings():
    with (
        torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True),
        torch._functorch.config.patch(enable_autograd_cache=False),
    ):
        yield
