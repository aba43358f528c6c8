"""The ATen sums that finish a mix-order reduction. Only workers import this."""

import functools
import math
import re
from collections.abc import Callable

import torch

from tuner.captures.model import CapturedKernel, TensorSpec
from tuner.inductor.kernel_source import signature_of


def workspace_sums(kernel: CapturedKernel, device: torch.device) -> list[Callable[[], object]]:
    """The kernel leaves one row of partial sums for each split. The wrapper adds them up, once for each column sum."""
    split = re.search(r"'RSPLIT_SIZE': (\d+)", kernel.source)
    named = dict(zip(signature_of(kernel.source), kernel.arguments, strict=False))
    workspace, rows, columns = (named.get(name) for name in ("ws_ptr", "xnumel", "r0_numel"))
    if not (split and isinstance(workspace, TensorSpec) and isinstance(rows, int) and isinstance(columns, int)):
        return []
    partial_sums = torch.zeros(workspace.size, device=device).view(-1, math.ceil(rows / int(split[1])), columns)
    return [functools.partial(torch.sum, each, dim=0) for each in partial_sums]
