"""A pointwise or reduction kernel that comes from a capture: its source and its arguments. Only workers import this."""

from typing import Any

import torch

from autotune_configs.errors import InputError
from autotune_configs.offers import PLAIN, Mode
from tuner.captures.kernel_names import graph_program
from tuner.captures.store import named_graphs, named_kernel
from tuner.families.hooks import kernel_key
from tuner.families.loops.operands import made_up_operands
from tuner.inductor.binaries import default_launcher
from tuner.inductor.codegen import MODE_SETTINGS, Generated
from tuner.inductor.kernel import Operands
from tuner.inductor.kernel_source import in_mode, load_kernel
from tuner.inductor.output_code import OutputCode
from tuner.inductor.tracing import trace


class FromCapture:
    """It has no eager twin, so every config must write what Inductor's own default writes."""

    def __init__(self, key: str) -> None:
        self._kernel = named_kernel(key)
        self.source = self._kernel.source

    def autotuner(self, mode: Mode) -> Any:
        return load_kernel(self._kernel.name, in_mode(self.source, mode))

    def operands(self, device: torch.device) -> Operands:
        return made_up_operands(self._kernel, default_launcher(self.autotuner(PLAIN)), device)

    def regenerated(self, mode: Mode) -> Any:
        """A table acts while code is generated, so this takes a graph that holds the kernel."""
        for graph in named_graphs():
            if graph.graph and self._index_in(OutputCode(graph.code)) is not None:
                code = Generated(trace(graph_program(graph.key)), MODE_SETTINGS[mode])
                if (index := self._index_in(code)) is not None:
                    return code.autotuner(index)
        raise InputError(f"no graph of the capture gives {self._kernel.name} when it is compiled again in this mode")

    def program(self, device: torch.device) -> None:
        return None

    def _index_in(self, code: OutputCode) -> int | None:
        keys = [kernel_key(source) for source in code.sources]
        return keys.index(self._kernel.key) if self._kernel.key in keys else None
