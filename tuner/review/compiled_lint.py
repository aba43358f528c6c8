"""Lints that need the real compiler: each config is cross-compiled on one shape that its set covers."""

import logging
from collections import defaultdict
from collections.abc import Iterator

from autotune_configs.problems import Problem
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from roofline.gpus import Gpu
from roofline.model import Binary
from tuner.families import OPS, clamped, family_of
from tuner.legality import config_line, gpus_served, largest
from tuner.review.findings import Finding, Level
from tuner.review.lint import same_code
from tuner.review.samples import sample_shapes
from tuner.workers.compilers import Compilers
from tuner.workloads.programs import capture

_SHAPES_TO_PICK_FROM = 24

log = logging.getLogger(__name__)


def lint_binaries(tree: ConfigTree) -> Iterator[Finding]:
    """Cross-compile the configs of every set that is not Inductor's own, for each GPU that it serves."""
    sets = defaultdict(list)
    for file in tree:
        if file.role == "stock":
            continue
        if OPS[file.op].kernel is None:
            yield Finding("note", "not-compiled", f"{file.op} has no kernel to compile", file.path, None)
            continue
        for entry in file.sets:
            for gpu in () if entry.is_library else gpus_served(file, entry):
                sets[gpu].append((file, entry))
    for gpu, of_gpu in sets.items():
        log.info("compiling %d configs for %s", sum(len(entry.configs) for _, entry in of_gpu), gpu.arch)
        with Compilers(gpu) as compilers:
            families = dict.fromkeys(family_of(file.op) for file, _ in of_gpu)
            programs = [program for family in families for program in family.programs.get("default", ())]
            kernels = list(capture(programs, compilers))
            for file, entry in of_gpu:
                yield from _lint_set(file, entry, kernels, compilers)


def _lint_set(file: ConfigFile, entry: ConfigSet, kernels: list[Problem], compilers: Compilers) -> Iterator[Finding]:
    gpu = compilers.gpu
    problem = _roomiest_shape(file, entry, kernels, gpu)
    if problem is None:
        message = f"set {entry.name!r} was not compiled for {gpu.arch}: no built-in kernel or usual shape is in it"
        yield Finding("note", "not-compiled", message, file.path, entry.line)
        return
    configs = [config for config in entry.configs if config.form() == problem.form()]
    pairs = [(problem, clamped(config, problem, gpu.arch)) for config in configs]
    binaries = dict(zip(configs, compilers.binaries(pairs), strict=True))
    for config, binary in binaries.items():
        if isinstance(binary, str):
            level: Level = "warning" if entry.evidence == "imported" else "error"
            message = f"{config} fails on {gpu.arch} with {problem}: {binary}"
            yield Finding(level, "does-not-compile", message, file.path, config_line(entry, config))
    # A config that this shape clamps may differ from its twin on a larger one.
    widest = largest(problem, Regions(OPS[file.op].schema).around(entry))
    hashes = {
        config: binary.code_hash
        for config, binary in binaries.items()
        if isinstance(binary, Binary) and clamped(config, problem, gpu.arch) == clamped(config, widest, gpu.arch)
    }
    yield from same_code(file, entry, lambda config: hashes.get(config) or config)


def _roomiest_shape(file: ConfigFile, entry: ConfigSet, kernels: list[Problem], gpu: Gpu) -> Problem | None:
    """The set's shape that clamps the fewest of its configs."""
    if family_of(file.op).programs:
        shapes = [kernel for kernel in kernels if kernel.op == file.op and entry.covers(kernel)]
    else:
        shapes = sample_shapes(OPS[file.op], entry, gpu, _SHAPES_TO_PICK_FROM)
    forms = {config.form() for config in entry.configs}
    shapes = [shape for shape in shapes if shape.form() in forms]
    return max(shapes, key=lambda shape: sum(clamped(c, shape, gpu.arch) == c for c in entry.configs), default=None)
