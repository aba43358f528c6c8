"""Which problems a user runs, and how often: built-in sets, and the logs and traces that hold them."""

from tuner.workloads.loading import load_workload, read_timed_rows
from tuner.workloads.subset import only_op, representative

__all__ = ["load_workload", "only_op", "read_timed_rows", "representative"]
