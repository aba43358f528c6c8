"""An ordinary training script, which knows nothing of the tuner. It is small enough for Triton's interpreter."""

import torch

STEPS, TOKENS, WIDTH, VOCABULARY = 3, 32, 64, 48

device = "cuda" if torch.cuda.is_available() else "cpu"


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = torch.nn.Embedding(VOCABULARY, WIDTH)
        self.norm = torch.nn.LayerNorm(WIDTH)
        self.head = torch.nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens, targets):
        hidden = torch.nn.functional.gelu(self.norm(self.embedding(tokens)))
        return torch.nn.functional.cross_entropy(self.head(hidden), targets)


torch.manual_seed(0)
model = Model().to(device)
compiled = torch.compile(model)
for _ in range(STEPS):
    tokens, targets = torch.randint(VOCABULARY, (2, TOKENS)).to(device)
    loss = compiled(tokens, targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter -= 0.1 * parameter.grad
    model.zero_grad()
    print(f"loss {loss.item():.4f}")
