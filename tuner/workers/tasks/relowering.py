"""Lower a captured graph again under pins that are not in any table yet, and note what the pin hooks were asked."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from unittest import mock

import torch
from msgspec.structs import replace
from torch._inductor.codegen.triton import TritonScheduling
from torch._inductor.runtime.coordinate_descent_tuner import CoordescTuner
from torch._inductor.select_algorithm import AlgorithmSelectorCache
from torch._inductor.virtualized import V

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN, Mode
from tuner.captures.kernel_names import graph_program
from tuner.captures.store import named_graph
from tuner.families import FAMILIES, family_of
from tuner.families.choices import Answer, Site
from tuner.families.hooks import kernel_key
from tuner.inductor.codegen import MODE_SETTINGS, USUAL_BACKENDS, Generated
from tuner.inductor.tracing import trace
from tuner.workers.answers import Inventory
from tuner.workers.lowerings import Asked, Lowering
from tuner.workers.tasks.inventory import take_inventory

# As `torch.compile(mode=...)` sets them.
_SETTINGS = {
    PLAIN: MODE_SETTINGS[PLAIN] | {"max_autotune_gemm": False},
    MAX_AUTOTUNE: {"max_autotune": True, "max_autotune_pointwise": False, "coordinate_descent_tuning": True},
}


def lower_again(key: str, answers: Mapping[str, Answer], mode: Mode) -> Lowering:
    """Nothing is benchmarked: a site without an answer gets plain compile's, and any other op its first choice."""
    graph, watch = named_graph(key), _Watch(answers)
    with watch.installed():
        code = Generated(trace(graph_program(key)), USUAL_BACKENDS | _SETTINGS[mode])
    nodes: dict[str, set[str]] = defaultdict(set)
    for variable, source in zip(code.variables, code.sources, strict=True):
        nodes[kernel_key(source)] |= watch.kernel_nodes[variable]
    asked = [
        Asked(site, sorted(set().union(*watch.places[key])), len(watch.places[key]), key in watch.symbolic)
        for key, site in watch.sites.items()
    ]
    return Lowering(
        code=code.code,
        inventory=take_inventory(replace(graph, code=code.code)),
        asked=asked,
        nodes={key: sorted(names) for key, names in nodes.items()},
        updated_inputs=watch.updated_inputs,
        benchmarked=sorted(watch.benchmarked),
    )


def as_captured(key: str) -> Inventory:
    return take_inventory(named_graph(key))


class _Watch:
    """Stands for the table, and follows Inductor far enough to tell which kernels each site went into."""

    def __init__(self, answers: Mapping[str, Answer]) -> None:
        self._answers = answers
        self._awaiting_a_kernel: set[str] = set()
        self._asked_while_lowering: set[str] = set()
        self.sites: dict[str, Site] = {}
        self.places: dict[str, set[frozenset[str]]] = defaultdict(set)  # by a site's key, one for each occurrence
        self.symbolic: set[str] = set()
        self.kernel_nodes: dict[str, set[str]] = defaultdict(set)  # by the wrapper's name for a kernel
        self.updated_inputs: list[int] = []
        self.benchmarked: set[str] = set()

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for hook in (self._watching, *(hook for family in FAMILIES.values() for hook in family.pin_hooks)):
                for owner, name, value in hook(self._find_pin):
                    stack.enter_context(mock.patch.object(owner, name, value))
            yield

    def _find_pin(
        self,
        device: Any,
        op: str,
        key: str,
        name: str,
        optional: bool = False,
        *,
        why_unusable: Callable[[dict[str, Any]], str | None] | None = None,
        peek: bool = False,
    ) -> dict[str, Any] | None:
        site, choices = Site(op, key, name), family_of(op).choices
        if choices.stage(site) is None:
            return None
        if not peek:
            self._note(site)
        answer = self._answers.get(key) or (choices.own(site) if choices.is_benchmarked(site) else None)
        if answer is None:
            return None
        pin: dict[str, Any] = {"config": answer.config.knobs()} if answer.config else {}
        if answer.choices:
            pin["choices"] = dict(answer.choices)
        return None if why_unusable and why_unusable(pin) else pin

    def _note(self, site: Site) -> None:
        """A site is asked about either while a node is lowered, or just before its kernel is written."""
        self.sites.setdefault(site.key, site)
        node = V.graph.current_node
        if node is None:
            if site.key not in self._asked_while_lowering:
                self._awaiting_a_kernel.add(site.key)
            return
        self._asked_while_lowering.add(site.key)
        self.places[site.key].add(frozenset([node.name]))
        if _has_symbolic_input(node):
            self.symbolic.add(site.key)

    def _watching(self, _: object) -> list[tuple[Any, str, Any]]:
        stock_define, stock_select = TritonScheduling.define_kernel, AlgorithmSelectorCache.__call__

        def define_kernel(scheduling: Any, source: str, schedule: Any, *args: Any, **kwargs: Any) -> str:
            variable, nodes = stock_define(scheduling, source, schedule, *args, **kwargs), _computed_by(schedule)
            self.kernel_nodes[variable] |= nodes
            while self._awaiting_a_kernel:
                self.places[self._awaiting_a_kernel.pop()].add(nodes)
            self.updated_inputs = list(V.graph.mutated_input_idxs)
            return variable

        def select_first(cache: Any, name: str, choices: list[Any], *args: Any, **kwargs: Any) -> Any:
            if len(choices) > 1:
                self.benchmarked.add(name)
            return stock_select(cache, name, choices[:1], *args, **kwargs)

        def keep_start(time_ms: Any, start: int, *args: Any, **kwargs: Any) -> int:
            return start

        return [
            (TritonScheduling, "define_kernel", define_kernel),
            (AlgorithmSelectorCache, "__call__", select_first),
            (CoordescTuner, "autotune_single_field", staticmethod(keep_start)),
        ]


def _computed_by(schedule: Any) -> frozenset[str]:
    """The last node that went into each of a kernel's loops. The earlier ones may be computed in many kernels."""
    loops = [loop for entry in schedule if hasattr(entry, "get_nodes") for loop in entry.get_nodes()]
    return frozenset(max(loop.node.origins).name for loop in loops if loop.node.origins)


def _has_symbolic_input(node: torch.fx.Node) -> bool:
    values = [source.meta.get("val") for source in node.all_input_nodes]
    return any(not isinstance(size, int) for value in values for size in getattr(value, "shape", ()))
