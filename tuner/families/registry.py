"""The registered families, and the lookups through which generic code reaches them."""

from autotune_configs.configs import Config, knobs_of
from autotune_configs.errors import unknown
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from roofline.calibration import choose_calibration
from roofline.estimator import Estimator
from roofline.gpus import Gpu
from tuner.families.base import Family, Op

# In the order of registration. They change in place, so a module may import them once.
FAMILIES: dict[str, Family] = {}
OPS: dict[str, Op] = {}
SCHEMAS: dict[str, OpSchema] = {}

_FAMILY_OF: dict[str, Family] = {}


def register(family: Family) -> None:
    """Make a family's ops known to every command."""
    names = tuple(op.name for op in family.ops)
    if family.name in FAMILIES or not OPS.keys().isdisjoint(names):
        raise ValueError(f"the family {family.name}, or one of its ops, is already registered")
    if set(names) != set(family.rules.OPS):
        raise ValueError(f"the family {family.name} has the ops {names}, and its rules name {family.rules.OPS}")
    for op in family.ops:
        knobs_of(op.config_type)  # raises for a knob that is not declared
    FAMILIES[family.name] = family
    for op in family.ops:
        OPS[op.name], SCHEMAS[op.name], _FAMILY_OF[op.name] = op, op.schema, family


def unregister(family: Family) -> None:
    del FAMILIES[family.name]
    for op in family.ops:
        del OPS[op.name], SCHEMAS[op.name], _FAMILY_OF[op.name]


def family_of(op_name: str) -> Family:
    return _FAMILY_OF[op_name]


def find_op(text: str) -> Op:
    """The op that a user's text names, in any letter case and with or without ATen's prefixes."""
    name = text.strip().lower().replace("-", "_").removeprefix("aten::").removeprefix("aten.").lstrip("_")
    if name not in OPS:
        raise unknown("op", text, OPS)
    return OPS[name]


def ops_selected_by(text: str) -> list[str]:
    """What `--op` stands for: the op that it names, then any that go with that one; or every op for `all`."""
    if text.strip().lower() == "all":
        return list(OPS)
    name = find_op(text).name
    return [name, *(op.name for op in OPS.values() if op.selected_with == name)]


def clamped(config: Config, problem: Problem, arch: str) -> Config:
    """The config that Inductor compiles when a set offers `config` for this problem."""
    rules = _FAMILY_OF[problem.op].rules
    return config.from_knobs(rules.clamp(arch, problem.op, config.knobs(), problem.traits()))


def estimator_for(op_name: str, gpu: Gpu, calibration: str | None = None) -> Estimator:
    """An op's model on a GPU. `calibration` is a file, `none`, or None for the shipped one."""
    return Estimator(OPS[op_name].model, gpu, choose_calibration(OPS[op_name].model, gpu, calibration))
