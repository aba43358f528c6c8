"""What the tests of code choices run in a worker."""

import contextlib
import re
from unittest import mock

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from tuner.families.loops.choice_hook import choice_patches
from tuner.inductor.codegen import MODE_SETTINGS, Generated
from tuner.inductor.tracing import Traced, trace


def both_sums(rows, columns):
    """A row sum and a column sum of one tensor, which Inductor makes one mix-order kernel of."""

    def inputs(device):
        return [torch.randn(rows, columns, device=device)]

    with FakeTensorMode():
        return Traced(make_fx(lambda x: (x.sum(1), x.sum(0)))(*inputs("cpu")), inputs)


def lowered_with(program, choices, settings=None):
    """Lower a program with these choices pinned everywhere. Return the lookups, and each kernel's kind and sizes."""
    asked = []

    def find_pin(device, op, key, name, optional=False):
        asked.append((op, key, name, optional))
        return {"choices": choices}

    traced = trace(program) if isinstance(program, str) else both_sums(*program)
    with contextlib.ExitStack() as stack:
        for owner, name, value in choice_patches(find_pin):
            stack.enter_context(mock.patch.object(owner, name, value))
        code = Generated(traced, MODE_SETTINGS["plain"] | (settings or {}))
    return asked, [_described(source) for source in code.sources]


def _described(source):
    kind = re.search(r"@triton_heuristics\.(\w+)", source)[1]
    sizes = re.findall(r"(?:x|r0_)numel = (\d+)", source) + re.findall(r"'RSPLIT_SIZE': (\d+)", source)
    return " ".join([kind, *sizes])
