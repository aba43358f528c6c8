"""Worker tasks that capture small programs, and then use their kernels with nothing but the capture."""

import contextlib
import json
import os
from pathlib import Path
from unittest import mock

import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree as pytree

from autotune_configs.offers import MAX_AUTOTUNE, PLAIN
from tests.tuner.workers.inventory_tasks import graph_of
from tuner.captures.store import CAPTURES_VARIABLE, add_kernel, named_kernel
from tuner.families.loops import FAMILY
from tuner.families.loops.kernel import as_loop_config
from tuner.families.loops.pin_hook import foreach_pin_patches, loop_pin_patches
from tuner.inductor import codegen, setup
from tuner.inductor.binaries import compile_kernel, default_launcher
from tuner.inductor.tracing import Traced
from tuner.workers.tasks import measuring
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.descent import descend_by
from tuner.workers.tasks.inventory import take_inventory


def _gather(table, ids):
    return F.dropout(table[ids] * 10000 ** table[0].float().cos(), 0.5)


def _adam(first, second, steps):
    torch._foreach_addcdiv_([first, second], [first, second], torch._foreach_sqrt([first, second]))
    return steps + 1


def _pooling_gradient(gradient, offsets):
    window = ([3, 3], [8, 8], [2, 2], [1, 1], [1, 1])
    indices = torch.ops.prims._low_memory_max_pool_offsets_to_indices(offsets, *window)
    return torch.zeros(2, 64).scatter_add(1, indices.flatten(1), gradient.flatten(1).float())


def _gaps(x):
    """What Triton's interpreter lacks by itself, or does one element at a time."""
    return x**x, x.log().isnan(), (x > 1).to(x.dtype), x.atan2(-x), x.amax(1), x.float().var(1), x.float().cumprod(1)


# Each has a function, the sizes of its inputs (integers where they are negative), and Inductor's settings.
PROGRAMS = {
    "gather": (_gather, [(50, 16), (-24,)], {}),
    "scatter": (lambda table, ids, rows: table.float().index_add(0, ids, rows.float()), [(50, 16), (-8,), (8, 16)], {}),
    "log": (lambda x: x.log().sum(), [(40,)], {}),
    "pooling": (_pooling_gradient, [(2, 4, 4), (-2, 4, 4)], {}),
    "gaps": (_gaps, [(3, 20)], {}),
    "nan": (lambda x: (-x.abs() - 1).log(), [(40,)], {}),
    "foreach": (_adam, [(20,), (1500,), (-1,)], {}),
    "mix_order": (lambda x: (x.sum(0), x.sum(1)), [(72, 48)], {"triton.mix_order_reduction_non_strict_mode": True}),
    "tiled": (
        lambda x, y: (x[:, :40, :50].sum((1, 2)), y[:5, :6, :20].sum(2)),
        [(2, 64, 64), (8, 8, 32)],
        {"triton.tile_reductions": True, "triton.prefer_nd_tiling": True},
    ),
    "split_scan": (lambda x: x.float().cumsum(0), [(1 << 17,)], {}),
    "deterministic": (lambda x: x.sum(1), [(4, 2048)], {"deterministic": True}),
}


def rows_of(name, folder):
    """Capture a program in plain mode, without what was seen of its integers. None if this torch lacks a setting."""
    if not PROGRAMS[name][2].keys() <= torch._inductor.config.get_config_copy().keys():
        return None
    return _stored(_generated(name, PLAIN), folder)


def configs_when_pinned(name, problem, config):
    """What max-autotune tries for each of a program's kernels, under the family's pin hooks."""

    def find_pin(device, op, key, name, optional=False, why_unusable=None, peek=False):
        pin = {"config": config.knobs()}
        return pin if (op, key) == (problem.op, FAMILY.shapes.pin_key(problem)) and not why_unusable(pin) else None

    with contextlib.ExitStack() as stack:
        for owner, attribute, value in (*loop_pin_patches(find_pin), *foreach_pin_patches(find_pin)):
            stack.enter_context(mock.patch.object(owner, attribute, value))
        code = _generated(name, MAX_AUTOTUNE)
    return [list(map(as_loop_config, code.autotuner(index).configs)) for index in range(len(code.sources))]


def _zeros(size):
    if size[0] > 0:
        return torch.zeros(size, dtype=torch.bfloat16)
    return torch.zeros(-size[0], *size[1:], dtype=torch.int8 if size[1:] else torch.long)


def _generated(name, mode):
    function, sizes, settings = PROGRAMS[name]

    def inputs(device):
        return [_zeros(size) for size in sizes]

    with FakeTensorMode():
        graph = make_fx(lambda *args: tuple(pytree.tree_leaves(function(*args))))(*inputs("cpu"))
    return codegen.Generated(Traced(graph, inputs), codegen.MODE_SETTINGS[mode] | settings)


def rows_of_built_in(program, folder):
    return _stored(codegen.generated(program, PLAIN), folder)


def _stored(code, folder):
    inventory = take_inventory(graph_of(code))
    for kernel in inventory.kernels:
        arguments = [replace(spec, bounds=None) if hasattr(spec, "bounds") else spec for spec in kernel.arguments]
        add_kernel(Path(folder), replace(kernel, arguments=tuple(arguments)))
    with mock.patch.dict(os.environ, {CAPTURES_VARIABLE: json.dumps([str(folder)])}):
        for kernel in inventory.kernels:
            named_kernel(kernel.key)  # which remembers it, as the worker is shared and names no capture
    return [row for row in inventory.rows if row.key]


def errors(problem, configs):
    timings = measuring.measure(problem, configs, None).timings
    return [timings[config].error for config in configs]


def integers_of(problem):
    operands = kernel_for(problem).operands(setup.device())
    return next(
        arg.tolist() for arg in operands.args if torch.is_tensor(arg) and arg.dtype == torch.long and len(arg) > 1
    )


def is_finite(problem):
    return all(output.isfinite().all() for output in kernel_for(problem).operands(setup.device()).expected)


def error_of_a_config_that_writes_nothing(problem, config):
    measuring._operands_for(problem)
    with mock.patch.object(measuring, "launcher", return_value=lambda args: None):
        return errors(problem, [config])[0]


def plain_configs(problem):
    return list(map(as_loop_config, kernel_for(problem)._origin.autotuner(PLAIN).configs))


def compiled_constants(problem, config):
    return compile_kernel(kernel_for(problem).render(config)).result.compile_meta["constants"]


def descended_to_more_rows_and_two_stages(problem, start):
    return descend_by(lambda config: 1 / config.xblock + abs(config.loop_stages - 2), problem, start)


def interpreted_and_eager(name):
    """A whole program through the interpreter's stand-ins, on values between 0.5 and 1.5."""
    code = _generated(name, PLAIN)
    inputs = [tensor.uniform_(0.5, 1.5) for tensor in code.traced.inputs("cpu")]
    actual = code.run(inputs, setup.device(), lambda index, args: default_launcher(code.autotuner(index))(args))
    expected = PROGRAMS[name][0](*inputs)
    return [torch.cat([output.float().flatten() for output in outputs]).tolist() for outputs in (actual, expected)]
