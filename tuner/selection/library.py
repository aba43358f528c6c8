"""A measured set can say that the vendor's library wins, so that max-autotune compiles no Triton config."""

from collections.abc import Sequence

from autotune_configs.conditions import Condition
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigSet
from roofline.gpus import Gpu
from tuner.families import OPS, SCHEMAS, family_of
from tuner.families.choices import Answer, Standing
from tuner.results import RunResult, ShapeResult
from tuner.selection.boxes import as_when_and_within
from tuner.selection.contest import by_speed, timing_of
from tuner.selection.coverage import exactly, group_of, neighbourhood
from tuner.selection.drafts import templates_timed
from tuner.selection.gains import ASSUMED_NOISE
from tuner.selection.harm import lacks_baseline
from tuner.selection.naming import set_name

_LEAST_LEAD = 1.05  # Triton's best time over the library's; the same 5% by which a set may slow a shape
_DOUBT = 2  # in units of the noise; a shape this near the limit stays as the tree has it


def says_library(sets: Sequence[ConfigSet], problem: Problem) -> bool:
    return any(entry.is_library and entry.covers(problem) for entry in sets)


def won_by_library(run: RunResult, shapes: Sequence[ShapeResult], present: Sequence[ConfigSet]) -> list[Problem]:
    """The shapes for a library set, less any that such a set could not tell from a shape on which Triton may win."""
    if run.evidence != "measured" or run.variant or not OPS[run.op].has_library:
        return []
    won = [shape.problem for shape in shapes if library_wins(shape, run.gpu, says_library(present, shape.problem))]
    contested = [_own_box(shape.problem) for shape in run.shapes if won and shape.problem not in won]
    return [problem for problem in won if _own_box(problem) not in contested]


def library_wins(shape: ShapeResult, gpu: Gpu, won_before: bool) -> bool:
    """Whether every Triton config is clearly slower, by more than fusing an epilogue into it could make up."""
    family, library = family_of(shape.problem.op), timing_of(shape, None)
    all_were_tried = bool(shape.stock) and shape.times.keys() >= set(shape.stock) and not lacks_baseline(shape)
    if not (library.time_us and all_were_tried) or family.autotuning.why_not_offered(shape.problem, gpu, shape.stock):
        return False
    timed = by_speed(shape, shape.times)
    if not timed or timed[0] is None:
        return True
    best = shape.times[timed[0]]
    noise_us = max(best.noise_us, library.noise_us) or ASSUMED_NOISE * library.time_us
    best_us = (best.time_us or 0) + _DOUBT * (noise_us if won_before else -noise_us)
    if best_us < _LEAST_LEAD * library.time_us:
        return False
    if not OPS[shape.problem.op].fuses_epilogue:
        return True
    standing = Standing(shape.problem, library.time_us, {timed[0]: best_us}, (), shape.unfusable)
    return family.choices.unseen(standing, False, gpu) == Answer()


def library_set(run: RunResult, problems: Sequence[Problem]) -> ConfigSet:
    """It covers these shapes of one group and no neighbour, since a library picks another kernel for other sizes."""
    schema = SCHEMAS[run.op]
    boxes = [_own_box(problem) for problem in problems]
    distinct = [box for index, box in enumerate(boxes) if box not in boxes[:index]]
    when, within = as_when_and_within(distinct, Regions(schema))
    name = f"{set_name(schema, group_of(problems[0]), {})}-library"
    templates = templates_timed(run, [shape for shape in run.shapes if shape.problem in problems])
    origin = (run.gpu.name, run.triton)
    return ConfigSet(name, run.evidence, run.source, (), *origin, when=when, within=within, templates=templates)


def _own_box(problem: Problem) -> Condition:
    return SCHEMAS[problem.op].in_order(neighbourhood(problem) | exactly(problem))
