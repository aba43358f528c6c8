"""A worker task that gives the code which the installed Inductor generates for a GEMM."""

from tuner.inductor.codegen import TRITON_TEMPLATES_ONLY, Generated
from tuner.workers.tasks.compiling import kernel_for

ONE_TEMPLATE = TRITON_TEMPLATES_ONLY | {"test_configs.max_mm_configs": 1}  # so that nothing is benchmarked


def output_code(problem, as_template):
    return Generated(kernel_for(problem).traced(fused=True), ONE_TEMPLATE if as_template else {}).code
