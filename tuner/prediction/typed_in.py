"""A shape and a config as they are typed on the command line."""

import re

from autotune_configs.configs import Config, knobs_of, make_config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families import FAMILIES, OPS, family_of, find_op
from tuner.formats.numbers import shown, to_int
from tuner.records import known_columns, parse_problem

_NOT_KNOBS = re.compile(r"(acc_type|allow_tf32|even_k|use_fast_accum)=.*")  # which Inductor's logs print beside them


def parse_shape(text: str, op_name: str | None, **cells: str | None) -> Problem:
    """Read sizes such as `4096x4096x4096`, with any batch first. The default dtype is bf16, or the op's only one."""
    op = find_op(op_name) if op_name else None
    takers = [family for family in FAMILIES.values() if family.shapes.BARE_COLUMNS]
    family = family_of(op.name) if op else takers[0]
    if family not in takers:
        titles = " or ".join(taker.title for taker in takers)
        raise InputError(f"--shape describes a {titles}; give {op_name} kernels as a workload")

    names, batch = family.shapes.BARE_COLUMNS, family.shapes.BATCH_COLUMN
    sizes = re.split(r"\s*[x*,\u00d7]\s*|\s+", text.strip().lower())
    if batch and len(sizes) == len(names) + 1:
        names = (batch, *names)
    if len(sizes) != len(names):
        form = "x".join(name.upper() for name in names)
        batched = f", or Bx{form} with a batch" if batch else ""
        raise InputError(f"--shape is {form}{batched}, not {shown(text)}")

    given = {name: value for name, value in cells.items() if value} | dict(zip(names, sizes, strict=True))
    if op:
        given["op"] = op.name
    if not op or "bf16" in op.dtypes:
        given.setdefault("dtype", "bf16")
    try:
        return parse_problem(given)
    except InputError as error:
        raise InputError(f"--shape {text}: {error.cause}") from None


def parse_config(text: str, problem: Problem) -> Config:
    """Read a config as the tuner prints it (`128x128x64 s2 w4`), or as YAML or a log does (`BLOCK_M=128, ...`)."""
    config_type = OPS[problem.op].config_type
    declared = knobs_of(config_type)
    tile_names = [name for name, knob in declared.items() if knob.is_tile]
    by_short_name = {knob.short: name for name, knob in declared.items() if knob.short}
    without_punctuation = re.sub(r"[{},'\"]", " ", text.lower())
    values: dict[str, str] = {}
    for word in re.sub(r"\s*[=:]\s*", "=", without_punctuation).split():
        named = re.fullmatch(r"(\w+?)=?(\d+)", word)
        if re.fullmatch(r"\d+(x\d+)+", word) and word.count("x") + 1 == len(tile_names):
            values |= dict(zip(tile_names, word.split("x"), strict=True))
        elif named:
            values[by_short_name.get(named[1]) or known_columns().schema.column(named[1])] = named[2]
        elif not _NOT_KNOBS.fullmatch(word):
            raise InputError(f"cannot read {shown(word)} in the config; write it like '128x128x64 s2 w4'")
    return make_config(config_type, {name: to_int(name, value) for name, value in values.items()})
