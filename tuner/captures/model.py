"""What a capture holds. docs/capture.md describes the files."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FORMAT = 1

Pass = Literal["forward", "backward"]


class TensorSpec(Struct, frozen=True, omit_defaults=True):
    """Enough of a tensor to make one that a kernel treats alike. It holds none of the values."""

    dtype: str  # torch's name, such as `bfloat16`
    size: tuple[int, ...]
    stride: tuple[int, ...]
    offset: int = 0  # into its storage, in elements
    storage: int | None = None  # arguments of one call with the same number share their memory
    on_cpu: bool = False
    bounds: tuple[int, int] | None = None  # integers only: the least and the largest value, where they were seen
    ascending: bool = False  # integers only: as offsets and positions are
    mean: float | None = None  # only of an int32 tensor with three dimensions, as a block mask's counts are

    def with_values_of(self, seen: "TensorSpec") -> "TensorSpec":
        """This layout, with what was recorded of another tensor's values."""
        return replace(self, bounds=seen.bounds, ascending=seen.ascending, mean=seen.mean)


Argument = TensorSpec | bool | int | float | None


class CapturedKernel(Struct, frozen=True):
    """One Triton kernel that Inductor generated."""

    key: str  # `kernel_key` of its source
    name: str  # Inductor's own, as the source defines it
    source: str  # a Python module
    arguments: tuple[Argument, ...]  # of one launch; with dynamic shapes, of the one that costs the most in all


class GraphCall(Struct, frozen=True):
    """The calls of a graph with one set of sizes."""

    inputs: tuple[Argument, ...]
    count: int


class CapturedGraph(Struct, frozen=True):
    """One graph that Inductor compiled."""

    key: str  # a hash of its content, so that every rank's copy is the same graph
    pass_: Pass
    code: str  # Inductor's output code: the kernels, and the wrapper that launches them
    graph: str  # what Inductor was given, as `describe_graph` writes it; empty if it cannot be compiled again
    calls: tuple[GraphCall, ...]  # the first has the sizes that it was compiled for; empty if it never ran
    tf32: bool = False  # whether fp32 matmuls ran as tf32
    why_not_replayable: str = ""


class Origin(Struct, frozen=True):
    """Where and how a capture was made."""

    torch: str
    triton: str
    arch: str
    gpu: str
    on_gpu: bool  # otherwise the program ran on the CPU, and the GPU was stood in for
    program: str  # for a reader, such as `python train.py`; without its other arguments, which may hold secrets
    status: int | None = 0  # the command's exit status; None if it never ended
    left_out: tuple[str, ...] = ()  # for each graph that could not be recorded, why
