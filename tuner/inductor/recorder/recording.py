"""Writes a process's graphs and calls to the spool, in a form that is the same on every rank."""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import triton

from tuner.captures.model import Argument, CapturedGraph
from tuner.captures.spool import LeftOut, SpoolWriter, Toolchain
from tuner.inductor.graphs import NotReplayable, describe_graph

# Each way in which output code names a GPU by its number. A worker sees one GPU, whose number is 0.
_GPU_NUMBER = re.compile(
    r"(type='(?:cuda|hip)', index=|\bcuda:|_DeviceGuard\(|\bset_device\("
    r"|\bget_raw_stream\(|\b(?:raw_)?stream(?=\d+\b))\d+"
)
# What differs from run to run: Inductor's cache folder, its count of graphs, and each constant's address.
_LOCAL_COMMENT = re.compile(r"^# (?:kernel path|AOT ID): .*\n", re.MULTILINE)
_CONSTANT_ADDRESS = re.compile(r"^(\w+ = None  # .*\)) [0-9a-f]+$", re.MULTILINE)


class Recording:
    def __init__(self, folder: Path) -> None:
        self.spool = SpoolWriter(folder)

    def begin_graph(self, gm: Any, example_inputs: Sequence[Any], kwargs: dict[str, Any]) -> Callable[[str, str], str]:
        """Describe a graph before Inductor changes it.

        The result takes the graph's output code and the arch, records the graph, and returns its key.
        """
        try:
            text, why_not = describe_graph(gm, example_inputs, kwargs), ""
        except NotReplayable as error:
            text, why_not = "", str(error)
        except Exception as error:  # the user's program must go on, and the kernels can still be tuned
            text, why_not = "", first_line(error)
        pass_: Any = "backward" if kwargs.get("is_backward") else "forward"
        tf32 = torch.backends.cuda.matmul.fp32_precision == "tf32"

        def finish(code: str, arch: str) -> str:
            code = portable(code)
            key = _key_of(f"{pass_} {tf32}\n{code}")
            self.spool.add_event(Toolchain(str(torch.__version__), triton.__version__, arch))
            self.spool.add_graph(CapturedGraph(key, pass_, code, text, (), tf32, why_not))
            return key

        return finish

    def count_call(self, graph: str, sizes: object, describe: Callable[[], tuple[Argument, ...]]) -> bool:
        """Count a call, and say whether its sizes are new. Only then are its inputs described."""
        is_new = not self.spool.has_seen(graph, sizes)
        if is_new:
            self.spool.add_sizes(graph, sizes, describe())
        self.spool.count_call(graph, sizes)
        return is_new

    def leave_out(self, reason: str) -> None:
        self.spool.add_event(LeftOut(reason))


def portable(code: str) -> str:
    """Output code without what ties it to this process, its machine or its rank's GPU."""
    code = _CONSTANT_ADDRESS.sub(r"\1 0", _LOCAL_COMMENT.sub("", code))
    return _GPU_NUMBER.sub(r"\g<1>0", code)


def remove_table() -> None:
    """Take an installed table of ours out of Inductor, so that the code is what Inductor itself generates.

    The table's own `uninstall` also resets Dynamo, which must not happen in the middle of a compile.
    """
    undo = vars(torch).pop("_inductor_tables_undo", ())
    for owner, name, stock in undo:
        setattr(owner, name, stock)


def varying_inputs(example_inputs: Sequence[Any]) -> list[int]:
    """The positions of the inputs whose sizes can change from call to call. A static graph has none."""
    return [position for position, value in enumerate(example_inputs) if _is_symbolic(value)]


def sizes_of(inputs: Sequence[Any], varying: Sequence[int]) -> tuple[Any, ...]:
    """What tells one set of sizes from another. It is worked out on every call, so it looks at little."""
    sizes = []
    for position in varying:
        value = inputs[position]
        sizes.append((value.shape, value.stride()) if isinstance(value, torch.Tensor) else value)
    return tuple(sizes)


def first_line(error: BaseException) -> str:
    cause = getattr(error, "inner_exception", error)  # Inductor wraps what went wrong
    lines = str(cause).strip().splitlines()
    return ": ".join([type(cause).__name__, *lines[:1]])[:300]


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, torch.Tensor):
        return any(isinstance(size, torch.SymInt) for size in (*value.shape, *value.stride()))
    return isinstance(value, torch.SymInt)


def _key_of(code: str) -> str:
    """Comments are left out: they name the graph's nodes, which do not change what runs."""
    lines = [line for line in code.splitlines() if not line.lstrip().startswith("#")]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]
