"""Compile a rendered kernel as Inductor would, and read what the compiler made of it."""

import hashlib
import os
import re
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import triton
from torch._inductor import config as inductor_config
from triton.runtime.cache import get_cache_manager
from triton.runtime.jit import mangle_type

from autotune_configs.configs import Config
from autotune_configs.errors import TunerError
from autotune_configs.targets import TENSOR_MEMORY_COLUMNS
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.inductor import setup
from tuner.inductor.failures import passing_cause
from tuner.inductor.kernel import Rendered, Workspace

CacheEntry = tuple[str, dict[str, bytes]]  # Triton's key for a kernel, and its files

_AMD_OPTIONS = ("waves_per_eu", "matrix_instr_nonkdim", "kpack")  # for the compiler; no arguments of the kernel
_UNREADABLE_ENTRY = (ValueError, KeyError, TypeError, AttributeError)  # from metadata that is not Triton's JSON
_ROOM_BYTES = 1 << 20
_WARPS_BEFORE_SPECIALISING = re.compile(r'"ttg.num-warps" = (\d+)')


class Rejected(TunerError):
    """The config is unusable, and the worker is unharmed."""


@dataclass(frozen=True)
class Compiled:
    result: Any  # Inductor's TritonCompileResult
    seconds: float

    def knobs(self) -> dict[str, int]:
        """The options that the compiler was really given."""
        metadata = self.result.kernel.metadata
        names = ("num_stages", "num_warps", *_AMD_OPTIONS)
        knobs = {name: getattr(metadata, name) for name in names if hasattr(metadata, name)}
        # Warp specialisation adds warps of its own to the metadata's count. The IR keeps the number asked for.
        if specialised := _WARPS_BEFORE_SPECIALISING.search(self.result.kernel.asm["ttgir"]):
            knobs["num_warps"] = int(specialised[1])
        return knobs

    def binary(self) -> Binary:
        kernel = self.result.kernel
        registers, spills, code = _read_amdgcn(kernel.asm["amdgcn"]) if "amdgcn" in kernel.asm else _read_cubin(kernel)
        digest = hashlib.sha256(f"{kernel.metadata.num_warps} {code}".encode()).hexdigest()[:16]
        return Binary(kernel.metadata.shared, registers, spills, digest, round(self.seconds, 3))

    def cache_entry(self) -> CacheEntry:
        kernel = self.result.kernel
        return kernel.hash, {name: Path(path).read_bytes() for name, path in kernel.metadata_group.items()}


def compile_kernel(rendered: Rendered) -> Compiled:
    """Compile exactly this config.

    It calls Inductor's step for a single config, which never falls back on fewer stages. Triton trusts its cache, so
    an entry that cannot be read, or that is cut short, is compiled again and written over.
    """
    started = time.perf_counter()
    try:
        result = _precompile(rendered)
        is_sound = _is_whole(result.kernel)
    except _UNREADABLE_ENTRY:
        is_sound = False
    if not is_sound:
        with triton.knobs.compilation.scope():
            triton.knobs.compilation.always_compile = True
            result = _precompile(rendered)
    return Compiled(result, time.perf_counter() - started)


def _precompile(rendered: Rendered) -> Any:
    static = [
        name for name in ("use_static_cuda_launcher", "use_static_triton_launcher") if hasattr(inductor_config, name)
    ]
    try:
        with inductor_config.patch(dict.fromkeys(static, False)):
            return rendered.autotuner._precompile_config(rendered.config)
    except (triton.TritonError, RuntimeError) as error:
        if cause := passing_cause(str(error)):
            raise OSError(cause) from None
        _require_room()
        lines = [line for line in str(error).splitlines() if line.strip(" ^") and not line.startswith("Repro command")]
        raise Rejected(f"does not compile: {(lines or [type(error).__name__])[-1][:200]}") from None


def _require_room() -> None:
    """Raise OSError if the temporary folder is full. ptxas and the linker write there, and may not say so."""
    with tempfile.TemporaryFile() as file:
        file.write(os.urandom(_ROOM_BYTES))
        file.flush()


def _is_whole(kernel: Any) -> bool:
    """Whether a kernel's assembly and ELF binary reach their ends."""
    is_amd = "amdgcn" in kernel.asm
    text, elf = (kernel.asm[name] for name in (("amdgcn", "hsaco") if is_amd else ("ptx", "cubin")))
    if (".end_amdgpu_metadata" if is_amd else "ret;") not in text or len(elf) < 64 or not elf.startswith(b"\x7fELF"):
        return False
    segments_at, sections_at, segment_bytes, segments, section_bytes, sections = struct.unpack_from("<QQ6x4H", elf, 32)
    return len(elf) >= max(segments_at + segments * segment_bytes, sections_at + sections * section_bytes)


