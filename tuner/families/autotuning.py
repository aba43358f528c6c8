"""What Inductor does with a family's configs, as far as that can be told without torch."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from autotune_configs.configs import Config
from roofline.config_array import ConfigArray, Mask
from roofline.gpus import Gpu
from roofline.model import Binary


class Autotuning:
    """The defaults describe a kernel that Inductor always autotunes, and whose every config it times."""

    DESCENDS: ClassVar[bool] = False  # max-autotune follows its list with coordinate descent

    def why_unused(self, gpu: Gpu) -> str | None:
        """Why Inductor never runs these kernels on a GPU. None if it does."""
        return None

    def why_no_template(self, problem: Any, gpu: Gpu) -> str | None:
        """Why Inductor cannot be made to run this problem's kernel on a GPU, so that there is nothing to tune."""
        return None

    def why_bypassed(self, problem: Any, gpu: Gpu) -> str | None:
        """Why max-autotune does this problem's work with another kind of kernel. None if it uses this one."""
        return None

    def why_not_offered(self, problem: Any, gpu: Gpu, configs: Iterable[Any]) -> str | None:
        """The same for a problem with these configs, which may be of the kind that takes the usual one's place."""
        return self.why_bypassed(problem, gpu)

    def why_only_library(self, problem: Any, gpu: Gpu, switches: Mapping[str, str] | None) -> str | None:
        """Why Inductor has no template for a problem, with these variables of its `Switch`es. None for those: any."""
        return None

    def most_spills(self, gpu: Gpu) -> int | None:
        """Inductor skips a config that spills more, if it has another. None where it skips none."""
        return None

    def plain_configs(self, problem: Any, gpu: Gpu) -> list[Config]:
        """What plain compile tries, for a recording that does not say. Empty where it calls the library."""
        return []

    def default_cannot_launch(self, problem: Any, gpu: Gpu) -> bool:
        """Whether plain compile fails without the table, which may then offer a set that nobody measured."""
        return False

    def fuses(self, fused_spills: int) -> bool:
        """Whether Inductor keeps an epilogue in a kernel that then spills this much."""
        return True

    def fusion_key(self, config: Any) -> Hashable:
        """A key that is equal for configs whose fused epilogues need the same registers."""
        return config

    def likely_fuses(self, configs: ConfigArray, problem: Any, gpu: Gpu) -> Mask:
        """Whether each config is expected to take a fused epilogue, for when it was not compiled with one."""
        return np.ones(len(configs), bool)

    def surely_fuses(self, config: Any, binary: Binary, problem: Any, gpu: Gpu) -> bool:
        """Whether a config compiled with so much room to spare that it need not be compiled fused as well."""
        return False
