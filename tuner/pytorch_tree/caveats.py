"""What Inductor's own code will still do to the configs that a patch adds."""

from collections.abc import Iterator, Sequence

from autotune_configs.configs import Config, GemmConfig, LoopConfig
from roofline.gpus import Gpu, all_gpus
from tuner.ops import OPS
from tuner.pytorch_tree.flat_list import Member
from tuner.pytorch_tree.sites import Site
from tuner.pytorch_tree.slots import Slot
from tuner.selection.probes import breaches, probes


def caveats(slot: Slot, added: Sequence[Config], members: Sequence[Member], home: Site) -> Iterator[str]:
    gpus = [gpu for gpu in all_gpus() if gpu.vendor == slot.vendor and gpu.stands_for_arch]
    origins = sorted({member.file.arch for member in members} - {slot.vendor})
    came = f", although its new configs come from {' and '.join(origins)}" if origins else ""
    failing = [f"{count} on {gpu.arch}" for gpu in gpus if (count := _cannot_run(slot, added, gpu))]
    fail = f"; some of them cannot run on the others ({', '.join(failing)})" if failing else ""
    yield f"{slot} serves all of that vendor's archs{came}{fail}"
    if home.conditions:
        yield f"this torch reads {slot} only if {' and '.join(home.conditions)}"
    yield from _gemm_rewrites(slot, [config for config in added if isinstance(config, GemmConfig)])
    yield from _loop_rewrites(slot, [config for config in added if isinstance(config, LoopConfig)])


def _cannot_run(slot: Slot, configs: Sequence[Config], gpu: Gpu) -> int:
    """With any dtype."""
    op = OPS[slot.op]
    verdicts = [set(breaches(op, configs, problem, gpu)) for problem in probes(op, slot.when, gpu)]
    return len(set.intersection(*verdicts)) if verdicts else 0


def _gemm_rewrites(slot: Slot, added: list[GemmConfig]) -> Iterator[str]:
    rules = [("caps num_warps at block_m * block_n / 256", [c.num_warps > c.block_m * c.block_n // 256 for c in added])]
    if slot.op == "scaled_mm":
        rules.append(("drops a block_k under 32", [c.block_k < 32 for c in added]))
    if slot.op == "scaled_mm" and slot.vendor == "rocm":
        rules.append(("drops a block_k under 128 on gfx950", [c.block_k < 128 for c in added]))
    if slot.vendor == "rocm":
        rules += [
            ("sets num_stages to 2", [c.num_stages != 2 for c in added]),
            (
                "sets a non-zero waves_per_eu to 8 // num_warps",
                [c.waves_per_eu not in (0, 8 // c.num_warps) for c in added],
            ),
            (
                "does not pass waves_per_eu, matrix_instr_nonkdim or kpack to the compiler (2.11 drops only kpack)",
                [bool(c.knobs().keys() & c.UNSET.keys()) for c in added],
            ),
        ]
    yield from _applying(slot, rules)
    if slot.op == "mm" and slot.vendor == "rocm":
        yield f"from torch 2.14, Origami bypasses {slot} where rocm-origami is installed"
    elif slot.op == "mm":
        yield f"{slot} is also the base of Inductor's lists for other devices, such as XPU"


def _loop_rewrites(slot: Slot, added: list[LoopConfig]) -> Iterator[str]:
    rules = [("rescales the blocks to each kernel's size hints", [True] * len(added))]
    if slot.op == "persistent_reduction":
        rules = [
            ("holds only XBLOCK and picks the warps itself", [True] * len(added)),
            ("skips an XBLOCK that makes a block of over 4,096 elements", [c.xblock > 1 for c in added]),
            ("takes the largest that fits for outer reductions when not autotuning", [True] * len(added)),
        ]
    elif slot.op == "pointwise" and slot.vendor == "cuda":
        rules.append(("gives a block of 128 or more at least 4 warps", [0 < c.num_warps < 4 for c in added]))
    elif slot.op == "reduction":
        most = 8 if slot.vendor == "rocm" else 16
        rules.append((f"caps num_warps at {most} for most blocks", [c.num_warps > most for c in added]))
        rules.append(("raises num_warps to 2 on 32-lane GPUs", [c.num_warps == 1 for c in added]))
    yield from _applying(slot, rules)


def _applying(slot: Slot, rules: list[tuple[str, list[bool]]]) -> Iterator[str]:
    if applying := [f"{what} ({sum(hits)} of {len(hits)} new configs)" for what, hits in rules if any(hits)]:
        yield f"in {slot}, Inductor still {'; '.join(applying)}"
