"""What a family declares of the choices that change the generated code, and which Inductor may make another way."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec import Struct

from autotune_configs.configs import Config
from roofline.gpus import Gpu


class Site(Struct, frozen=True):
    """One question that a pin hook asks. Every layer of a model asks it under the same key."""

    op: str
    key: str
    name: str


class Answer(Struct, frozen=True):
    """What a pin says. With no config and no choices, it is the library."""

    config: Config | None = None
    choices: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        words = [str(self.config)] if self.config else []
        words += [f"{name} {value}" for name, value in self.choices]
        return ", ".join(words) or "the library"


@dataclass(frozen=True)
class Standing:
    """How the library and Triton did on a site's problem, each timed alone."""

    problem: Any
    library_us: float
    triton_us: Mapping[Config, float]  # the usable configs, the fastest first
    beating_the_library: Collection[Config]  # by more than the noise
    unfusable: Collection[Config]


class Choices:
    """The defaults describe a family whose pins change no code."""

    # `module:function` that gives the launches with which the wrapper finishes a kernel's work; only workers import it
    FOLLOW_UPS: ClassVar[str | None] = None
    SETTLED_ALONE: ClassVar[bool] = False  # `unseen` answers at every site, and no alternative is tried in the graph

    def stage(self, site: Site) -> int | None:
        """When the site is settled, the lowest first. Sites that a winner brings about get their turn after it.

        None for a lookup that is no such choice, as that of a generated kernel's config.
        """
        return None

    def own(self, site: Site) -> Answer:
        """What plain compile does."""
        return Answer()

    def is_benchmarked(self, site: Site) -> bool:
        """Whether max-autotune times its way to an answer, unless one is pinned."""
        return False

    def alternatives(self, site: Site, standing: Standing | None, gpu: Gpu) -> list[Answer]:
        """The answers that are worth timing. Of two that give the same code, the earlier is kept."""
        return []

    def changes_other_kernels(self, answer: Answer) -> bool:
        """Whether the answer can be judged only by lowering the graph again."""
        return True

    def unseen(self, standing: Standing, is_static: bool, gpu: Gpu) -> Answer | None:
        """The answer that is safe in a graph that cannot be lowered again. None leaves it to Inductor."""
        return None
