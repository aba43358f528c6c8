"""Which pin a table finds, and what it reports, on a stand-in for torch."""

import sys
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import pytest

from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigTree
from tuner.families.loops.types import LoopConfig
from tuner.table import render_table

PIN = Pin("name", 'a "key"\n', "H200", "3.8.0", "test", 1.0, config=LoopConfig(2, num_warps=4))
FOUND = {"config": {"xblock": 2, "num_warps": 4}}


class Installed:
    def __init__(self, pin=PIN, overlay=()):
        tree = with_pins(with_pins(ConfigTree(), "sm_90", "reduction", [pin]), "sm_90", "reduction", overlay, "mine")
        self.table = {}
        exec(render_table(tree), self.table)
        self.table["FAMILIES"] = [(title, rules, lambda ask: []) for title, rules, _ in self.table["FAMILIES"]]
        self.table["PIN_HOOKS"] = dict.fromkeys(self.table["PIN_HOOKS"], (self._keep("find_pin"),))
        self.table["_cache_key_patches"] = self._keep("key")
        self.table["_pin_log"].patches = list
        self.table["_forget_compiled"] = lambda: None

    def _keep(self, name):
        return lambda value: setattr(self, name, value) or []

    def install(self, gpu="H200 SXM", triton="3.8", **options):
        self.find_pin = None
        self.table["_machine_of"] = lambda device: self.table["Machine"]("sm_90", gpu, triton)
        with mock.patch.dict(sys.modules, torch=SimpleNamespace()):
            self.table["install"](**options)
        return self

    def find(self, key=PIN.key, **options):
        return self.find_pin(None, "reduction", key, "kernel", **options)

    def report(self):
        return self.table["pin_report"]()


def test_a_hit_is_reported_and_printed_once(capsys):
    table = Installed().install(verbose=True)
    assert table.find() == table.find() == FOUND
    assert table.report() == {
        "hits": [{"op": "reduction", "name": "kernel", "key": PIN.key, "pin": FOUND}],
        "misses": [],
    }
    assert capsys.readouterr().err.count("pinned, xblock=2 num_warps=4") == 1
    assert table.install().report() == {"hits": [], "misses": []}


@pytest.mark.parametrize("machine", [("H100 SXM", "3.8"), ("H200 SXM", "3.7")])
def test_a_pin_serves_only_its_own_gpu_and_triton_even_with_replace(machine):
    table = Installed().install(*machine, replace=True)
    assert table.find() is None
    assert table.report()["misses"][0]["elsewhere"] == [{"gpu": "H200 SXM", "triton": "3.8", "variant": None}]


def test_a_variants_pin_is_used_only_when_asked_for():
    table = Installed(overlay=[replace(PIN, config=None, choices={"splits": 8})])
    assert table.install().find() == FOUND
    assert table.install(variant="mine").find() == {"choices": {"splits": 8}}


def test_some_lookups_are_no_misses():
    table = Installed().install()
    assert (table.find("other", optional=True), table.find(peek=True)) == (None, FOUND)
    assert table.report() == {"hits": [], "misses": []}
    assert (table.install(ops=["pointwise"]).find(), table.report()["misses"]) == (None, [])


def test_pins_can_be_left_out_and_are_in_the_cache_key():
    assert Installed().install(pins=False).find_pin is None
    other = Installed(replace(PIN, config=LoopConfig(4, num_warps=4)))
    assert len({Installed().install().key, Installed().install(pins=False).key, other.install().key}) == 3
    assert Installed(replace(PIN, time_us=2.0)).install().key == Installed().install().key