def check_binary(compiled: Compiled, config: Config, gpu: Gpu) -> None:
    for name, value in compiled.knobs().items():
        if value != getattr(config, name, value) and not config.is_subgraph():
            raise Rejected(f"compiled with {name} {value}, not {getattr(config, name)}")
    needed, limit = compiled.result.kernel.metadata.shared, gpu.shared_bytes_per_block
    if needed > limit:
        raise Rejected(f"compiles to {needed:,} bytes of shared memory, and {gpu.name} allows {limit:,}")
    if (columns := getattr(compiled.result.kernel.metadata, "tmem_size", None) or 0) > TENSOR_MEMORY_COLUMNS:
        raise Rejected(f"compiles to {columns} columns of tensor memory, and {gpu.name} has {TENSOR_MEMORY_COLUMNS}")


def check_arguments(rendered: Rendered, args: list[Any]) -> None:
    """Refuse tensors whose dtypes differ from the kernel's signature.

    A launch reads any tensor as the declared type, and the interpreter would never show that.
    """
    for (name, declared), arg in zip(rendered.autotuner.triton_meta["signature"].items(), args, strict=False):
        if torch.is_tensor(arg) and mangle_type(arg) != declared:
            raise Rejected(f"the kernel takes {name} as {declared}, and was given {arg.dtype}")


def launcher(rendered: Rendered, compiled: Compiled | None) -> Callable[[list[Any]], object]:
    """Make a function that launches the kernel. Without `compiled`, the kernel runs in Triton's interpreter."""
    extra_args = [_scratch(arg.size_bytes) if isinstance(arg, Workspace) else arg for arg in rendered.extra_args]
    if compiled is None:

        def interpret(args: list[Any]) -> None:
            arguments, grid = rendered.autotuner._interpret_args_grid((*args, *extra_args), rendered.config)
            blocks = {name: size for name, size in rendered.config.kwargs.items() if name not in _AMD_OPTIONS}
            rendered.autotuner.fn[grid](*arguments, **blocks)

        return interpret
    try:
        launch = compiled.result.make_launcher()
    except triton.OutOfResources as error:
        raise Rejected(str(error).partition(". ")[0]) from None
    triton.set_allocator(_scratch)
    stream = torch.cuda.current_stream().cuda_stream
    return lambda args: launch(*args, *extra_args, stream=stream)


def _scratch(size: int, alignment: int = 0, stream: int | None = None) -> torch.Tensor:
    """Memory for the TMA descriptors that a kernel makes. Inductor sets such an allocator before each launch."""
    return torch.empty(size, dtype=torch.uint8, device=setup.device())


def default_launcher(autotuner: Any) -> Callable[[list[Any]], object]:
    """Launches the first of Inductor's own configs that this worker's device can run."""
    for config in autotuner.configs:
        rendered = Rendered(autotuner, config)
        try:
            return launcher(rendered, compile_kernel(rendered) if setup.on_gpu() else None)
        except Rejected as error:
            reason = str(error)
    raise Rejected(f"none of Inductor's own configs runs, so there is nothing to check against: {reason}")


def fill_cache(entry: CacheEntry) -> None:
    """Take in a kernel that another machine compiled."""
    key, files = entry
    cache = get_cache_manager(key)
    paths = {name: cache.put(data, name) for name, data in files.items()}
    cache.put_group(next(name for name in files if name.endswith(".json")), paths)


def _read_amdgcn(text: str) -> tuple[int, int, str]:
    registers, spills = (int(re.findall(rf"\.{key}:\s+(\d+)", text)[0]) for key in ("vgpr_count", "vgpr_spill_count"))
    return registers, spills, "\n".join(re.findall(r"^\t([a-z]\w+[^;\n]*)", text, re.MULTILINE))


def _read_cubin(kernel: Any) -> tuple[int, int, str]:
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(kernel.asm["cubin"])
        file.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", file.name]
        usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    registers, stack_bytes = (int(re.findall(rf"{key}:(\d+)", usage)[0]) for key in ("REG", "STACK"))
    return registers, stack_bytes // 4, "\n".join(re.findall(r"^\s+([a-z@][^;\n]*);", kernel.asm["ptx"], re.MULTILINE))
