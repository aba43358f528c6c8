"""The code that Inductor generated, as `TORCH_LOGS=output_code` prints it or as a file. It is read, and never run."""

from tuner.workloads.output_code.log import OutputCodeLog

__all__ = ["OutputCodeLog"]
