"""A config tree as the plain data that the generated table holds."""

from collections import defaultdict

from autotune_configs import offers
from autotune_configs.configs import CONFIG_TYPES, Config
from autotune_configs.errors import InputError
from autotune_configs.lookup import GEMM_OPS, Knobs, major_minor
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigSet, ConfigTree
from roofline.gpus import Gpu, all_gpus, listed_gpu

_recent: list[tuple[ConfigTree, offers.Table]] = []  # trees hold dicts and cannot be hashed


def offered(tree: ConfigTree, gpu: Gpu, problem: Problem, variant: str | None = None) -> list[Config]:
    """All that Inductor tries on this GPU with the table installed, and the Triton that the sets name."""
    machine = offers.Machine(gpu.arch, gpu.name)
    return _as_configs(problem, offers.tried(table_of(tree), machine, problem.op, problem.traits(), variant))


def stock_configs(tree: ConfigTree, gpu: Gpu, problem: Problem) -> list[Config]:
    """Inductor's GEMM list as it compiles. Its other lists are code, which only a worker can run."""
    return _as_configs(problem, offers.stock_list(table_of(tree), gpu.arch, problem.op, problem.traits()))


def table_of(tree: ConfigTree) -> offers.Table:
    for known, table in _recent:
        if known is tree:
            return table
    sets: dict[tuple[str, str, str | None], list[offers.Entry]] = defaultdict(list)
    stock = {}
    for file in tree:
        if file.role != "stock" or file.variant:
            sets[file.arch, file.op, file.variant] += map(_entry, file.sets)
        elif file.op in GEMM_OPS:
            stock[file.arch, file.op] = [config.knobs() for entry in file.sets for config in entry.configs]
    shared_bytes = {gpu.arch: gpu.shared_bytes_per_block for gpu in all_gpus() if gpu.stands_for_arch}
    _recent[:] = [*_recent[-3:], (tree, offers.Table(dict(sets), stock, shared_bytes))]
    return _recent[-1][1]


def _entry(entry: ConfigSet) -> offers.Entry:
    keys = {
        "name": entry.name,
        "evidence": entry.evidence,
        "source": entry.source,
        "gpu": entry.gpu and _table_name(entry.gpu),
        "triton": entry.triton and major_minor(entry.triton),
        "note": entry.note,
        "when": entry.when,
        "unless": entry.unless,
        "configs": [config.knobs() for config in entry.configs],
    }
    return {key: value for key, value in keys.items() if value or key in ("name", "source")}


def _table_name(gpu: str) -> str:
    """A GPU outside our table is matched by the name that torch reports for it."""
    try:
        return listed_gpu(gpu).name
    except InputError:
        return gpu


def _as_configs(problem: Problem, configs: list[Knobs]) -> list[Config]:
    return [CONFIG_TYPES[problem.op](**knobs) for knobs in configs]
