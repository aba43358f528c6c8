"""Worker tasks that install a generated table and ask Inductor what it does."""

import inspect
import pickle
import re
import runpy
import warnings
from unittest import mock

import torch
from torch._inductor import config
from torch._inductor.choices import InductorChoices
from torch._inductor.codecache import PyCodeCache
from torch._inductor.utils import fresh_cache, run_and_get_code
from torch._inductor.virtualized import V

from tuner.families.gemm.hook import compiled_knobs
from tuner.families.gemm.types import GemmConfig
from tuner.inductor import setup
from tuner.inductor.binaries import compile_kernel
from tuner.inductor.codegen import TRITON_TEMPLATES_ONLY, Generated
from tuner.inductor.kernel import Rendered
from tuner.inductor.tracing import trace
from tuner.workers.answers import Installation
from tuner.workers.tasks import verifying
from tuner.workers.tasks.compiling import kernel_for


def offered_with_settings(installation, problem, settings):
    with config.patch(settings):
        return verifying.offered(installation, problem)


def offered_after(steps, problem):
    """Each step is a table to install from its own copy of the file, or None to uninstall."""
    for path in steps:
        table = runpy.run_path(path) if path else table  # noqa: F821
        table["install"]() if path else table["uninstall"]()
    try:
        return verifying.offered(None, problem)
    finally:
        table["uninstall"]()


def offered_beside_other_choices(installation, problem):
    asked = []

    class Theirs(InductorChoices):
        def get_ktc(self, kernel_inputs, template, op_name, kwarg_overrides=None):
            asked.append(op_name)
            return super().get_ktc(kernel_inputs, template, op_name, kwarg_overrides)

    with V.set_choices_handler(Theirs()):
        return verifying.offered(installation, problem), set(asked)


def offered_when_another_source_picks_the_stock_list(installation, problem):
    """As Origami does: the heuristic gives configs that are in no list."""
    from torch._inductor import choices

    heuristic_for = choices.get_template_heuristic

    def picky(*args):
        heuristic = heuristic_for(*args)
        return mock.Mock(wraps=heuristic, get_template_configs=lambda *a: list(heuristic.get_template_configs(*a))[3:5])

    with mock.patch.object(choices, "get_template_heuristic", picky):
        return verifying.offered(installation, problem)


def choice_names(installation, problem):
    names, stock = [], InductorChoices.get_template_configs

    def spy(*args, **kwargs):
        found = stock(*args, **kwargs)
        names.extend(type(choice).__name__ for choice in found)
        return found[-1:]

    with verifying.installed(installation), mock.patch.object(InductorChoices, "get_template_configs", spy):
        Generated(kernel_for(problem).traced(fused=False), {"max_autotune_gemm": True})
    return names


def built_by_another_rank(installation, problem):
    """Send the last choice through distributed autotuning's own serialisation, and compile what arrives.

    The receiver has no table, but for the patch that a torch before 2.13 needs to compile any AMD knob.
    """
    from torch._inductor.distributed_autotune import _SerializedChoice

    kernel = kernel_for(problem)
    with kernel.stock.lowering():
        stock = kernel.stock.first_choice("")
        with verifying.installed(installation):
            *_, winner = V.choices.get_ktc(stock.inputs, kernel.template, problem.op)
            winner.layout = stock.layout
            sent = pickle.dumps(_SerializedChoice(0, winner.choice))
        request = pickle.loads(sent).get_choice(stock.layout, stock.inputs).bmreq
    autotuner = getattr(
        PyCodeCache.load_by_key_path(request.module_cache_key, request.module_path), request.kernel_name
    )
    constants = dict(re.findall(r"(\w+) : tl.constexpr = (.+)", autotuner.fn.src))
    return compile_kernel(Rendered(autotuner, autotuner.configs[0])).knobs(), constants


def cache_key(installation):
    from torch._inductor.codecache import compiled_fx_graph_hash

    with verifying.installed(installation):
        return compiled_fx_graph_hash(torch.fx.symbolic_trace(lambda x: x), [], {}, [])[0]


