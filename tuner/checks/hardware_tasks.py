"""The hardware check's two comparisons: a transformer block with and without a table, and our clock with Triton's."""

import statistics
import time

import torch
import torch.nn.functional as F
from triton.testing import do_bench

from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.inductor import setup
from tuner.workers.answers import Installation
from tuner.workers.tasks.measuring import checked_launch, clock
from tuner.workers.tasks.verifying import installed, max_autotune

_HEAD_SIZE = 32


class _Block(torch.nn.Module):
    """A Llama-style decoder layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = min(width // _HEAD_SIZE, 32)
        self.norms = torch.nn.ModuleList(torch.nn.RMSNorm(width, eps=1e-5) for _ in range(2))
        self.qkv, self.out = (torch.nn.Linear(width, size, bias=False) for size in (3 * width, width))
        self.gate_up = torch.nn.Linear(width, 7 * width, bias=False)
        self.down = torch.nn.Linear(7 * width // 2, width, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, k, v = self.qkv(self.norms[0](x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        gate, up = self.gate_up(self.norms[1](x)).chunk(2, -1)
        return x + self.down(F.silu(gate) * up)


def compile_block(installation: Installation | None, torch_mode: str) -> dict[str, float]:
    """Compile time from empty caches, the error against eager and, on a GPU, the time of one call.

    On a GPU every other setting is Inductor's own, so the library is a choice for each GEMM.
    """
    tokens, width, dtype = (2048, 4096, torch.bfloat16) if setup.on_gpu() else (32, 32, torch.float32)
    torch.manual_seed(0)
    with setup.device():
        block, x = _Block(width).to(dtype), torch.randn(1, tokens, width, dtype=dtype)
    few = {} if setup.on_gpu() else {"test_configs.max_mm_configs": 2}  # the interpreter is slow
    with installed(installation), max_autotune(few):
        compiled, started = torch.compile(block, mode=torch_mode), time.perf_counter()
        actual, expected = compiled(x).float(), block(x).float()
        figures = {"relative_error": float((actual - expected).norm() / expected.norm())}
        if setup.on_gpu():
            figures["compile_s"] = time.perf_counter() - started
            figures["time_us"] = statistics.median(clock().sample_us(lambda: compiled(x), 20) for _ in range(9))
    return figures


def compare_clocks(size: int) -> dict[str, float]:
    """Time one square GEMM with each clock. The interpreter only checks it."""
    launch = checked_launch(GemmProblem("mm", "fp16", size, size, size), GemmConfig(64, 64, 32, 2, 4))
    if not setup.on_gpu():
        return {}
    return {
        "ours_us": statistics.median(clock().sample_us(launch, 20) for _ in range(5)),
        "ours_by_difference_us": statistics.median(clock().by_difference_us(launch, 20) for _ in range(5)),
        "do_bench_us": 1e3 * do_bench(launch, return_mode="median"),
    }
