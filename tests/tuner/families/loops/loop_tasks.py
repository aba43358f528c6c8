"""Worker tasks that show what Inductor tries for a generated kernel."""

from unittest import mock

from autotune_configs.offers import PLAIN
from tuner.families.loops import kernel, rivals
from tuner.inductor.codegen import generated
from tuner.workers.tasks.compiling import kernel_for


def _with_registers(count):
    """Every config compiles to this many registers, at once."""
    compiled = mock.Mock(**{"binary.return_value.registers": count})
    return mock.patch.object(rivals, "compile_kernel", return_value=compiled)


def baseline_with_registers(problem, count):
    with _with_registers(count):
        return kernel_for(problem).baseline()


def baseline_when_plain_compile_generates(problem, other_program):
    loop_kernel = kernel_for(problem)
    with mock.patch.object(kernel, "generated", return_value=generated(other_program, PLAIN)):
        return loop_kernel.baseline()
