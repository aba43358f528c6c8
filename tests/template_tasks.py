"""Worker tasks about the templates that compete for a GEMM."""

import contextlib
import io
import os
from unittest import mock

import torch

from tests import pin_tasks
from tuner.captures.model import CapturedGraph, GraphCall
from tuner.families.gemm.competing import with_settings
from tuner.families.gemm.lowering import lower_with
from tuner.families.gemm.scaled_kernel import ScaledMm
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.graphs import settings as user_settings
from tuner.workers.tasks import compiling, measuring, verifying
from tuner.workers.tasks.inventory import take_inventory


def with_user_settings(settings, task, *args):
    with with_settings(settings):
        return getattr(verifying if hasattr(verifying, task) else compiling, task)(*args)


def error_in_the_interpreter(problem, config):
    return measuring.measure(problem, [config], None).timings[config].error


def offered_with_the_librarys_scales(installation, problem, settings):
    inputs = ScaledMm.inputs

    def as_library_reads(self, device):
        return self.as_library_reads(inputs(self, device))

    compiling.kernel_for.cache_clear()
    with mock.patch.object(ScaledMm, "inputs", as_library_reads), with_settings(settings):
        offered = verifying.offered(installation, problem)
    compiling.kernel_for.cache_clear()
    return offered


def found_in_a_capture(problem, config):
    """The problems that a capture lists for the code in which this config won."""
    traced = compiling.kernel_for(problem).traced(fused=False)
    code = lower_with(traced, problem.dtype, config).code
    call = GraphCall(tuple(describe_arguments(traced.inputs(torch.device("meta")))), 1)
    return [
        row.problem or row.skipped for row in take_inventory(CapturedGraph("key", "forward", code, "", (call,))).rows
    ], code


def default_with(variable, setting):
    """A setting's default as a capture takes it, while the environment switches it on."""
    user_settings._default_settings.cache_clear()
    with mock.patch.dict(os.environ, {variable: "1"}):
        return user_settings._default_settings()[setting]


def compiled_with(settings, path, program):
    with with_settings(settings):
        return pin_tasks.compiled(path, program, run=True)


def printed_decision(path, problem):
    kernel, printed = compiling.kernel_for(problem), io.StringIO()
    with pin_tasks.installed(path, verbose=True), contextlib.redirect_stderr(printed):
        kernel.offered_by_inductor()
    return printed.getvalue().strip()
