"""What passes between the parent and its workers while it searches the choices that change the generated code."""

from msgspec import Struct

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from tuner.families.choices import Site
from tuner.workers.answers import Inventory


class Asked(Struct, frozen=True):
    """One site, as one graph asks about it."""

    site: Site
    nodes: list[str]  # of the graph
    occurrences: int
    symbolic: bool


class Lowering(Struct, frozen=True):
    """A captured graph, lowered again under some pins."""

    code: str
    inventory: Inventory
    asked: list[Asked]
    nodes: dict[str, list[str]]  # by a kernel's key: the nodes of the graph that it computes
    updated_inputs: list[int]  # those that the graph changes in place, as opposed to using their memory for scratch
    benchmarked: list[str]  # the ops for which Inductor still had several choices


class Runnable(Struct, frozen=True):
    """Something to time: a tuned config; or else a kernel as its source configures it; or else the library."""

    problem: Problem | None
    config: Config | None = None
    kernel_key: str = ""
