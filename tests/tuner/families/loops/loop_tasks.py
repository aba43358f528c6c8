"""Worker tasks that show what Inductor tries for a generated kernel."""

import runpy
from unittest import mock

from autotune_configs.offers import PLAIN
from tuner.families.loops import from_program, kernel, rivals
from tuner.inductor.codegen import MODE_SETTINGS, Generated, generated
from tuner.inductor.tracing import trace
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
    with mock.patch.object(from_program, "generated", return_value=generated(other_program, PLAIN)):
        return loop_kernel.baseline()


def tried(program, mode, settings=None, table=None, options=None):
    """Each kernel's configs and rivals, if all take many registers; and the modes that the table was asked for."""
    table = runpy.run_path(table) if table else None
    if table:
        table["install"](**options or {})
    try:
        code = Generated(trace(program), MODE_SETTINGS[mode] | (settings or {}))
    finally:
        if table:
            table["uninstall"]()
    kernels = []
    for index in range(len(code.sources)):
        autotuner = code.autotuner(index)
        with _with_registers(128):
            kernels.append(list(map(kernel.as_loop_config, [*autotuner.configs, *rivals.halved_rivals(autotuner)])))
    return kernels, [decision["mode"] for decision in table["decisions"]()] if table else []


def tried_with_a_hint(*args):
    """As for a kernel that searches a sorted sequence."""
    from torch._inductor.codegen.triton import TritonKernel
    from torch._inductor.runtime.hints import AutotuneHint

    stock = TritonKernel.__init__

    def with_a_hint(self, *positional, **named):
        stock(self, *positional, **named)
        self.autotune_hints.add(AutotuneHint.ONE_ELEMENT_PER_THREAD)

    with mock.patch.object(TritonKernel, "__init__", with_a_hint):
        return tried(*args)


def emitted(installation, problem, mode):
    from tuner.workers.tasks.verifying import installed

    loop_kernel = kernel_for(problem)
    with installed(installation):
        offered = loop_kernel.offered_by_inductor(mode)
        return [*offered[:-1], loop_kernel.config_of(loop_kernel.as_emitted(offered[-1], False, mode).config)]


def loaded_on_the_device(problem, mode):
    """The configs that Inductor has launchers for, once it has really loaded the kernel."""
    from torch._inductor.utils import fresh_cache

    program, _, number = problem.kernel.rpartition("#")
    with fresh_cache():  # so that the kernel which other tasks share stays as it is
        autotuner = Generated(trace(program), MODE_SETTINGS[mode]).autotuner(int(number))
        autotuner.precompile()
    return [kernel.as_loop_config(launcher.config) for launcher in autotuner.launchers]
