"""Small PyTorch programs from which Inductor generates the built-in pointwise and reduction kernels.

Each takes `new`, which makes a random tensor, and its sizes. It returns a function and that function's inputs.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F

from tuner.inductor.step_programs import STEP_PROGRAMS, Call, New, random_indices

_EPSILON = 1e-5


def sum_inner(new: New, rows: int, columns: int) -> Call:
    return lambda x: x.sum(1), [new(rows, columns)]


def sum_outer(new: New, rows: int, columns: int) -> Call:
    return lambda x: x.sum(0), [new(rows, columns)]


def softmax(new: New, rows: int, columns: int) -> Call:
    return lambda x: x.softmax(1), [new(rows, columns)]


def layer_norm(new: New, rows: int, columns: int) -> Call:
    inputs = [new(rows, columns), new(columns), new(columns)]
    return lambda x, weight, bias: F.layer_norm(x, (columns,), weight, bias), inputs


def rms_norm(new: New, rows: int, columns: int) -> Call:
    def forward(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        wide = x.float()
        return (wide * torch.rsqrt(wide.square().mean(1, keepdim=True) + _EPSILON) * weight).to(x.dtype)

    return forward, [new(rows, columns), new(columns)]


def layer_norm_backward(new: New, rows: int, columns: int) -> Call:
    """The input's gradient. `layer_norm_gradients` has the weight's too."""

    def backward(*inputs: torch.Tensor) -> torch.Tensor:
        grad, x, mean, scale, weight = (tensor.float() for tensor in inputs)
        normed, weighted = (x - mean) * scale, grad * weight
        centred = weighted - weighted.mean(1, keepdim=True) - normed * (weighted * normed).mean(1, keepdim=True)
        return (centred * scale).to(inputs[0].dtype)

    return backward, [new(rows, columns), new(rows, columns), new(rows, 1), new(rows, 1), new(columns)]


def rms_norm_backward(new: New, rows: int, columns: int) -> Call:
    def backward(*inputs: torch.Tensor) -> torch.Tensor:
        grad, x, scale, weight = (tensor.float() for tensor in inputs)
        normed, weighted = x * scale, grad * weight
        return ((weighted - normed * (weighted * normed).mean(1, keepdim=True)) * scale).to(inputs[0].dtype)

    return backward, [new(rows, columns), new(rows, columns), new(rows, 1), new(columns)]


def norm_weight_backward(new: New, rows: int, columns: int) -> Call:
    """The gradients of a norm's weight and bias."""

    def backward(*inputs: torch.Tensor) -> list[torch.Tensor]:
        grad, x, mean, scale = (tensor.float() for tensor in inputs)
        return [total.to(inputs[0].dtype) for total in ((grad * (x - mean) * scale).sum(0), grad.sum(0))]

    return backward, [new(rows, columns), new(rows, columns), new(rows, 1), new(rows, 1)]


def gelu(new: New, rows: int, columns: int) -> Call:
    return lambda x, bias: F.gelu(x + bias), [new(rows, columns), new(columns)]


def swiglu(new: New, rows: int, columns: int) -> Call:
    return lambda gate, up: F.silu(gate) * up, [new(rows, columns), new(rows, columns)]


def add(new: New, rows: int, columns: int) -> Call:
    return torch.add, [new(rows, columns), new(rows, columns)]


def transpose(new: New, rows: int, columns: int) -> Call:
    return lambda x: x.t().contiguous(), [new(rows, columns)]


def permuted_add(new: New, depth: int, rows: int, columns: int) -> Call:
    """Each input is contiguous along another dimension, so Inductor tiles all three."""
    inputs = [new(depth, rows, columns), new(depth, columns, rows), new(rows, columns, depth)]
    return lambda a, b, c: a + b.permute(0, 2, 1) + c.permute(2, 0, 1), inputs


def scatter_add(new: New, rows: int, columns: int) -> Call:
    """Rows added into a table twice as long, with atomics and in fp32, as in an embedding's gradient."""
    targets = 2 * rows

    def scatter(x: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
        return x.new_zeros(targets, columns, dtype=torch.float32).index_add(0, index, x.float())

    return scatter, [new(rows, columns), random_indices(new, rows, targets)]


_BASIC_PROGRAMS: tuple[Callable[..., Call], ...] = (
    *(sum_inner, sum_outer, softmax, layer_norm, rms_norm),
    *(layer_norm_backward, rms_norm_backward, norm_weight_backward),
    *(gelu, swiglu, add, transpose, permuted_add, scatter_add),
)
PROGRAMS = {program.__name__: program for program in _BASIC_PROGRAMS + STEP_PROGRAMS}
