"""Built-in programs for the kernels of a transformer's training and decode steps, fused as they are in a model.

They have the form of those in programs.py. A backward pass takes what its forward pass saved as random inputs.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

New = Callable[..., torch.Tensor]
Call = tuple[Callable[..., Any], list[torch.Tensor]]
Tensors = list[torch.Tensor]

_EPSILON = 1e-5
_LEARNING_RATE, _WEIGHT_DECAY, _BETAS = 3e-4, 0.1, (0.9, 0.95)
_TEMPERATURE = 0.7


def random_indices(new: New, count: int, limit: int) -> torch.Tensor:
    return (new(count).float().abs() * 1e6).long() % limit


def add_rms_norm(new: New, rows: int, columns: int) -> Call:
    """The residual add and the norm between two blocks."""

    def forward(x: torch.Tensor, residual: torch.Tensor, weight: torch.Tensor) -> Tensors:
        stream = x + residual
        wide = stream.float()
        scale = torch.rsqrt(wide.square().mean(1, keepdim=True) + _EPSILON)
        return [(wide * scale).to(x.dtype) * weight, stream, scale]

    return forward, [new(rows, columns), new(rows, columns), new(columns)]


def add_rms_norm_backward(new: New, rows: int, columns: int) -> Call:
    """The residual stream's gradient alone, as when the norm's weight is frozen."""
    backward, inputs = add_rms_norm_gradients(new, rows, columns)
    return lambda *tensors: backward(*tensors)[0], inputs


def add_rms_norm_gradients(new: New, rows: int, columns: int) -> Call:
    """The gradients of the stream and the weight, which Inductor may join in one mix-order reduction."""

    def backward(*inputs: torch.Tensor) -> Tensors:
        grad, stream_grad, x, scale, weight = (tensor.float() for tensor in inputs)
        normed, weighted = x * scale, grad * weight
        x_grad = (weighted - normed * (weighted * normed).mean(1, keepdim=True)) * scale
        return [total.to(inputs[0].dtype) for total in (x_grad + stream_grad, (grad * normed).sum(0))]

    return backward, [new(rows, columns), new(rows, columns), new(rows, columns), new(rows, 1), new(columns)]


def layer_norm_gradients(new: New, rows: int, columns: int) -> Call:
    """The gradients of the input, the weight and the bias, which may be one mix-order reduction too."""

    def backward(*inputs: torch.Tensor) -> Tensors:
        grad, x, mean, scale, weight = (tensor.float() for tensor in inputs)
        normed, weighted = (x - mean) * scale, grad * weight
        centred = weighted - weighted.mean(1, keepdim=True) - normed * (weighted * normed).mean(1, keepdim=True)
        return [total.to(inputs[0].dtype) for total in (centred * scale, (grad * normed).sum(0), grad.sum(0))]

    return backward, [new(rows, columns), new(rows, columns), new(rows, 1), new(rows, 1), new(columns)]


def softmax_backward(new: New, rows: int, columns: int) -> Call:
    def backward(*inputs: torch.Tensor) -> torch.Tensor:
        grad, probabilities = (tensor.float() for tensor in inputs)
        weighted = grad * probabilities
        return (weighted - probabilities * weighted.sum(1, keepdim=True)).to(inputs[0].dtype)

    return backward, [new(rows, columns), new(rows, columns)]


def cross_entropy(new: New, rows: int, vocabulary: int) -> Call:
    def forward(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(logits.float(), labels)

    return forward, [new(rows, vocabulary), random_indices(new, rows, vocabulary)]


def cross_entropy_backward(new: New, rows: int, vocabulary: int) -> Call:
    """As autograd has it: the loss's gradient is placed at each label, and then goes through the log-softmax."""

    def backward(logits: torch.Tensor, log_sum: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        is_label = torch.arange(vocabulary, device=logits.device) == labels[:, None]
        grad = torch.where(is_label, -1 / rows, 0.0)
        return (grad - (logits.float() - log_sum).exp() * grad.sum(1, keepdim=True)).to(logits.dtype)

    return backward, [new(rows, vocabulary), new(rows, 1).float(), random_indices(new, rows, vocabulary)]


def gradient_norm(new: New, rows: int, columns: int) -> Call:
    """One tensor's share of gradient clipping. Inductor splits it in two kernels or more."""
    return lambda grad: grad.float().square().sum().sqrt(), [new(rows, columns)]


def argmax(new: New, rows: int, vocabulary: int) -> Call:
    """Greedy decoding, over logits at a temperature."""
    return lambda logits: (logits.float() / _TEMPERATURE).argmax(1), [new(rows, vocabulary)]


def rope(new: New, tokens: int, heads: int, width: int) -> Call:
    def rotate(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
        first, second = x.chunk(2, dim=2)
        return x * cos + torch.cat([-second, first], dim=2) * sin

    return rotate, [new(tokens, heads, width), new(tokens, 1, width), new(tokens, 1, width)]


def swiglu_backward(new: New, rows: int, columns: int) -> Call:
    def backward(*inputs: torch.Tensor) -> Tensors:
        grad, gate, up = (tensor.float() for tensor in inputs)
        opened = gate.sigmoid()
        gate_grad = grad * up * opened * (1 + gate * (1 - opened))
        return [result.to(inputs[0].dtype) for result in (gate_grad, grad * gate * opened)]

    return backward, [new(rows, columns), new(rows, columns), new(rows, columns)]


def gelu_backward(new: New, rows: int, columns: int) -> Call:
    return torch.ops.aten.gelu_backward, [new(rows, columns), new(rows, columns)]


def embedding(new: New, rows: int, vocabulary: int, columns: int) -> Call:
    return F.embedding, [random_indices(new, rows, vocabulary), new(vocabulary, columns)]


def kv_cache_update(new: New, heads: int, length: int, width: int) -> Call:
    """One token's keys, written in place at its position. `heads` counts those of the whole batch."""

    def update(cache: torch.Tensor, position: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        return cache.index_copy_(1, position, keys)

    return update, [new(heads, length, width), random_indices(new, 1, length), new(heads, 1, width)]


def adamw(new: New, rows: int, columns: int) -> Call:
    """One parameter's update, in place and with its state in fp32, late enough that bias correction is 1."""

    def step(weight: torch.Tensor, grad: torch.Tensor, mean: torch.Tensor, square: torch.Tensor) -> Tensors:
        wide = grad.float()
        mean.lerp_(wide, 1 - _BETAS[0])
        square.lerp_(wide.square(), 1 - _BETAS[1])
        change = mean / (square.sqrt() + _EPSILON) + _WEIGHT_DECAY * weight
        return [weight.sub_(_LEARNING_RATE * change), mean, square]

    weight, mean, square = (new(rows, columns).float() for _ in range(3))
    return step, [weight, new(rows, columns), mean, square.abs()]


STEP_PROGRAMS: tuple[Callable[..., Call], ...] = (
    *(add_rms_norm, add_rms_norm_backward, add_rms_norm_gradients, layer_norm_gradients),
    *(softmax_backward, cross_entropy, cross_entropy_backward, gradient_norm, argmax),
    *(rope, swiglu_backward, gelu_backward, embedding, kv_cache_update, adamw),
)
