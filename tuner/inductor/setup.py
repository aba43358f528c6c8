"""What a worker does first. One process serves one GPU, since Inductor reads the vendor when it is imported."""

from dataclasses import dataclass

import torch

from roofline.gpus import Gpu


@dataclass
class _Role:
    gpu: Gpu
    device: torch.device | None  # where tensors live; None in a worker that only compiles


role: _Role


def as_compiler(gpu: Gpu) -> None:
    from tuner.inductor.standin import stand_in

    global role
    stand_in(gpu)
    role = _Role(gpu, None)


def as_interpreter(gpu: Gpu) -> None:
    from tuner.inductor.interpreter import mend_interpreter

    as_compiler(gpu)
    mend_interpreter()
    role.device = torch.device("cpu")


def as_device(gpu: Gpu, index: int) -> None:
    """`index` is 0: the worker's environment hides every other GPU."""
    global role
    torch.cuda.set_device(index)
    role = _Role(gpu, torch.device("cuda", index))
