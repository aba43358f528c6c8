"""The transfer test: how sets that were measured on one GPU and Triton do on a recording of another."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import fmean, geometric_mean
from typing import NamedTuple

from autotune_configs import offers
from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.sets import (
    TRANSFER_LEAST_SHAPES,
    TRANSFER_LEAST_SPEED,
    TRANSFER_LEAST_WORST,
    ConfigFile,
    ConfigSet,
    ConfigTree,
    Transfer,
)
from autotune_configs.write import flow
from tuner.families import OPS, SCHEMAS
from tuner.formats import markdown
from tuner.recording import RecordedShape, Recording
from tuner.results import FAILED_SLOWDOWN
from tuner.review.inductor_lists import inductors_own
from tuner.selection.coverage import group_of
from tuner.selection.naming import set_name
from tuner.table.data import table_entry, table_of

_LEAST_STOCK_RECORDED = 0.75  # with less of Inductor's list in the recording, a shape has no baseline to speak of


class Origin(NamedTuple):
    """Where sets were measured. A set that leaves either open matches any."""

    gpu: str | None
    triton: str | None

    def __str__(self) -> str:
        return f"{self.gpu or 'any GPU'}, Triton {self.triton or 'any'}"


class _Score(NamedTuple):
    """One shape's speeds, as stock's time over the sets'."""

    speed: float  # with the library as a choice on both sides
    triton_speed: float
    candidates: int
    is_timed: bool  # whether the recording has a row for any of the sets' configs


@dataclass(frozen=True)
class TransferTest:
    """One origin's sets for one op and group of shapes, on a recording."""

    origin: Origin
    op: str
    group: Condition
    sets: list[tuple[ConfigFile, ConfigSet]]  # those that the verdict is about
    result: Transfer
    triton_speed: float  # Triton against Triton
    triton_worst: float
    candidates: float

    @property
    def title(self) -> str:
        return f"{self.op} {set_name(SCHEMAS[self.op], self.group, {})}"

    @property
    def has_verdict(self) -> bool:
        """A few shapes cannot pass, but one of them can be slow enough to fail."""
        return self.result.shapes >= TRANSFER_LEAST_SHAPES or self.result.worst < TRANSFER_LEAST_WORST


def transfer_tests(tree: ConfigTree, recording: Recording, source: str, ops: Collection[str]) -> list[TransferTest]:
    """Test every other origin of the recording's arch, on the recorded shapes that its sets cover."""
    if len(recording.tritons) > 1:
        raise InputError(f"it mixes Triton {' and '.join(recording.tritons)}, and a transfer test is of one version")
    here = Origin(recording.gpu.name, next(iter(recording.tritons), None))
    tests = []
    for (origin, op), sets in _sets_by_origin(tree, recording.gpu.arch).items():
        if op not in ops or _may_be_same(origin, here):
            continue
        for group, problems in _groups(recording, op):
            of_group = [(file, entry) for file, entry in sets if _lies_in(entry, group, op)]
            scores = list(_scores(tree, recording, problems, [entry for _, entry in of_group]))
            if scores:
                result = _result(scores, here, source)
                speeds = [score.triton_speed for score in scores]
                candidates = fmean(score.candidates for score in scores)
                tests.append(
                    TransferTest(origin, op, group, of_group, result, geometric_mean(speeds), min(speeds), candidates)
                )
    return tests


def transfer_table(tests: list[TransferTest]) -> str:
    figures = ("Shapes", "Speed", "Worst", "Triton only", "Its worst", "Candidates")
    rows = []
    for test in tests:
        speeds = (test.result.speed, test.result.worst, test.triton_speed, test.triton_worst)
        cells = [test.result.shapes, *(f"{speed:.3f}x" for speed in speeds), f"{test.candidates:.1f}"]
        rows.append([markdown.text(test.origin), test.title, *cells, _verdict(test)])
    rules = (
        "A speed is stock's time over the sets', with the library as a choice on both sides. A config without a "
        f"recorded time counts as absent. A pass needs {TRANSFER_LEAST_SHAPES} shapes, a geometric mean of "
        f"{TRANSFER_LEAST_SPEED}x, and {TRANSFER_LEAST_WORST}x on the worst shape."
    )
    return f"{markdown.table(('Measured on', 'Sets', *figures, 'Verdict'), rows, numeric=figures)}\n\n{rules}"


