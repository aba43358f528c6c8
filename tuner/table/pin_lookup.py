"""Finding a kernel's pin, and keeping count of hits and misses.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

from collections.abc import Callable, Iterator
from typing import Any

from autotune_configs.conditions import Knobs
from autotune_configs.origins import Machine
from autotune_configs.targets import vendor_of
from tuner.families.hooks import Patch

PinPlace = tuple[str, str, str | None, str, str]  # arch or vendor, op, variant, GPU and Triton
# A pin is one string, since Python compiles thousands of those far sooner than as many dicts.
PinTable = dict[PinPlace, dict[str, str]]
Lookup = dict[str, Any]  # an entry of `pin_report`


def spell_pin(config: Knobs | None, choices: Knobs) -> str:
    """Such as `xblock=2 num_warps=4`, `library`, or `; splits=8` for choices without a config."""
    config_text, choices_text = (" ".join(f"{n}={v}" for n, v in part.items()) for part in (config or {}, choices))
    return f"{config_text}; {choices_text}" if choices else config_text or "library"


def read_pin(text: str) -> dict[str, Any]:
    """The inverse of `spell_pin`, as `FindPin` gives it."""
    pin = {}
    for part, words in zip(("config", "choices"), text.split(";"), strict=False):
        pairs = [word.split("=") for word in words.split() if "=" in word]
        if pairs:
            pin[part] = {name: int(value) for name, value in pairs}
    return pin


def pin_for(pins: PinTable, machine: Machine, op: str, key: str, variant: str | None) -> dict[str, Any] | None:
    """The pin for this very GPU and Triton. A variant's goes first."""
    for overlay in dict.fromkeys((variant, None)):
        for arch in (machine.arch, vendor_of(machine.arch)):
            if text := pins.get((arch, op, overlay, str(machine.gpu), str(machine.triton)), {}).get(key):
                return read_pin(text)
    return None


def pinned_elsewhere(pins: PinTable, op: str, key: str) -> Iterator[dict[str, Any]]:
    for (_, pinned_op, variant, gpu, triton), keys in pins.items():
        if pinned_op == op and key in keys:
            yield {"gpu": gpu, "triton": triton, "variant": variant}


class PinLog:
    """The lookups since `install`, each kernel once."""

    def __init__(self) -> None:
        self.lookups: dict[tuple[str, str], Lookup] = {}
        self.on_new: Callable[[Lookup], None] = lambda lookup: None
        self._compiling: list[list[Lookup]] = []  # for each graph in progress; one may compile another
        self._last_miss: Lookup | None = None

    def add(self, lookup: Lookup) -> None:
        identity = lookup["op"], lookup["key"]
        is_new = identity not in self.lookups
        self.lookups[identity] = lookup
        self._last_miss = None if "pin" in lookup else lookup
        for of_graph in self._compiling:
            of_graph.append(lookup)
        if is_new:
            self.on_new(lookup)

    def sets_answered(self, op: str, has_configs: bool) -> None:
        """A hook asks for sets right after it fails to find a pin, so this is what the last miss fell back on."""
        if has_configs and self._last_miss and self._last_miss["op"] == op:
            self._last_miss["fell_back_on"] = "sets"
        self._last_miss = None

    def patches(self) -> list[Patch]:
        """Store each graph's lookups with it in Inductor's caches, as a graph that is served from them asks nothing."""
        from torch._inductor import compile_fx
        from torch._inductor.output_code import CompiledFxGraph

        stock_compile, stock_revive = compile_fx.fx_codegen_and_compile, CompiledFxGraph.after_deserialization

        def compile_graph(*args: Any, **kwargs: Any) -> Any:
            self._compiling.append([])
            try:
                graph: Any = stock_compile(*args, **kwargs)
            finally:
                lookups = self._compiling.pop()
            if isinstance(graph, CompiledFxGraph):
                vars(graph)["inductor_tables_lookups"] = lookups
            return graph

        def revive(graph: Any, *args: Any, **kwargs: Any) -> Any:
            for lookup in getattr(graph, "inductor_tables_lookups", ()):
                self.add(lookup)
            self._last_miss = None
            return stock_revive(graph, *args, **kwargs)

        return [
            (compile_fx, "fx_codegen_and_compile", compile_graph),
            (CompiledFxGraph, "after_deserialization", revive),
        ]
