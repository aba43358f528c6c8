"""Step 2: the problem, the knobs and the traits."""

from typing import Annotated

from autotune_configs.configs import Config, Knob
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from autotune_configs.traits import Choice, Flag, Size
from tests.toy_family.rules import scan_traits

DIRECTIONS = ("forward", "backward")


class ScanProblem(Problem, frozen=True):
    rows: int
    length: int
    direction: str = "forward"
    exclusive: bool = False

    def traits(self):
        return scan_traits(self.dtype, self.rows, self.length, self.direction, self.exclusive)

    def extent(self):
        return self.rows, self.length

    def __str__(self):
        return f"{self.rows} rows of {self.length} {self.dtype} {self.direction}"


class ScanConfig(Config, frozen=True):
    chunk: Annotated[int, Knob(power_of_two=True, is_tile=True)]
    lanes: Annotated[int, Knob(power_of_two=True)]
    prefetch: Annotated[int, Knob(least=0, omit_default=True)] = 1  # a switch that is on by default


SCAN_SCHEMA = OpSchema(
    ScanConfig,
    (
        Choice("dtype", "group", ("fp16", "fp32")),
        Size("rows"),
        Size("length"),
        Choice("direction", "split", DIRECTIONS, splits=(("forward",),)),
        Flag("exclusive", "manual", if_true="exclusive"),
    ),
)
