"""Reading grouped matmuls, and making them up for checks."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from autotune_configs.problems import Problem
from autotune_configs.regions import ends
from autotune_configs.sets import Pin
from roofline.gpus import Gpu
from tuner.families.base import Op, Shapes, size_within
from tuner.families.gemm.parsing import MAX_GEMM_SIZE
from tuner.families.gemm.types import LAYOUTS
from tuner.families.grouped.rules import GROUPED_DTYPES, GROUPED_MM, GroupedRules, grouped_key
from tuner.families.grouped.shared_memory import RAGGED_SIZES
from tuner.families.grouped.types import ROUTINGS, GroupedProblem
from tuner.formats.cells import MAX_ELEMENTS, check_sizes, complete_cells
from tuner.formats.tally import Tally

ASSUMED_ROUTING = "it gives no sizes of a grouped matmul's groups, so they are taken as 0.5 to 1.5 times their mean"

_MOST_GROUPS = 1 << 16
_PROBE_SIZE, _PROBE_GROUPS = 4096, 8
_EXAMPLE = GroupedProblem(GROUPED_MM, "bf16", 8, 4096, 1024, 512)
_KEY = re.compile(r"\w+ (\d{1,12})x(\d{1,12})x(\d{1,12}) in (\d{1,12}) groups (\w+) (\w+) (\w+)( fast_accum)?")


class GroupedShapes(Shapes):
    COLUMN_ALIASES: ClassVar = {"experts": "groups", "num_experts": "groups", "use_fast_accum": "fast_accum"}

    def parse(self, op: str | None, dtype: str, cells: Mapping[str, str]) -> GroupedProblem:
        return checked(GroupedProblem(**complete_cells(GroupedProblem, {**cells, "op": GROUPED_MM, "dtype": dtype})))

    def completed(self, problem: GroupedProblem, cells: Mapping[str, str], tally: Tally) -> Problem:
        if not cells.get("operands"):
            tally.warn(f"assuming 2d3d operands for {GROUPED_MM} where it gives none, so m is all the groups' rows")
        if problem.ragged and not cells.get("routing"):
            tally.warn(ASSUMED_ROUTING)
        return problem if cells.get("layout") else with_unstated_layout(problem, tally)

    def probes(self, op: Op, when: Condition, gpu: Gpu, configs: Sequence[Config]) -> list[Problem]:
        """One shape for each dtype, with the first form that the set covers."""
        fewest, most = ends(when.get("groups", {}))
        sizes = [max(min(_PROBE_GROUPS, most), fewest), *(size_within(when, name, _PROBE_SIZE) for name in "mnk")]
        operands = next(form for form in RAGGED_SIZES if form in when.get("operands", RAGGED_SIZES))
        layouts = when.get("layout", LAYOUTS)
        layout = "nt" if "nt" in layouts else layouts[0]
        fast_accum = when.get("fast_accum", False)
        dtypes = [dtype for dtype in when.get("dtype", op.dtypes) if dtype in gpu.matrix_tflops]
        groups, m, n, k = sizes
        found = [GroupedProblem(op.name, dtype, groups, m, n, k, operands, layout, fast_accum) for dtype in dtypes]
        return [problem for problem in found if not _why_refused(problem)]

    def usual_sizes(self, problem: GroupedProblem) -> Mapping[str, tuple[int, int]]:
        sizes = {"groups": (8, 64), **dict.fromkeys("mnk", (512, 4096))}
        return sizes | ({problem.ragged: (64, 65536)} if problem.ragged else {})

    def code_key(self, problem: GroupedProblem) -> Hashable:
        """The template walks the groups and the tiles in loops, so their numbers hardly change its code."""
        kind = (problem.dtype, problem.operands, problem.layout, problem.fast_accum, problem.needs_wide_indices)
        last_step = None if problem.ragged == "k" else math.gcd(problem.k, 256)  # a deeper tile leaves one
        return *kind, problem.m % 16 == 0, problem.n % 16 == 0, last_step

    def roominess(self, problem: GroupedProblem) -> tuple[int, ...]:
        """Prefer a long K loop, as a short one would hide the pipeline's buffers."""
        return min(problem.k, 1024), min(problem.m, problem.n, 256), *problem.extent()

    def capture_caveat(self, problem: GroupedProblem) -> str | None:
        """The user may have written another routing into the capture's list."""
        return ASSUMED_ROUTING if problem.ragged and problem.routing == "uneven" else None

    def pin_key(self, problem: GroupedProblem) -> str:
        return grouped_key(problem.traits())

    def problem_of_pin(self, pin: Pin) -> GroupedProblem | None:
        found = _KEY.fullmatch(pin.key)
        if not found:
            return None
        m, n, k, groups = map(int, found.groups()[:4])
        dtype, operands, layout, fast_accum = found.groups()[4:]
        try:
            problem = checked(GroupedProblem(GROUPED_MM, dtype, groups, m, n, k, operands, layout, bool(fast_accum)))
        except InputError:
            return None
        return problem if self.pin_key(problem) == pin.key else None

    def why_pin_is_void(self, op: str, pin: Pin, gpu: Gpu) -> str | None:
        problem = self.problem_of_pin(pin)
        if problem is None:
            return f"no {op} has the key {pin.key!r}; one is written like {self.pin_key(_EXAMPLE)!r}"
        if pin.config and not GroupedRules().pinned(
            gpu.arch, pin.config.knobs(), problem.traits(), gpu.shared_bytes_per_block
        ):
            return f"{pin.config} needs more threads or shared memory than {gpu.name} has"
        return None

    def identity_sample(self, problem: GroupedProblem) -> tuple[str, Problem]:
        """One template serves all shapes."""
        return problem.op, _EXAMPLE


def checked(problem: GroupedProblem) -> GroupedProblem:
    """The problem with its names spelt as ours. Raises InputError for one that torch refuses."""
    one_of("dtype", problem.dtype, GROUPED_DTYPES)
    check_sizes({"groups": problem.groups}, _MOST_GROUPS)
    check_sizes({"m": problem.m, "n": problem.n, "k": problem.k}, MAX_GEMM_SIZE)
    problem = replace(
        problem,
        operands=one_of("operands", problem.operands, tuple(RAGGED_SIZES)),
        layout=one_of("layout", problem.layout, LAYOUTS),
        routing=one_of("routing", problem.routing, ROUTINGS),
    )
    if reason := _why_refused(problem):
        raise InputError(reason)
    if max(problem.tensor_elements()) > MAX_ELEMENTS:
        raise InputError(f"{problem} has a tensor of over 2^40 elements")
    return problem if problem.ragged else replace(problem, routing="uneven")  # it has no offsets to differ in


def with_unstated_layout(problem: GroupedProblem, tally: Tally) -> GroupedProblem:
    if problem.dtype == "fp8":  # it takes no other layout
        return replace(problem, layout="nt")
    usual = "tn" if problem.ragged == "k" else "nt"
    return replace(problem, layout=tally.unstated_layout(usual, f"as an MoE layer's {problem.operands} {GROUPED_MM}"))


def _why_refused(problem: GroupedProblem) -> str | None:
    if problem.dtype == "fp8" and problem.layout != "nt":
        return f"layout is {problem.layout}, and a grouped matmul of fp8 takes only nt"
    if problem.fast_accum and problem.dtype != "fp8":
        return f"fast_accum is for fp8, not {problem.dtype}"
    return None
