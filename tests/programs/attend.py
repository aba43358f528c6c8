"""A training step and a decode step with flex attention, small enough for Triton's interpreter."""

import torch
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)
slopes = torch.tensor([0.1, 0.2], device=device)
window = create_block_mask(lambda b, h, q, k: (q >= k) & (q - k < 40), None, None, 128, 128, device, BLOCK_SIZE=64)


@torch.compile
def train(query, key, value):
    return flex_attention(query, key, value, lambda score, b, h, q, k: score - slopes[h] * (q - k), window) * 2


@torch.compile
def decode(query, key, value):
    return flex_attention(query, key, value, kernel_options={"SPLIT_KV": 2})


operands = [torch.randn(1, 2, 128, 16, device=device, requires_grad=True) for _ in range(3)]
loss = train(*operands).square().mean()
loss.backward()
print(f"loss {loss.item():.5f}", *(f"{operand.grad.norm().item():.5f}" for operand in operands))
with torch.no_grad():
    query, key, value = (operand.detach() for operand in operands)
    print(f"loss {decode(query[:, :, :1].contiguous(), key, value).norm().item():.5f}")
