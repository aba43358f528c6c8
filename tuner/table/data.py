"""A config tree as the plain data that the generated table holds."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from autotune_configs import offers
from autotune_configs.conditions import Knobs
from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from autotune_configs.pins import is_tuners_own
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree, Pin
from autotune_configs.targets import major_minor
from roofline.gpu_files import described_in
from roofline.gpus import Gpu, listed_gpu, one_for_each_arch
from tuner.families import OPS, family_of
from tuner.table.pin_lookup import PinPlace, PinTable, spell_pin

_recent: list[tuple[ConfigTree, offers.Table]] = []  # trees hold dicts and cannot be hashed


def tried_configs(tree: ConfigTree, gpu: Gpu, problem: Problem, variant: str | None = None) -> list[Config]:
    """All that Inductor tries on this GPU with the table installed, and the Triton that the sets name."""
    machine = offers.Machine(gpu.arch, gpu.name)
    return _as_configs(problem, offers.tried(table_of(tree), machine, problem.op, problem.traits(), variant))


def stock_configs(tree: ConfigTree, gpu: Gpu, problem: Problem) -> list[Config]:
    """Inductor's own list as it compiles. It is empty where that list is code, which only a worker can run."""
    family = family_of(problem.op)
    computed = family.computed_stock
    if computed and family.computed_stock_is_whole:
        listed = (computed.as_listed(config, problem, gpu) for config in computed.entries(problem, gpu))
        return list(filter(None, listed))
    return _as_configs(problem, offers.stock_list(table_of(tree), gpu.arch, problem.op, problem.traits()))


def table_of(tree: ConfigTree) -> offers.Table:
    for known, table in _recent:
        if known is tree:
            return table
    sets: dict[tuple[str, str, str | None], list[offers.Entry]] = defaultdict(list)
    stock, described = {}, described_in(tree.gpus)
    rules = {op: family_of(op).rules for op in OPS}
    for file in tree:
        if file.pins and not file.sets:
            continue
        if file.role != "stock" or file.variant:
            sets[file.arch, file.op, file.variant] += (table_entry(entry, described) for entry in file.sets)
        elif rules[file.op].stock_list_of(file.op):
            stock[file.arch, file.op] = [config.knobs() for entry in file.sets for config in entry.configs]
    shared_bytes = {gpu.arch: gpu.shared_bytes_per_block for gpu in one_for_each_arch(described)}
    _recent[:] = [*_recent[-3:], (tree, offers.Table(dict(sets), stock, shared_bytes, rules))]
    return _recent[-1][1]


def pin_table_of(tree: ConfigTree) -> PinTable:
    table: PinTable = {}
    for (place, key), (_, pin) in live_pins(tree).items():
        knobs = pin.config.knobs() if pin.config else None
        table.setdefault(place, {})[key] = spell_pin(knobs, dict(pin.choices))
    return table


def live_pins(tree: ConfigTree) -> dict[tuple[PinPlace, str], tuple[ConfigFile, Pin]]:
    """The pins that the table holds, by place and key. Of two for one kernel, a person's wins, and then the later."""
    return {identity: (file, pin) for identity, file, pin in filed_pins(tree)}


def filed_pins(tree: ConfigTree) -> Iterator[tuple[tuple[PinPlace, str], ConfigFile, Pin]]:
    """Every pin with its place and key in the table, the tuner's first."""
    gpu_name = functools.cache(functools.partial(listed_name, described=described_in(tree.gpus)))
    for file in sorted(tree, key=lambda file: not is_tuners_own(file)):
        for pin in file.pins:
            place = (file.arch, file.op, file.variant, gpu_name(pin.gpu), major_minor(pin.triton))
            yield (place, pin.key), file, pin


def table_entry(entry: ConfigSet, described: Sequence[Gpu] = ()) -> offers.Entry:
    """A set as the table holds it. Of its transfer tests, only the machines of those that count are kept."""
    transfers = [
        {"gpu": listed_name(test.gpu, described), "triton": major_minor(test.triton)} for test in entry.passed_transfers
    ]
    keys = {
        "name": entry.name,
        "evidence": entry.evidence,
        "source": entry.source,
        "gpu": entry.gpu and listed_name(entry.gpu, described),
        "triton": entry.triton and major_minor(entry.triton),
        "note": entry.note,
        "transfers": transfers,
        "mode": entry.mode if entry.mode != offers.MAX_AUTOTUNE else None,
        "templates": list(entry.templates),
        "when": entry.when,
        "within": entry.within,
        "unless": entry.unless,
        "configs": [config.knobs() for config in entry.configs],
    }
    return {key: value for key, value in keys.items() if value or key in ("name", "source")}


def listed_name(gpu: str, described: Sequence[Gpu] = ()) -> str:
    """The name of a known GPU. Any other keeps its name, to be matched with what torch reports."""
    try:
        return listed_gpu(gpu, described).name
    except InputError:
        return gpu


def _as_configs(problem: Problem, configs: list[Knobs]) -> list[Config]:
    return [OPS[problem.op].config_type.from_knobs(knobs) for knobs in configs]
