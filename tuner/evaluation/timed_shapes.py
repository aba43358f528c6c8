"""Recorded times by shape, refusing those that would teach the model something false."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray, Floats
from roofline.gpus import Gpu, listed_gpu
from roofline.model import Model
from tuner.ops import OPS, find_op
from tuner.records import Record
from tuner.workloads import read_recording

_CLOCK_MARGIN = 0.8  # a part may boost above its rated clock
_UNIT_MISTAKE = 30  # a typical best time this many times off the estimate is not in microseconds


@dataclass(frozen=True)
class Shape:
    problem: Problem
    configs: ConfigArray
    times_us: Floats  # inf where the config failed


@dataclass(frozen=True)
class Recording:
    """One family of ops on one GPU."""

    gpu: Gpu
    model: Model
    shapes: list[Shape]  # those with a timed config, sorted
    library_us: dict[Problem, float]
    tritons: list[str]


def load_recording(paths: Sequence[Path], gpu: Gpu | None, op_name: str | None = None) -> Recording:
    """Without `gpu`, the rows must name one. `op_name` picks a family where the rows hold both."""
    kind = find_op(op_name).config_type if op_name else None
    times: dict[Problem, dict[Config | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    least_us: dict[Problem, float] = {}
    tritons = set()
    for path, record in _records(paths):
        problem, time_us = record.problem, record.timing.time_us or math.inf
        if kind and OPS[problem.op].config_type is not kind:
            continue
        try:
            gpu = _gpu_of(record, gpu)
            if problem not in least_us:
                least_us[problem] = _least_possible_us(problem, gpu)
            _check(record, least_us[problem], gpu)
        except InputError as error:
            raise error.at(path, record.line) from None
        times[problem][record.config].append(time_us)
        tritons.add(record.triton)
    folded = {
        problem: {key: statistics.median_low(seen) for key, seen in rows.items()} for problem, rows in times.items()
    }
    library_us = {problem: us for problem, rows in folded.items() if (us := rows.pop(None, math.inf)) < math.inf}
    timed = [problem for problem, rows in folded.items() if min(rows.values(), default=math.inf) < math.inf]
    if not (gpu and (timed or library_us)):
        raise InputError(f"no row has a measured time_us{f' for {op_name}' if op_name else ''}", paths[0])
    ops = {OPS[problem.op].config_type: OPS[problem.op] for problem in (*timed, *library_us)}
    if len(ops) > 1:
        raise InputError(f"it holds {' and '.join(op.name for op in ops.values())} rows; choose with --op", paths[0])
    ((kind, op),) = ops.items()
    shapes = [_shape(problem, kind, folded[problem]) for problem in sorted(timed)]
    _check_unit(shapes, op.model, gpu, paths[0])
    return Recording(gpu, op.model, shapes, library_us, sorted(tritons - {""}))


def _records(paths: Sequence[Path]) -> Iterator[tuple[Path, Record]]:
    return ((path, record) for path in paths for record in read_recording(path))


def _shape(problem: Problem, kind: type[Config], rows: dict[Config | None, float]) -> Shape:
    configs = sorted(filter(None, rows))
    return Shape(problem, ConfigArray.of(kind, configs), np.array([rows[config] for config in configs]))


def _gpu_of(record: Record, expected: Gpu | None) -> Gpu:
    if expected and record.gpu in ("", expected.name):
        return expected
    if not record.gpu:
        raise InputError("the row does not say which GPU timed it; name that with --gpu")
    named = listed_gpu(record.gpu)
    if expected and named.name != expected.name:
        raise InputError(f"the row was timed on {named.name}, not on {expected.name}")
    return expected or named


def _least_possible_us(problem: Problem, gpu: Gpu) -> float:
    """Operands that fit in the caches may have been warm, and some parts are known to beat their data sheet."""
    model = OPS[problem.op].model
    model.check_problem(problem, gpu)
    work = model.counts(problem)
    over_sheet = [rate / gpu.peak_tflops(name[7:]) for name, rate in gpu.achieved.items() if name.startswith("matmul_")]
    if work.bytes > 8 * gpu.last_level_cache_bytes:
        floor_us = model.floor_us(problem, gpu)
    else:
        floor_us = work.flops / gpu.peak_tflops(problem.dtype) / 1e6
    return _CLOCK_MARGIN * floor_us / max([1, *over_sheet])


def _check(record: Record, least_us: float, gpu: Gpu) -> None:
    if record.predicted:
        raise InputError("the row is predicted, not measured; the model cannot be fitted to, or judged by, itself")
    if (time_us := record.timing.time_us) and time_us < least_us:
        raise InputError(
            f"{time_us:g} us is impossible: {gpu.name} needs over {least_us:.3g} us for {record.problem}. "
            "Check the GPU and the unit"
        )


def _check_unit(shapes: list[Shape], model: Model, gpu: Gpu, path: Path) -> None:
    some = shapes[:: len(shapes) // 50 + 1]
    ratios = [s.times_us.min() / model.estimate(s.configs, s.problem, gpu).time_us.min() for s in some]
    if ratios and not 1 / _UNIT_MISTAKE < (typical := statistics.median(ratios)) < _UNIT_MISTAKE:
        raise InputError(f"its times are about {typical:.3g} times what {gpu.name} would take; time_us is in us", path)
