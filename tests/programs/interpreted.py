"""Inductor compiles and launches its Triton kernels as on a GPU, but on CPU tensors, through Triton's interpreter."""

import os

os.environ |= {"TRITON_INTERPRET": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}

import torch

from roofline.gpus import find_gpu
from tuner.inductor.setup import as_interpreter

as_interpreter(find_gpu("sm_90"))
torch._inductor.config.cpu_backend = "triton"
torch._inductor.config.cpp.vec_isa_ok = False
torch._inductor.config.triton.autotune_pointwise = False
torch._inductor.config.fx_graph_cache = True
torch._functorch.config.enable_autograd_cache = True


def gather(table, scores):
    rows = scores.argmax(-1) + 10  # indices that no input holds
    return table[rows].sum(0), rows


table = torch.rand(32, 8)
for rows in (4, 6, 6, None, 4):
    if rows is None:
        torch._dynamo.reset()  # the next compile would be served from the caches
        continue
    scores = torch.eye(16)[3 : 3 + rows].clone()
    assert torch.allclose(torch.compile(gather, dynamic=True)(table, scores)[0], table[13 : 13 + rows].sum(0))
