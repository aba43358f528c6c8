"""The graph that Inductor is given, written as text and read back to compile the same kernels elsewhere."""

from tuner.inductor.graphs.errors import NotReplayable
from tuner.inductor.graphs.reading import StoredGraph
from tuner.inductor.graphs.writing import describe_graph

__all__ = ["NotReplayable", "StoredGraph", "describe_graph"]
