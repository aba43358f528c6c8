"""A program that does all that can get in a recorder's way, and is then killed. It writes down what it saw."""

import json
import os
import signal
import sys
from pathlib import Path

import torch
from torch.nn import functional

from autotune_configs import inductor_tables

SECRET_WEIGHTS = [1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 31415.875] * 2

torch.set_num_threads(1)
torch.manual_seed(0)
inductor_tables.install(unmeasured=True)
facts = {}


class ScaledSine(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, scale, bias):
        ctx.save_for_backward(x)
        return x.sin() * scale + bias

    @staticmethod
    def backward(ctx, gradient):
        return gradient * 2 * ctx.saved_tensors[0].cos(), None, gradient


def attend(x, weight, bias):
    heads = (ScaledSine.apply(x, 2, bias) @ weight).view(2, 2, 8, 8)
    return functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True).softmax(-1).square().sum()


def gradients(function, inputs):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        loss = function(*inputs)
    return torch.autograd.grad(loss, inputs)


inputs = [torch.randn(shape, requires_grad=True) for shape in ((16, 16), (16, 16), (16,))]
compiled_attend = torch.compile(attend)
pairs = zip(gradients(compiled_attend, inputs), gradients(attend, inputs), strict=True)
facts["same_gradients"] = all(torch.equal(*pair) for pair in pairs)
with torch.autocast("cpu", dtype=torch.bfloat16):
    compiled_attend(*inputs)  # with no backward


@torch.compile(mode="max-autotune")
def decode(cache, row, position):
    cache.index_copy_(0, position, row * torch.tensor(SECRET_WEIGHTS))


with torch.inference_mode():
    cache = torch.zeros(32, 16)
    decode(cache, torch.ones(1, 16), torch.tensor([5]))
    facts["cached_row"] = cache[5].tolist()


@torch.compile
def broken_in_two(x):
    x = x.tanh()
    torch._dynamo.graph_break()
    return x.amax(-1)


for rows in (4, 6, 7, 7):
    broken_in_two(torch.randn(rows, 24))


@torch.compile
def on_every_rank(x):
    return x.floor() + torch.tensor(0.5, device=x.device)


if not os.fork():
    on_every_rank(torch.ones(40))
    broken_in_two(torch.randn(7, 24))  # compiled before the fork
    os._exit(0)
os.wait()
on_every_rank(torch.ones(40))

facts["table_decisions"] = len(inductor_tables.decisions())
Path(sys.argv[1]).write_text(json.dumps(facts))
os.kill(os.getpid(), signal.SIGKILL)
