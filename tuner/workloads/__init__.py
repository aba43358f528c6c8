"""Which problems a user runs, and how often: built-in sets, and the logs and traces that hold them."""

from tuner.families.gemm.workloads import BUILT_IN
from tuner.workloads.loading import load_workload, read_recording
from tuner.workloads.subset import only_op, representative

__all__ = ["BUILT_IN", "load_workload", "only_op", "read_recording", "representative"]
