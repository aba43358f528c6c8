"""A few training steps of a small Llama, in plain PyTorch. The hardware check tunes it as it would any user's script.

python llama_step.py [--tiny] [--layers N]
"""

import argparse
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import nn

_STEPS = 3


@dataclass(frozen=True)
class Sizes:
    layers: int
    width: int
    heads: int
    hidden: int
    vocabulary: int
    batch: int
    tokens: int


# Few layers, since all have the same kernels, and wide enough that the GPU never waits for Python. The
# vocabulary gives the head the MLP's GEMMs, which spares max-autotune three of its searches.
SMALL = Sizes(layers=2, width=2048, heads=16, hidden=8192, vocabulary=8192, batch=4, tokens=2048)
_TINY = Sizes(layers=1, width=16, heads=1, hidden=16, vocabulary=16, batch=1, tokens=16)


class Layer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.heads = sizes.heads
        self.attention_norm = nn.RMSNorm(sizes.width, eps=1e-5)
        self.qkv = nn.ModuleList(nn.Linear(sizes.width, sizes.width, bias=False) for _ in range(3))
        self.out = nn.Linear(sizes.width, sizes.width, bias=False)
        self.mlp_norm = nn.RMSNorm(sizes.width, eps=1e-5)
        self.gate = nn.Linear(sizes.width, sizes.hidden, bias=False)
        self.up = nn.Linear(sizes.width, sizes.hidden, bias=False)
        self.down = nn.Linear(sizes.hidden, sizes.width, bias=False)

    def forward(self, x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
        normed = self.attention_norm(x)
        query, key, value = (project(normed).unflatten(-1, (self.heads, -1)).transpose(1, 2) for project in self.qkv)
        query, key = rotated(query, cos, sin), rotated(key, cos, sin)
        attended = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        normed = self.mlp_norm(x)
        return x + self.down(F.silu(self.gate(normed)) * self.up(normed))


class Llama(nn.Module):
    cos: torch.Tensor
    sin: torch.Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.embedding = nn.Embedding(sizes.vocabulary, sizes.width)
        self.layers = nn.ModuleList(Layer(sizes) for _ in range(sizes.layers))
        self.norm = nn.RMSNorm(sizes.width, eps=1e-5)
        self.head = nn.Linear(sizes.width, sizes.vocabulary, bias=False)
        head_size = sizes.width // sizes.heads
        frequencies = 10000 ** -(torch.arange(0, head_size, 2) / head_size)
        angles = torch.outer(torch.arange(sizes.tokens), frequencies).repeat(1, 2)
        self.register_buffer("cos", angles.cos())
        self.register_buffer("sin", angles.sin())

    def forward(self, tokens: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        x = self.embedding(tokens)
        for layer in self.layers:
            x = layer(x, self.cos, self.sin)
        logits = self.head(self.norm(x))
        return F.cross_entropy(logits.flatten(0, 1).float(), targets.flatten())


def rotated(x: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor) -> torch.Tensor:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="small enough for the CPU and for Triton's interpreter")
    parser.add_argument("--layers", type=int)
    arguments = parser.parse_args()
    if arguments.tiny:
        sizes, device, dtype = _TINY, "cuda" if torch.cuda.is_available() else "cpu", torch.float32
    else:
        sizes, device, dtype = SMALL, "cuda", torch.bfloat16
    if arguments.layers is not None:
        sizes = replace(sizes, layers=arguments.layers)
    torch.manual_seed(0)
    with torch.device(device):
        model = Llama(sizes).to(dtype)
        tokens, targets = (torch.randint(sizes.vocabulary, (sizes.batch, sizes.tokens)) for _ in range(2))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    compiled = torch.compile(model)
    for step in range(_STEPS):
        loss = compiled(tokens, targets)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
