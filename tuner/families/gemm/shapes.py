"""Reading GEMM problems, and making them up for checks."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from autotune_configs.regions import ends
from autotune_configs.sets import Pin
from autotune_configs.targets import DTYPE_BYTES
from roofline.gpus import Gpu
from tuner.families.base import Op, Shapes, size_within
from tuner.families.gemm.assumptions import completed_row
from tuner.families.gemm.parsing import TRANSPOSE_COLUMNS, gemm_problem, parse_gemm
from tuner.families.gemm.rules import BATCHED_OPS, BIASED_OPS, GemmRules, gemm_key
from tuner.families.gemm.templates import BLOCK_SCALINGS, BLOCKWISE
from tuner.families.gemm.types import BIASES, SCALINGS, GemmProblem
from tuner.formats.tally import Tally

_PROBE_SIZE = 4096
_USUAL_DTYPES = {"scaled_mm": "fp8", "int_mm": "int8"}
_USUAL_SIZES = {"m": (1, 16384), "n": (64, 32768), "k": (64, 16384)}
_USUAL_BATCHED_SIZES = {"m": (16, 4096), "n": (16, 4096), "k": (32, 4096), "batch": (2, 256)}


class GemmShapes(Shapes):
    BARE_COLUMNS = ("m", "n", "k")
    BATCH_COLUMN = "batch"
    EXTRA_COLUMNS = ("bias_1d_y", *TRANSPOSE_COLUMNS)
    COLUMN_ALIASES: ClassVar = {
        **dict.fromkeys(("b", "batch_size", "batchsize", "batch_count", "batches", "num_batches"), "batch"),
        **dict.fromkeys(("transpose_a", "a_transposed", "transposed_a", "a_trans"), "trans_a"),
        **dict.fromkeys(("transpose_b", "b_transposed", "transposed_b", "b_trans"), "trans_b"),
        **dict.fromkeys(("has_bias", "use_bias"), "bias"),
    }

    def parse(self, op: str | None, dtype: str, cells: Mapping[str, str]) -> Problem:
        return parse_gemm(op, dtype, cells)

    def completed(self, problem: GemmProblem, cells: Mapping[str, str], tally: Tally) -> Problem:
        return completed_row(problem, cells, tally)

    def probes(self, op: Op, when: Condition, gpu: Gpu, configs: Sequence[Config]) -> list[Problem]:
        """One shape for each dtype. It is aligned where it may be, since pipelining takes the most shared memory."""
        m, n, k = (size_within(when, name, _PROBE_SIZE, when.get(f"{name}_aligned", True)) for name in "mnk")
        layouts = when.get("layout", ["nt"])
        layout = "nt" if "nt" in layouts else layouts[0]
        dtypes = [dtype for dtype in op.dtypes if dtype in when.get("dtype", op.dtypes) and _has_dtype(gpu, dtype)]
        batch = ends(when.get("batch", {}))[0] if op.name in BATCHED_OPS else 1
        probes = [replace(_plainest(op.name, dtype, m, n, k, layout), batch=batch) for dtype in dtypes]
        if "block_scales" in when or (
            op.name == "scaled_mm" and any(config.template() == BLOCKWISE for config in configs)
        ):
            return [
                replace(probe, scaling=name) for probe in probes for name in when.get("block_scales", BLOCK_SCALINGS)
            ]
        return [*probes]

    def hardest_alike(self, problem: GemmProblem) -> Problem:
        """Rowwise scales take the most shared memory."""
        return replace(problem, scaling="rowwise") if problem.scaling == "tensorwise" else problem

    def usual_sizes(self, problem: GemmProblem) -> Mapping[str, tuple[int, int]]:
        return _USUAL_BATCHED_SIZES if problem.op in BATCHED_OPS else _USUAL_SIZES

    def resized(self, problem: GemmProblem, sizes: dict[str, int], when: Condition) -> Problem:
        unaligned = {
            name: size - 1 for name, size in sizes.items() if when.get(f"{name}_aligned") is False and size % 16 == 0
        }
        return replace(problem, **sizes | unaligned)

    def code_key(self, problem: GemmProblem) -> Hashable:
        """The op, dtype, layout and alignments: GEMMs that agree in these compile to nearly the same code."""
        contiguous = (problem.m if problem.layout[0] == "t" else 16, problem.n, problem.k)
        alignments = tuple(math.gcd(size, 16) for size in contiguous)
        return problem.op, problem.dtype, problem.layout, problem.bias, problem.scaling, alignments

    def roominess(self, problem: GemmProblem) -> tuple[int, ...]:
        """Prefer a long K loop, as a short one would hide the pipeline's buffers; then sides that clamp no tile."""
        return min(problem.k, 1024), min(problem.m, problem.n, 256), problem.k, problem.m, problem.n

    def pin_key(self, problem: GemmProblem) -> str:
        return gemm_key(problem.op, problem.traits(), problem.bias, problem.scaling)

    def problem_of_pin(self, pin: Pin) -> GemmProblem | None:
        problem = _problem_of_key(pin.key)
        return problem if problem and self.pin_key(problem) == pin.key else None

    def why_pin_is_void(self, op: str, pin: Pin, gpu: Gpu) -> str | None:
        problem = self.problem_of_pin(pin)
        if problem is None or problem.op != op:
            example = self.pin_key(_plainest(op, _USUAL_DTYPES.get(op, "fp16"), 16, 4096, 1024, "nt"))
            return f"no {op} has the key {pin.key!r}; one is written like {example!r}"
        if pin.config is None:
            return None
        rules, traits = GemmRules(), problem.traits()
        knobs = rules.clamp(gpu.arch, op, pin.config.knobs(), traits)
        if not rules.takes(gpu.arch, op, pin.config.template(), traits):
            return f"Inductor does not use the template of {pin.config} for {problem} on {gpu.arch}"
        if not rules.fits(gpu.arch, op, knobs, traits, gpu.shared_bytes_per_block):
            return f"{pin.config} needs more threads or shared memory than {gpu.name} has"
        return None

    def identity_sample(self, problem: GemmProblem) -> tuple[str, Problem]:
        """The op and a fixed shape, since one template serves all of an op's shapes."""
        dtype = _USUAL_DTYPES.get(problem.op, "fp16")
        return problem.op, _plainest(problem.op, dtype, 1024, 1024, 1024, "nt")


def _problem_of_key(key: str) -> GemmProblem | None:
    """Read a pin's key, leniently: it is sound only if the problem has that very key."""
    found = re.fullmatch(r"\w+ (?:(\d{1,12})x)?(\d{1,12})x(\d{1,12})x(\d{1,12}) (\w+) ([nt]{2})(?: (\w+))?", key)
    if not found or found[5] not in DTYPE_BYTES or found[7] not in (None, *BIASES, *SCALINGS):
        return None
    batch, m, n, k, dtype, layout, extra = found.groups()
    bias, scaling = (extra if extra in words else "" for words in (BIASES, SCALINGS))
    try:
        return gemm_problem(dtype, int(m), int(n), int(k), layout, int(batch) if batch else None, bias, scaling)
    except InputError:
        return None


def _plainest(op: str, dtype: str, m: int, n: int, k: int, layout: str) -> GemmProblem:
    bias = "broadcast" if op in BIASED_OPS else ""
    scaling = "tensorwise" if op == "scaled_mm" else ""
    return GemmProblem(op, dtype, m, n, k, layout, bias=bias, scaling=scaling)


def _has_dtype(gpu: Gpu, dtype: str) -> bool:
    try:
        return bool(gpu.peak_tflops(dtype))
    except InputError:
        return False
