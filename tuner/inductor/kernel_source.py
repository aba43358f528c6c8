"""One Triton kernel's module, as Inductor wrote it: what its text says, and how to load it in either mode."""

import ast
import re
from typing import Any
from unittest import mock

import torch
from torch._inductor.codecache import PyCodeCache

from autotune_configs.offers import MAX_AUTOTUNE, Mode

_POINTER_DTYPES = {
    "*fp16": torch.float16,
    "*bf16": torch.bfloat16,
    "*fp32": torch.float32,
    "*fp64": torch.float64,
    "*fp8e4nv": torch.float8_e4m3fn,
    "*fp8e4b8": torch.float8_e4m3fnuz,
    "*fp8e5": torch.float8_e5m2,
    "*fp8e5b16": torch.float8_e5m2fnuz,
    "*i1": torch.bool,
    "*u1": torch.bool,
    "*i8": torch.int8,
    "*u8": torch.uint8,
    "*i16": torch.int16,
    "*i32": torch.int32,
    "*i64": torch.int64,
}


def heuristic_of(source: str) -> str:
    """The name of Inductor's decorator, such as `reduction`, `template` or `user_autotune`."""
    found = re.search(r"@triton_heuristics\.(\w+)\(", source)
    return found[1] if found else ""


def signature_of(source: str) -> dict[str, str]:
    """Triton's type for each argument that a launch passes, in order."""
    found = re.search(r"'signature': (\{.*?\})", source)
    declared = ast.literal_eval(found[1]) if found else {}
    # A size of 1 has the type constexpr too, and is still passed.
    blocks = re.findall(r"(\w+) ?: tl.constexpr[,)]", source)
    return {name: kind for name, kind in declared.items() if name not in blocks}


def pointer_dtype(kind: str) -> torch.dtype | None:
    return _POINTER_DTYPES.get(kind)


def is_written(argument_name: str) -> bool:
    """Whether a generated kernel writes through an argument: an output, a buffer updated in place, or a workspace."""
    return argument_name.startswith(("out_ptr", "in_out_ptr", "ws_ptr", "sem_ptr"))


def load_kernel(name: str, source: str) -> Any:
    """Run a kernel's module, and return Inductor's autotuner for it. Nothing is compiled yet."""
    # A worker sees one GPU, whichever the program ran on.
    source = re.sub(r"(DeviceProperties\(type='\w+', index=)\d+", r"\g<1>0", source)
    # Where torch 2.11 sees no CUDA device, it gives a persistent reduction the default of an Intel GPU.
    with mock.patch("torch.cuda.is_available", return_value=True):
        return getattr(PyCodeCache.load(source), name)


def in_mode(source: str, mode: Mode) -> str:
    """The same kernel as a mode would have written it. Its list of configs depends on nothing else."""
    # A table that was installed at the time wrote its own decorator under Inductor's, which it made a comment.
    source = re.sub(r"# (@triton_heuristics\.\w+\()\n@\w+\(.*\)\($", r"\1", source, flags=re.MULTILINE)
    switches = {
        "max_autotune": False,
        "max_autotune_pointwise": mode == MAX_AUTOTUNE,
        "coordinate_descent_tuning": False,
        # A cached winner would stand in for Inductor's whole list.
        "autotune_local_cache": False,
        "autotune_remote_cache": False,
    }
    for name, value in switches.items():
        source = re.sub(rf"'{name}': (True|False|None)\b", f"'{name}': {value}", source)
    return source
