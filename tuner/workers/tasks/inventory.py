"""List every kernel and library call of a captured graph, by showing each family what its wrapper does."""

import pkgutil
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from autotune_configs.problems import Problem
from tuner.captures.kernel_names import kernel_reference
from tuner.captures.model import CapturedGraph, CapturedKernel
from tuner.families import FAMILIES, OPS
from tuner.families.hooks import kernel_key
from tuner.inductor.observing import Launch, LibraryCall, Observer
from tuner.inductor.output_code import OutputCode
from tuner.inductor.unclaimed import bytes_of, does_no_work, flops_of, why_unclaimed
from tuner.workers.answers import Inventory, InventoryRow
from tuner.workers.inventories import joined

_UNSIZED = "its sizes depend on the data, or on an op that only the program knows"
_NOT_LAUNCHED = "it was never launched, or only in a branch or loop that depends on the data"


def take_inventory(graph: CapturedGraph) -> Inventory:
    """What cannot be followed becomes a row with a reason, and never an error."""
    if "CppWrapperCodeCache" in graph.code:
        return _unread(graph, "its wrapper is C++; capture the program without cpp_wrapper")
    try:
        code = OutputCode(graph.code)
        observer = Observer(code, graph.tf32)
        for call in graph.calls:
            observer.run(call.inputs, call.count)
    except Exception as error:  # the code is a program of its own
        return _unread(graph, f"its wrapper cannot be followed: {_brief(error)}")
    keys = [kernel_key(source) for source in code.sources]
    parts = []
    for launch in observer.launches.values():
        kernel = CapturedKernel(keys[launch.index], launch.name, launch.source, launch.described)
        rows = _rows(graph, launch, kernel_reference(kernel.name, kernel.key))
        parts.append(Inventory([kernel], [replace(row, key=kernel.key) for row in rows]))
    working = [call for call in observer.library_calls.values() if not does_no_work(call)]
    library = [row for call in working for row in _rows(graph, call, "")]
    return joined([*parts, Inventory([], [*library, *_other_rows(graph, code, observer, keys)])])


def problem_of(call: Launch | LibraryCall, reference: str) -> Problem | list[Problem] | str:
    """The problem of a call, or why it has none. `reference` is how a problem names the kernel of a launch.

    A library call that does the work of several kernels has a list.
    """
    for family in FAMILIES.values():
        if family.capture and (found := pkgutil.resolve_name(family.capture)(call, reference)):
            return found
    return why_unclaimed(call)


def _rows(graph: CapturedGraph, call: Launch | LibraryCall, reference: str) -> list[InventoryRow]:
    try:
        found = problem_of(call, reference)
    except OSError:
        raise  # the machine's fault, which the pool tries again
    except Exception as error:  # loading a kernel runs its module
        found = f"it cannot be read: {_brief(error)}"
    if isinstance(found, str):
        return [InventoryRow(call.name, graph.pass_, call.count, None, found, flops_of(call), bytes_of(call))]
    rows = []
    for problem in found if isinstance(found, list) else [found]:
        counts = OPS[problem.op].model.counts(problem)
        rows.append(InventoryRow(call.name, graph.pass_, call.count, asdict(problem), "", counts.flops, counts.bytes))
    return rows


def _other_rows(graph: CapturedGraph, code: OutputCode, observer: Observer, keys: list[str]) -> Iterator[InventoryRow]:
    """The calls of which nothing is known but the name and the count."""
    launched = {launch.index for launch in observer.launches.values()}
    for index, variable in enumerate(code.variables):
        if variable in observer.unsized:
            yield InventoryRow(
                code.names[index], graph.pass_, observer.unsized[variable], None, _UNSIZED, key=keys[index]
            )
        elif index not in launched:
            yield InventoryRow(code.names[index], graph.pass_, 0, None, _NOT_LAUNCHED, key=keys[index])
    for variable, compiler in code.other_kernels.items():
        reason = "it runs on the CPU" if compiler.startswith("cpp") else f"Inductor's {compiler} kernels are not tuned"
        yield InventoryRow(
            variable, graph.pass_, observer.other_launches[variable] + observer.unsized[variable], None, reason
        )
    for name, count in observer.unsized.items():
        if name not in code.variables and name not in code.other_kernels:
            yield InventoryRow(name, graph.pass_, count, None, _UNSIZED)


def _unread(graph: CapturedGraph, reason: str) -> Inventory:
    count = sum(call.count for call in graph.calls)
    return Inventory([], [InventoryRow(f"graph {graph.key}", graph.pass_, count, None, reason)])


def _brief(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:120]}"
