"""Worker tasks that check grouped matmul kernels, and lower them under a table."""

import warnings
from unittest import mock

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from tuner.families.grouped import operands
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.codegen import MODE_SETTINGS, Generated
from tuner.inductor.observing import Observer
from tuner.inductor.tracing import Traced
from tuner.workers.tasks import measuring
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.inventory import problem_of
from tuner.workers.tasks.verifying import installed

CPU, META = torch.device("cpu"), torch.device("meta")


def error_of(problem, config):
    return measuring.measure(problem, [config], None).timings[config].error


def distance_from_eager(problem, config):
    """As a share of the norm. Eager mode has no kernel of fp8 for the CPU."""
    measuring.checked_launch(problem, config)
    given = measuring._operands_for(problem)
    eager = given.library().float()
    return float((given.outputs[0].float() - eager).norm() / eager.norm())


def timed_and_emitted(installation, problem, config):
    """The kernel's code and options as the tuner times it, and as Inductor writes it under the table."""
    kernel = kernel_for(problem)
    with installed(installation):
        emitted = kernel.as_emitted(config, False)
    found = []
    for rendered in (kernel.render(config), emitted):
        body = rendered.autotuner.fn.src.partition("(")[2]
        options = rendered.autotuner.triton_meta.get("backend_options")
        found.append((body, rendered.config.num_stages, rendered.config.num_warps, options))
    return found


def lowered(installation, problem, max_autotune=False):
    """The code of a product whose A is computed and whose output is doubled, and the problems that a capture finds.

    It fails if Inductor has more than one choice, and so would benchmark.
    """

    def inputs(device):
        return kernel_for(problem)._inputs(device)

    def function(a, *others):
        computed = a.mT.relu().mT if problem.layout[0] == "t" else a
        return (2 * operands.eager(problem, computed, *others),)

    traced = Traced(make_fx(function)(*inputs(META)), inputs)
    no_benchmark = mock.patch("torch._inductor.select_algorithm.create_inputs_key", side_effect=AssertionError)
    with installed(installation), no_benchmark:
        code = Generated(traced, MODE_SETTINGS["plain"] | {"max_autotune_gemm": max_autotune})
    observer = Observer(code)
    observer.run(describe_arguments(inputs(META)))
    calls = [*observer.library_calls.values(), *observer.launches.values()]
    return code.code, [problem_of(call, "") for call in calls]


def without_the_template(installation, problem):
    """What is offered, and said, by a torch that has no template for this GPU."""
    from torch._inductor.kernel import mm_grouped

    def can_use_triton_kernel(*operands):
        return not torch.version.hip

    kernel = kernel_for(problem)
    with (
        mock.patch.object(mm_grouped, "can_use_triton_kernel", can_use_triton_kernel),
        installed(installation),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        return kernel.offered_by_inductor(), [str(warning.message) for warning in caught]


def write_eager_trace(problem, path):
    inputs = kernel_for(problem)._inputs(CPU)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
        operands.eager(problem, *inputs)
    profile.export_chrome_trace(path)
