"""A shape and a config as they are typed on the command line."""

import re

from autotune_configs.configs import Config, GemmConfig, make_config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.formats.numbers import shown, to_int
from tuner.ops import OPS, find_op
from tuner.problem_cells import parse_problem
from tuner.records import SCHEMA

_SHORT_KNOBS = {
    "s": "num_stages",
    "w": "num_warps",
    "g": "group_m",
    "waves": "waves_per_eu",
    "mfma": "matrix_instr_nonkdim",
}


def parse_shape(text: str, op: str | None, **cells: str | None) -> Problem:
    """`MxNxK`, or `BxMxNxK` for bmm. The dtype defaults to bf16, or to the op's only one."""
    sizes = re.split(r"\s*[x*,\u00d7]\s*|\s+", text.strip().lower())
    if len(sizes) not in (3, 4):
        raise InputError(f"--shape is MxNxK, or BxMxNxK for bmm, not {shown(text)}")
    given = {name: value for name, value in cells.items() if value}
    if op:
        given["op"] = find_op(op).name
        if OPS[given["op"]].config_type is not GemmConfig:
            raise InputError(f"--shape describes a GEMM; give {op} kernels as a workload")
    if not op or "bf16" in find_op(op).dtypes:
        given.setdefault("dtype", "bf16")
    try:
        return parse_problem(given | dict(zip(("batch", "m", "n", "k")[-len(sizes) :], sizes, strict=True)))
    except InputError as error:
        raise InputError(f"--shape {text}: {error.cause}") from None


def parse_config(text: str, problem: Problem) -> Config:
    """As the tuner prints it (`128x128x64 s2 w4`), or as YAML or a log does (`BLOCK_M=128, ...`)."""
    kind = OPS[problem.op].config_type
    knobs: dict[str, str] = {}
    for word in re.sub(r"\s*[=:]\s*", "=", re.sub(r"[{},'\"]", " ", text.lower())).split():
        if tile := re.fullmatch(r"(\d+)x(\d+)x(\d+)", word):
            knobs |= dict(zip(("block_m", "block_n", "block_k"), tile.groups(), strict=True))
        elif knob := re.fullmatch(r"(\w+?)=?(\d+)", word):
            knobs[_SHORT_KNOBS.get(knob[1]) or SCHEMA.column(knob[1])] = knob[2]
        elif not re.fullmatch(r"(acc_type|allow_tf32|even_k|use_fast_accum)=.*", word):
            raise InputError(f"cannot read {shown(word)} in the config; write it like '128x128x64 s2 w4'")
    return make_config(kind, {name: to_int(name, value) for name, value in knobs.items()})
