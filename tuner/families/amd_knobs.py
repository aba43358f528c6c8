"""AMD's three compiler knobs, and how to make them reach the compiler from one of Inductor's templates.

The generated table carries this file, so it imports torch only inside functions.
"""

import textwrap
from types import SimpleNamespace
from typing import Any

from autotune_configs.conditions import Knobs
from tuner.families.hooks import Patch, embeddable

AMD_DEFAULTS = {"waves_per_eu": 0, "matrix_instr_nonkdim": 0, "kpack": 1}
_MFMA_16_DEPTH = {"fp16": 16, "bf16": 16, "fp32": 4, "tf32": 8, "fp8": 32, "int8": 32}


def instruction_k(arch: str, dtype: str, nonkdim: int) -> int:
    """The depth along K of one MFMA instruction whose other two sides are `nonkdim`."""
    older = {"int8": 16, "tf32": 4} if arch == "gfx90a" else {}
    return older.get(dtype, _MFMA_16_DEPTH[dtype]) * 16 // nonkdim


def ignores_kpack(arch: str) -> bool:
    return arch == "gfx950"


def amd_options(knobs: Knobs) -> Knobs:
    """All three knobs of a config, with the default of any that it leaves out."""
    return {name: knobs.get(name, default) for name, default in AMD_DEFAULTS.items()}


def to_the_compiler(options: Knobs) -> dict[str, Any]:
    """The template's argument whose options reach the compiler on every torch."""
    return {"triton_meta": {"backend_options": options}}


def amd_arguments(knobs: Knobs) -> dict[str, Any]:
    """A template's arguments that print a config's AMD knobs, and hand them to the compiler. None on NVIDIA."""
    import torch

    amd = amd_options(knobs)
    return amd | to_the_compiler(amd) if torch.version.hip else {}


def backend_options_in(arguments: dict[str, Any]) -> Knobs | None:
    return (arguments.get("triton_meta") or {}).get("backend_options")


def amd_knobs_compiled(arguments: dict[str, Any]) -> Knobs:
    """The AMD knobs of a template's arguments that reach the compiler, without those at their default."""
    reaching = backend_options_in(arguments)
    if reaching is None:
        reaching = {name: arguments[name] for name in knobs_that_torch_forwards() if name in arguments}
    return {name: value for name, value in reaching.items() if value != AMD_DEFAULTS.get(name, value)}


def knobs_that_torch_forwards() -> list[str]:
    """The AMD knobs of a stock template that reach the compiler: two in torch 2.11, three in 2.12, then none.

    It asks Inductor's own step from a kernel's metadata to the compiler's options.
    """
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    if _has_backend_options():  # then only a torch that was patched to forward them names them in that step
        constants = repr(CachingAutotuner._create_compile_options.__code__.co_consts)
        return [name for name in AMD_DEFAULTS if repr(name) in constants]
    autotuner: Any = SimpleNamespace(device_props=SimpleNamespace(type="hip"))
    meta = {"num_warps": 4, "num_stages": 2, "debug": False, **AMD_DEFAULTS}
    options = CachingAutotuner._create_compile_options(autotuner, None, meta)
    return [name for name in AMD_DEFAULTS if name in options]


def amd_knob_patches() -> list[Patch]:
    """Pass AMD's knobs to the compiler before torch 2.13. The fix goes in the kernel's source, to reach the workers."""
    from torch._inductor.select_algorithm import TritonTemplateKernel

    preamble = forwarding_preamble()
    if not preamble:
        return []
    stock_lines = TritonTemplateKernel.jit_lines

    def jit_lines(self: Any) -> str:
        lines = stock_lines(self)
        return preamble + textwrap.dedent(lines) if "'backend_options'" in lines and preamble not in lines else lines

    return [(TritonTemplateKernel, "jit_lines", jit_lines)]


def forwarding_preamble() -> str:
    """The code that must precede a kernel with `backend_options`. Empty from torch 2.13, which reads those itself."""
    if _has_backend_options():
        return ""
    return f"{embeddable(_forward_backend_options)}\n_forward_backend_options(triton_heuristics)\n"


def _forward_backend_options(heuristics: Any) -> None:
    stock = heuristics.CachingAutotuner._create_compile_options

    def with_backend_options(self: Any, config: Any, meta: Any) -> Any:
        return stock(self, config, meta) | meta.get("backend_options", {})

    if stock.__name__ != with_backend_options.__name__:
        heuristics.CachingAutotuner._create_compile_options = with_backend_options


def _has_backend_options() -> bool:
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    return "backend_options" in CachingAutotuner._create_compile_meta.__code__.co_consts
