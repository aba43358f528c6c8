"""How many configs a shape has left after each step of a run."""

from dataclasses import dataclass
from statistics import fmean

from tuner.reports.wording import mean_count
from tuner.selection import Outcome


@dataclass(frozen=True)
class FunnelStage:
    name: str
    meaning: str
    configs: float  # for a shape, on average

    @property
    def value(self) -> str:
        return mean_count(self.configs)


def funnel_of(outcome: Outcome) -> list[FunnelStage]:
    """The stages in order. A shape that no set covers keeps Inductor's own list, which does not count as chosen."""
    shapes = outcome.run.shapes
    set_sizes = [shape.set_size for shape in outcome.comparison.shapes if shape.set_name]
    stages = [
        ("space", "every config considered", [shape.funnel.space for shape in shapes]),
        ("legal", "within the GPU's hard limits", [shape.funnel.legal for shape in shapes]),
        ("kept", "near the best, by the model's estimate", [shape.funnel.kept for shape in shapes]),
        ("tried", "by the search, which may go beyond the kept ones", [len(shape.trials) for shape in shapes]),
        ("chosen", "for the shape's config set, where it has one", set_sizes or [0]),
    ]
    return [FunnelStage(name, meaning, fmean(counts)) for name, meaning, counts in stages]
