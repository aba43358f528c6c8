"""Records on a GPU: Inductor compiles and runs as it always does, and this looks on."""

import functools
import re
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from msgspec.structs import replace
from torch._inductor import compile_fx
from torch._inductor import config as inductor_config
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch._inductor.virtualized import V

from tuner.captures.model import Argument, TensorSpec
from tuner.captures.spool import Launched, without_bounds
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.kernel_source import is_written
from tuner.inductor.recorder.recording import Recording, remove_table, sizes_of, varying_inputs
from tuner.inductor.setup import arch_of


class _Watched(threading.local):
    """The graph call whose kernels are being noted. Autograd runs a backward graph in a thread of its own."""

    graph: str | None = None
    kernels: set[str]


_watched = _Watched()


def record_on_gpu(recording: Recording, assumed_arch: str) -> None:
    # `compile_fx_inner` itself is bound early, as a default argument. It looks this one up on every call.
    compile_fx._compile_fx_inner = _compiling(compile_fx._compile_fx_inner, recording, assumed_arch)
    CachingAutotuner.run = _launching(CachingAutotuner.run, recording)


def _compiling(compile_graph: Callable[..., Any], recording: Recording, assumed_arch: str) -> Callable[..., Any]:
    @functools.wraps(compile_graph)
    def compile_and_record(gm: Any, example_inputs: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        if V.aot_compilation or kwargs.get("cpp_wrapper") or kwargs.get("fx_wrapper"):
            recording.leave_out("it was compiled by AOTInductor, or with a wrapper that is not Python")
            return compile_graph(gm, example_inputs, *args, **kwargs)
        remove_table()
        finish = recording.begin_graph(gm, example_inputs, kwargs)
        compiled = compile_graph(gm, example_inputs, *args, **kwargs)
        if not getattr(compiled, "source_code", None):  # the graph does no work
            return compiled
        if "cuda" not in compiled.device_types and inductor_config.cpu_backend != "triton":
            recording.leave_out("none of its tensors is on the GPU")
            return compiled
        key = finish(compiled.source_code, _arch(compiled, assumed_arch))
        # By now this is wrapped in cudagraphs, if they are on, so a replay counts as a call.
        compiled.current_callable = _calling(compiled.current_callable, recording, key, varying_inputs(example_inputs))
        return compiled

    return compile_and_record


def _arch(compiled: Any, assumed_arch: str) -> str:
    if "cuda" not in compiled.device_types:  # Triton's interpreter
        return assumed_arch
    return arch_of(torch.cuda.get_device_properties(min(compiled.device_idxs, default=0)))


def _calling(run: Callable[..., Any], recording: Recording, key: str, varying: list[int]) -> Callable[..., Any]:
    def count_and_run(inputs: list[Any]) -> Any:
        if not recording.count_call(key, sizes_of(inputs, varying), lambda: _described(inputs)):
            return run(inputs)
        _watched.graph, _watched.kernels = key, set()
        try:
            return run(inputs)
        finally:
            _watched.graph = None

    return count_and_run


def _launching(launch: Callable[..., Any], recording: Recording) -> Callable[..., Any]:
    @functools.wraps(launch)
    def note_and_launch(autotuner: Any, *args: Any, **kwargs: Any) -> Any:
        if _watched.graph and not _is_capturing_stream():
            name = autotuner.inductor_meta.get("kernel_name")
            if name and name not in _watched.kernels:
                _watched.kernels.add(name)
                arguments = _kernel_arguments(autotuner, args)
                recording.spool.add_event(Launched(_watched.graph, name, arguments))
        return launch(autotuner, *args, **kwargs)

    return note_and_launch


def _kernel_arguments(autotuner: Any, args: Sequence[Any]) -> tuple[Argument, ...]:
    """What a kernel only writes holds leftovers of other tensors, so its bounds are not kept."""
    source = Path(autotuner.filename).read_text(encoding="utf-8") if autotuner.filename else ""
    arguments = list(_described(args))
    for position, name in enumerate(autotuner.fn.arg_names[: len(args)]):
        if is_written(name) and not re.search(rf"(load|block_ptr|descriptor)\({name}\b", source):
            arguments[position] = without_bounds(arguments[position])
    return tuple(arguments)


def _described(values: Sequence[Any]) -> tuple[Argument, ...]:
    """Reading bounds waits for the GPU, which is an error while a CUDA graph is being captured."""
    plain = [None if torch.is_tensor(value) and value.layout != torch.strided else value for value in values]
    with torch.utils._python_dispatch._disable_current_modes():
        described = list(describe_arguments(plain, with_bounds=not _is_capturing_stream()))
    if inductor_config.cpu_backend != "triton":  # with it, the CPU is where the kernels run
        for position, spec in enumerate(described):
            if isinstance(spec, TensorSpec) and values[position].is_cpu:
                described[position] = replace(spec, on_cpu=True)
    return tuple(described)


def _is_capturing_stream() -> bool:
    return torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()
