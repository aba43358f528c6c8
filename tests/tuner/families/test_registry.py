"""A family that is declared wrongly fails at once, with the reason."""

import contextlib
from dataclasses import replace

import msgspec
import pytest

from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.schema import OpSchema
from tests.toy_family import FAMILY
from tuner.families import OPS
from tuner.families.registry import register, unregister
from tuner.records import known_columns
from tuner.table.bundle import bundled

(SCAN,) = FAMILY.ops


@contextlib.contextmanager
def registered(family):
    register(family)
    try:
        yield
    finally:
        unregister(family)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "gemm"}, "already registered"),
        ({"ops": (replace(SCAN, name="mm"),)}, "already registered"),
        ({"ops": (replace(SCAN, name="cumsum"),)}, "its rules name"),
    ],
)
def test_names_must_be_new_and_agree(changes, cause):
    with pytest.raises(ValueError, match=cause):
        register(replace(FAMILY, **changes))
    assert "scan" not in OPS


def test_every_knob_must_be_declared():
    bare = msgspec.defstruct("Bare", [("chunk", int)], bases=(Config,), frozen=True)
    with pytest.raises(TypeError, match=r"Bare.chunk must be declared"):
        register(replace(FAMILY, ops=(replace(SCAN, schema=OpSchema(bare, ())),)))


@pytest.mark.parametrize("field", [("m", str), ("block_m", int), ("time_us", float)])
def test_a_column_cannot_mean_two_things(field):
    clashing = msgspec.defstruct("Clashing", [field], bases=(Problem,), frozen=True)
    with registered(replace(FAMILY, problem_type=clashing)), pytest.raises(ValueError, match=f".{field[0]} is"):
        known_columns()


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import numpy\n\nX = 1", "imports numpy"), ("def matches():\n    pass", "both define matches")],
)
def test_the_table_refuses_a_module_that_would_break_it(tmp_path, monkeypatch, source, cause):
    name = "carried_" + cause.split()[-1]
    (tmp_path / f"{name}.py").write_text(f'"""Rules."""\n\n{source}\n')
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match=cause):
        bundled(["autotune_configs.conditions", name], data_end="CODE_HASH")