def _verdict(test: TransferTest) -> str:
    if not test.result.shortfall:
        return "passed"
    return "failed" if test.has_verdict else "too few shapes"


def _sets_by_origin(tree: ConfigTree, arch: str) -> dict[tuple[Origin, str], list[tuple[ConfigFile, ConfigSet]]]:
    found = defaultdict(list)
    for file in tree:
        if file.serves(arch) and not file.variant and file.role != "stock":
            for entry in file.sets:
                if entry.can_transfer:
                    named = table_entry(entry)
                    found[Origin(named.get("gpu"), named.get("triton")), file.op].append((file, entry))
    return found


def _may_be_same(origin: Origin, here: Origin) -> bool:
    return origin.gpu in (None, here.gpu) and (here.triton is None or origin.triton in (None, here.triton))


def _groups(recording: Recording, op: str) -> list[tuple[Condition, list[Problem]]]:
    """An op's recorded shapes by group, such as the 16-bit ones. One group's times say nothing about another's."""
    groups: dict[str, tuple[Condition, list[Problem]]] = {}
    for problem in recording.shapes:
        if problem.op == op:
            group = group_of(problem)
            groups.setdefault(flow(group), (group, []))[1].append(problem)
    return list(groups.values())


def _lies_in(entry: ConfigSet, group: Condition, op: str) -> bool:
    """Whether all of a set's shapes are of one group. If they are not, a test of that group cannot vouch for it."""
    regions = Regions(SCHEMAS[op])
    return regions.contains(group, regions.around(entry))


def _scores(tree: ConfigTree, recording: Recording, problems: list[Problem], sets: list[ConfigSet]) -> Iterator[_Score]:
    entries = [(entry, table_entry(entry)) for entry in sets]
    for problem in problems:
        shape, traits = recording.shapes[problem], problem.traits()
        covering = [as_data for entry, as_data in entries if entry.covers_traits(traits)]
        offered = offers.runnable(table_of(tree), recording.gpu.arch, problem.op, traits, covering)
        if not offered:
            continue
        stock = shape.stock or inductors_own(tree, recording.gpu, problem)
        if _has_baseline(shape, stock):
            yield _score(shape, stock, [OPS[problem.op].config_type.from_knobs(knobs) for knobs in offered])


def _has_baseline(shape: RecordedShape, stock: list[Config]) -> bool:
    recorded = [config for config in stock if config in shape.times_us]
    return _best_us(shape, stock) < math.inf and len(recorded) >= _LEAST_STOCK_RECORDED * len(stock)


def _best_us(shape: RecordedShape, configs: list[Config]) -> float:
    return min((shape.times_us.get(config, math.inf) for config in configs), default=math.inf)


def _score(shape: RecordedShape, stock: list[Config], ours: list[Config]) -> _Score:
    stock_us = _best_us(shape, stock)
    ours_us = _best_us(shape, ours)
    if ours_us == math.inf:
        ours_us = stock_us * FAILED_SLOWDOWN
    library_us = shape.library_us or math.inf
    speed = min(stock_us, library_us) / min(ours_us, library_us)
    return _Score(speed, stock_us / ours_us, len(ours), any(config in shape.times_us for config in ours))


def _result(scores: list[_Score], here: Origin, source: str) -> Transfer:
    """The figures as they would be recorded. A shape without a row for the sets lowers them, and is not counted."""
    speeds = [score.speed for score in scores]
    shapes = sum(score.is_timed for score in scores)
    speed, worst = round(geometric_mean(speeds), 4), round(min(speeds), 4)
    return Transfer(here.gpu or "", here.triton or "", shapes, speed, worst, source)