def install_without_a_hook(path, name):
    from torch._inductor.runtime import triton_heuristics

    owner = InductorChoices if name == "get_ktc" else triton_heuristics
    with mock.patch.object(owner, name, lambda: None), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with verifying.installed(Installation(path)):
            return [str(warning.message) for warning in caught if "inductor_tables" in str(warning.message)]


def compile_and_run(installation, shapes, dynamic=False, row_stride=None):
    """A real torch.compile, once before the table is installed and then for each shape with it.

    Returns the configs offered, the generated code and the largest error, all from after the installation.
    """
    offered, stock = [], InductorChoices.get_template_configs

    def spy(*args, **kwargs):
        found = stock(*args, **kwargs)
        offered.extend(GemmConfig(**compiled_knobs(choice.annotations["ktc"])) for choice in found)
        return found

    def operands(m, n, k):
        return torch.randn(4 * m, k)[:m], torch.randn(4 * k, row_stride or n)[:k, :n]

    settings = verifying._THROUGH_INTERPRETER | TRITON_TEMPLATES_ONLY | {"test_configs.max_mm_configs": 1}
    compiled = torch.compile(lambda a, b: torch.relu(a @ b), mode="max-autotune", dynamic=dynamic)
    torch._dynamo.reset()
    with fresh_cache(), config.patch(settings | {"force_disable_caches": False, "cpu_backend": "triton"}):
        compiled(*operands(*shapes[0]))
        with verifying.installed(installation), mock.patch.object(InductorChoices, "get_template_configs", spy):
            errors, code = [], []
            for a, b in (operands(*shape) for shape in shapes):
                errors.append(float((compiled(a, b) - torch.relu(a @ b)).abs().max()))
            code = run_and_get_code(compiled, *operands(*shapes[0]))[1]
    return list(dict.fromkeys(offered)), "".join(code), max(errors)


def loop_source(installation, program, settings=None):
    with verifying.installed(installation):
        return Generated(trace(program), settings).sources[0]


def loop_configs(installation, program, settings):
    with verifying.installed(installation):
        return _described(Generated(trace(program), settings).autotuner(0))


def configs_in_a_compile_worker(installation, program):
    """In one of Inductor's own default workers, which knows nothing of the table."""
    from torch._inductor.async_compile import AsyncCompile, shutdown_compile_workers

    source = loop_source(installation, program)
    with config.patch(compile_threads=2):
        try:
            pool = AsyncCompile.process_pool()
            return type(pool).__name__, pool.submit(_load_configs, source).result(timeout=240)
        finally:
            shutdown_compile_workers()


def _load_configs(source):
    from torch._inductor.runtime import triton_helpers

    triton_helpers.set_driver_to_gpu = lambda: None
    module = PyCodeCache.load(source)
    return _described(next(value for value in vars(module).values() if hasattr(value, "configs")))


def _described(autotuner):
    return [(found.kwargs, found.num_warps) for found in autotuner.configs]


def is_decomposed(problem):
    """Whether Inductor, with the settings of mode="max-autotune", does a GEMM without a template or the library."""
    from torch._inductor.decomposition import select_decomp_table

    kernel = kernel_for(problem)
    op = getattr(torch.ops.aten, problem.op).default
    with config.patch(coordinate_descent_tuning=True):
        return select_decomp_table()[op](*kernel.inputs("meta")) is not NotImplemented


def uses_templates_on(properties):
    """Inductor's own verdict on this worker's GPU, with some of its properties changed."""
    from torch._inductor import utils

    device = torch.device("cuda", 0)
    changed = utils.DeviceProperties.create(device)._replace(**properties)
    with mock.patch.object(utils.DeviceProperties, "create", lambda _: changed):
        return utils.is_big_gpu.__wrapped__(device)


def most_spills_in_a_fusion():
    from torch._inductor.codegen.triton import TritonScheduling

    default = inspect.signature(TritonScheduling.benchmark_codegened_module).parameters["n_spills_threshold"].default
    return config.benchmark_epilogue_fusion, config.max_epilogue_benchmarked_choices, default


def software_without_and_with_origami():
    without = setup.software()
    with mock.patch("torch._inductor.heuristics.template.triton.origami", mock.Mock()):
        return config.rocm.origami, without, setup.software()
