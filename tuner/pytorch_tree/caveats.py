"""What Inductor's own code will still do to the configs that a patch adds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autotune_configs.configs import Config
from roofline.gpus import Gpu, all_gpus
from tuner.families import OPS
from tuner.families.gemm.rules import AMD_DEFAULTS
from tuner.families.gemm.types import GemmConfig
from tuner.families.loops.types import LoopConfig
from tuner.legality import breaches, probes
from tuner.pytorch_tree.slots import Slot


@dataclass(frozen=True)
class Addition:
    slot: Slot
    configs: Sequence[Config]
    origins: Sequence[str]  # the archs whose sets they come from
    conditions: Sequence[str]  # under which this torch reads the list


def caveats(additions: Sequence[Addition]) -> list[str]:
    """Each said once for a vendor, with the lists that it applies to."""
    lists = defaultdict(list)
    for addition in additions:
        for caveat in dict.fromkeys(_caveats(addition)):
            lists[addition.slot.vendor_name, caveat].append(addition.slot.name)
    return [f"{vendor} {', '.join(names)}: {caveat}" for (vendor, caveat), names in lists.items()]


def _caveats(addition: Addition) -> Iterator[str]:
    slot = addition.slot
    origins = f", although the new configs come from {', '.join(addition.origins)}" if addition.origins else ""
    yield f"a vendor's list serves all of that vendor's archs{origins}"
    gpus = [gpu for gpu in all_gpus() if gpu.vendor == slot.vendor and gpu.stands_for_arch]
    if failing := [f"{count} on {gpu.arch}" for gpu in gpus if (count := _cannot_run(addition, gpu))]:
        yield f"some of the new configs cannot run on every arch: {', '.join(failing)}"
    if addition.conditions:
        yield f"this torch reads the list only if {' and '.join(addition.conditions)}"
    for config in addition.configs:
        yield from _gemm_rewrites(config, slot) if isinstance(config, GemmConfig) else ()
        yield from _loop_rewrites(config, slot) if isinstance(config, LoopConfig) else ()
    if slot.op == "mm" and slot.vendor == "rocm":
        yield "from torch 2.14, Origami bypasses the list where rocm-origami is installed"
    elif slot.op == "mm":
        yield "Inductor's lists for other devices, such as XPU, start from this one"


def _cannot_run(addition: Addition, gpu: Gpu) -> int:
    """With any dtype."""
    op = OPS[addition.slot.op]
    verdicts = [set(breaches(op, addition.configs, problem, gpu)) for problem in probes(op, addition.slot.when, gpu)]
    return len(set.intersection(*verdicts)) if verdicts else 0


def _gemm_rewrites(config: GemmConfig, slot: Slot) -> Iterator[str]:
    if config.num_warps > config.block_m * config.block_n // 256:
        yield "Inductor will cap num_warps at block_m * block_n / 256"
    if slot.op == "scaled_mm" and config.block_k < (128 if slot.vendor == "rocm" else 32):
        yield "Inductor will drop a block_k under 32, or under 128 on gfx950 and RDNA"
    if slot.vendor != "rocm":
        return
    if config.num_stages != 2:
        yield "Inductor will rewrite num_stages to 2"
    if config.waves_per_eu not in (0, 8 // config.num_warps):
        yield "Inductor will rewrite a non-zero waves_per_eu to 8 // num_warps"
    if config.knobs().keys() & AMD_DEFAULTS.keys():
        yield "Inductor does not pass waves_per_eu, matrix_instr_nonkdim or kpack to the compiler (2.11: only kpack)"


def _loop_rewrites(config: LoopConfig, slot: Slot) -> Iterator[str]:
    if slot.op == "persistent_reduction":
        yield "the list holds only XBLOCK; Inductor picks the warps, and skips a block of over 4,096 elements"
        yield "when it does not autotune, Inductor gives an outer reduction the list's largest XBLOCK that fits"
        return
    yield "Inductor will rescale the blocks to each kernel's size hints"
    elements = config.xblock * (config.yblock or 1) * (config.zblock or 1)
    if slot.op == "pointwise" and slot.vendor == "cuda" and elements >= 128 and 0 < config.num_warps < 4:
        yield "Inductor will give a block of 128 elements or more at least 4 warps"
    if slot.op == "reduction" and (config.num_warps == 1 or config.num_warps > 8):
        yield "Inductor will keep most blocks at 2 to 16 warps, or 1 to 8 where a wave has 64 lanes"
