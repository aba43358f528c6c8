"""A leaf of the decision tree becomes a config set."""

from dataclasses import dataclass

from autotune_configs.conditions import Condition
from autotune_configs.configs import Config
from autotune_configs.offers import USUAL_TEMPLATE
from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigSet
from tuner.families import SCHEMAS, clamped
from tuner.legality import largest
from tuner.results import RunResult, ShapeResult
from tuner.selection.boxes import as_when_and_within, joined
from tuner.selection.coverage import exactly, group_of
from tuner.selection.harm import harm_of
from tuner.selection.naming import set_name
from tuner.selection.splitting import Leaf


def templates_timed(run: RunResult, shapes: list[ShapeResult]) -> tuple[str, ...]:
    """The templates besides the usual one that Inductor's own list had for these shapes. A prediction judges none."""
    if run.evidence != "measured":
        return ()
    return tuple(sorted({config.template() for shape in shapes for config in shape.stock} - {USUAL_TEMPLATE}))


@dataclass(frozen=True)
class Draft:
    """A leaf on its way to becoming a set."""

    run: RunResult
    tests: Condition  # what parts it from the group's other leaves
    configs: list[Config]
    problems: list[Problem]
    harmed: dict[Problem, str]
    templates: tuple[str, ...]  # the other templates whose lists its shapes were measured against

    @classmethod
    def of(cls, run: RunResult, shapes: list[ShapeResult], leaf: Leaf) -> "Draft":
        tests: Condition = {}
        for test in leaf.tests:
            tests = Regions(SCHEMAS[run.op]).intersect(tests, test) or {}
        configs = [leaf.group.losses.configs[column] for column in leaf.final_columns(leaf.budget)]
        own_shapes = [shapes[row] for row in leaf.rows]
        harmed = {}
        for shape in own_shapes:
            if why := harm_of(run, shape, [clamped(config, shape.problem, run.gpu.arch) for config in configs]):
                harmed[shape.problem] = why
        return cls(
            run, tests, configs, [shape.problem for shape in own_shapes], harmed, templates_timed(run, own_shapes)
        )

    def own_boxes(self, boxes: dict[Problem, Condition], problems: list[Problem]) -> list[Condition]:
        """The parts of these shapes' boxes that lie in this leaf."""
        regions, parts = Regions(SCHEMAS[self.run.op]), []
        for box in joined(boxes[problem] for problem in problems):
            part = box if regions.contains(self.tests, box) else regions.intersect(box, self.tests)
            parts.append(part or {})
        return parts

    def as_set(self, boxes: dict[Problem, Condition]) -> ConfigSet | None:
        """The set, without the shapes that it would harm or whose baseline was lost. None if no shape is left."""
        run, schema = self.run, SCHEMAS[self.run.op]
        served = [problem for problem in self.problems if problem not in self.harmed]
        if not served:
            return None
        when, within = as_when_and_within(self.own_boxes(boxes, served), Regions(schema))
        widest = largest(served[0], when)
        by_compiled = {clamped(config, widest, run.gpu.arch): config for config in self.configs}
        entry = ConfigSet(
            name=set_name(schema, group_of(served[0]), self.tests),
            evidence=run.evidence,
            source=run.source,
            configs=tuple(sorted(by_compiled.values())),
            gpu=run.gpu.name,
            triton=run.triton,
            when=when,
            within=within,
            templates=self.templates,
        )
        unjudged = sorted(shape.problem for shape in run.shapes if shape.problem not in boxes)
        for problem in [*self.harmed, *unjudged]:
            if entry.covers(problem):
                entry.unless.append(exactly(problem))
        return entry
