"""Whether configs can run on the shapes that a condition covers, tuned or not."""

from collections.abc import Sequence

from msgspec.structs import replace

from autotune_configs.configs import Config, LoopConfig
from autotune_configs.errors import InputError
from autotune_configs.lookup import Condition
from autotune_configs.problems import GemmProblem, LoopProblem, Problem
from autotune_configs.regions import ends
from autotune_configs.sets import ConfigSet
from roofline.config_array import ConfigArray
from roofline.gpus import Gpu
from tuner.ops import Op
from tuner.selection.coverage import sizes_of

_TYPICAL_SIZE = 4096


def probes(op: Op, when: Condition, gpu: Gpu) -> list[Problem]:
    """A shape for each dtype covered. It is aligned where it may be, since pipelining takes the most memory."""
    if op.problem_type is LoopProblem:
        return [_loop_probe(op, when)]
    m, n, k = (_size(when, name, _TYPICAL_SIZE, when.get(f"{name}_aligned", True)) for name in "mnk")
    layout = "nt" if "nt" in when.get("layout", ["nt"]) else when["layout"][0]
    extras = {"addmm": {"bias": "broadcast"}, "scaled_mm": {"scaling": "tensorwise"}}.get(op.name, {})
    dtypes = [dtype for dtype in op.dtypes if dtype in when.get("dtype", op.dtypes) and _has_dtype(gpu, dtype)]
    return [GemmProblem(op.name, dtype, m, n, k, layout, 1, **extras) for dtype in dtypes]


def set_probes(op: Op, entry: ConfigSet, gpu: Gpu) -> list[Problem]:
    """A loop set that does not test `dims` serves the kernels that its configs have the blocks for."""
    if op.problem_type is not LoopProblem or "dims" in entry.when:
        return probes(op, entry.when, gpu)
    return [_loop_probe(op, entry.when | {"dims": {"min": dims}}) for dims in sorted(set(map(dims_of, entry.configs)))]


def largest(probe: Problem, when: Condition) -> Problem:
    """The shape that clamps least: configs that are alike on it are alike on all that the condition covers."""
    sizes = [name for name in sizes_of(probe.op, probe.traits()) if name != "mn"]
    return replace(probe, **{name: ends(when.get(name, {}))[1] for name in sizes})


def dims_of(config: Config) -> int:
    """How many dimensions of a loop kernel's output it tiles."""
    return 1 + bool(config.yblock) + bool(config.zblock) if isinstance(config, LoopConfig) else 1


def breaches(op: Op, configs: Sequence[Config], problem: Problem, gpu: Gpu) -> dict[Config, str]:
    """The first hard limit that each config breaks, as it is written."""
    found: dict[Config, str] = {}
    for breach in op.model.hard_limits(ConfigArray.of(op.config_type, configs), problem, gpu):
        for index in breach.broken.nonzero()[0].tolist():
            found.setdefault(configs[index], breach.reason(index))
    return found


def _loop_probe(op: Op, when: Condition) -> LoopProblem:
    dims = ends(when.get("dims", {}))[0]
    x, y, z = (_size(when, name, 256) if axis < dims else 1 for axis, name in enumerate("xyz"))
    if op.name == "pointwise":
        return LoopProblem(op.name, "fp32", "", x, y, z, atomic=when.get("atomic", False))
    r = _size(when, "r", 64 if op.name == "persistent_reduction" else _TYPICAL_SIZE)
    return LoopProblem(op.name, "fp32", "", x, y, z, r, when.get("hint", ["inner"])[0], when.get("atomic", False))


def _size(when: Condition, name: str, typical: int, aligned: bool = True) -> int:
    low, high = ends(when.get(name, {}))
    size = max(min(typical, high), -(-low // 16) * 16 if high - low >= 16 else low)
    size = size // 16 * 16 if size // 16 * 16 >= low else size
    return size if aligned or size % 16 else size + (1 if size < high else -1)


def _has_dtype(gpu: Gpu, dtype: str) -> bool:
    try:
        return bool(gpu.peak_tflops(dtype))
    except InputError:
        return False
