"""Worker tasks that check the built-in programs in eager mode."""

import inspect

import torch
import torch.nn.functional as F
from torch.optim.adamw import adamw

from tuner.inductor.programs import PROGRAMS

ROWS, COLUMNS, EPSILON = 6, 10, 1e-5


def unfit(programs):
    def fits(name, sizes, _dtype):
        return len(inspect.signature(PROGRAMS[name]).parameters) == 1 + len(sizes.split("x"))

    return [program for program in programs if not fits(*program.split(":"))]


def errors_against_torch():
    torch.manual_seed(0)
    x, up, grad, stream_grad = (torch.randn(ROWS, COLUMNS, requires_grad=True) for _ in range(4))
    weight, bias = (torch.randn(COLUMNS, requires_grad=True) for _ in range(2))
    labels = torch.randint(COLUMNS, (ROWS,))
    rms_scale = torch.rsqrt(x.square().mean(1, keepdim=True) + EPSILON)
    variance, mean = torch.var_mean(x, 1, keepdim=True, correction=0)
    gradients = torch.autograd.grad
    cases = {
        "add_rms_norm_gradients": (
            (grad, stream_grad, x, rms_scale, weight),
            gradients([F.rms_norm(x, [COLUMNS], weight, EPSILON), x + 0], (x, weight), [grad, stream_grad]),
        ),
        "layer_norm_gradients": (
            (grad, x, mean, torch.rsqrt(variance + EPSILON), weight),
            gradients(F.layer_norm(x, [COLUMNS], weight, bias), (x, weight, bias), grad),
        ),
        "softmax_backward": ((grad, x.softmax(1)), gradients(x.softmax(1), x, grad)),
        "swiglu_backward": ((grad, x, up), gradients(F.silu(x) * up, (x, up), grad)),
        "cross_entropy_backward": ((x, x.logsumexp(1, keepdim=True), labels), gradients(F.cross_entropy(x, labels), x)),
        "adamw": _adamw_case(x.detach(), grad.detach()),
    }
    errors = {}
    for name, (inputs, expected) in cases.items():
        found = PROGRAMS[name](torch.randn, ROWS, COLUMNS)[0](*inputs)
        pairs = zip([found] if torch.is_tensor(found) else found, expected, strict=True)
        errors[name] = max((ours - theirs).abs().max().item() for ours, theirs in pairs)
    return errors


def _adamw_case(weight, grad):
    inputs = (weight, grad, torch.randn_like(weight), torch.rand_like(weight))
    parameter, mean, square = (inputs[index].clone() for index in (0, 2, 3))
    settings = {"beta1": 0.9, "beta2": 0.95, "lr": 3e-4, "weight_decay": 0.1, "eps": EPSILON}
    steps = [torch.tensor(10_000.0)]
    adamw([parameter], [grad], [mean], [square], [], steps, amsgrad=False, maximize=False, **settings)
    return inputs, (parameter, mean, square)
