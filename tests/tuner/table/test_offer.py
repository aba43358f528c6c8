"""Which sets a machine gets, in each mode; and what `install` says of it."""

import sys
from types import SimpleNamespace
from unittest import mock

import pytest

from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree, Transfer
from roofline.gpus import all_gpus, listed_gpu
from tuner.families.loops.rules import loop_traits
from tuner.families.loops.types import LoopConfig
from tuner.table import render_table

H100, H200, PCIE = "H100 SXM", "H200 SXM", "H100 PCIe"


def entry(xblock, gpu=None, triton=None, evidence="measured", **keys):
    return ConfigSet(f"x{xblock}", evidence, "test", (LoopConfig(xblock),), gpu, triton, **keys)


def passed(gpu=H200, triton="3.6", shapes=40, speed=0.999, worst=0.97):
    return (Transfer(gpu, triton, shapes, speed, worst, "test.csv"),)


class Installed:
    """A generated table, installed on a stand-in for torch, with hooks that only keep the `ask` that they are given."""

    def __init__(self, *sets, overlay=()):
        files = [ConfigFile("sm_90", "pointwise", sets), ConfigFile("sm_90", "pointwise", overlay, "mine")]
        self.table = {}
        exec(render_table(ConfigTree(tuple(files))), self.table)
        self.table["FAMILIES"] = [(title, rules, self._hook(title)) for title, rules, _ in self.table["FAMILIES"]]
        self.table["_cache_key_patches"] = self._keep_key
        self.table["_forget_compiled"] = lambda: None

    def _hook(self, title):
        return lambda ask: self.asks.update({title: ask}) or []

    def _keep_key(self, key):
        self.key = key
        return [(self, "key", key)]

    def install(self, gpu=H200, triton="3.8", **options):
        self.asks = {}
        self.table["_machine_of"] = lambda device: self.table["Machine"]("sm_90", gpu, triton)
        with mock.patch.dict(sys.modules, torch=SimpleNamespace()):
            self.table["install"](**options)
        return self

    def ask(self, mode="max-autotune", x=4096, symbolic=False):
        configs, replaces, _ = next(iter(self.asks.values()))(None, "pointwise", loop_traits(x), symbolic, mode)
        return [knobs["xblock"] for knobs in configs], replaces


@pytest.mark.parametrize(
    ("gpu", "triton", "replaces"),
    [
        (H200, "3.6", True),
        (H100, "3.6", True),
        (H200, "3.10", True),
        (H100, "3.3", True),
        (H200, "4.0", False),
        (H200, "3.0", False),
        (PCIE, "3.6", False),
    ],
)
def test_a_passed_test_vouches_for_its_gpus_and_for_later_tritons_of_its_major(gpu, triton, replaces):
    assert Installed(entry(2, H100, "3.1", transfers=passed())).install(gpu, triton).ask() == ([2], replaces)


def test_a_test_on_the_same_or_an_earlier_triton_says_nothing_of_later_ones():
    for tested in ("3.6", "3.2"):
        table = Installed(entry(2, H100, "3.6", transfers=passed(triton=tested)))
        assert [table.install(H200, triton).ask()[1] for triton in (tested, "3.6", "3.8")] == [True, True, False]


@pytest.mark.parametrize("figures", [{"shapes": 19}, {"speed": 0.98}, {"worst": 0.9}, {"worst": 1.5}])
def test_a_test_whose_figures_are_no_pass_counts_for_nothing(figures):
    assert Installed(entry(2, H100, "3.0", transfers=passed(**figures))).install().ask() == ([2], False)


def test_one_origin_replaces_at_a_time_and_own_sets_come_first():
    table = Installed(
        entry(2, H200, "3.6"),
        entry(4, H100, "3.0", transfers=passed()),
        entry(8, PCIE, "3.1", transfers=passed()),
        entry(16, evidence="predicted"),
    )
    assert table.install(H200, "3.6").ask() == ([2, 16], True)
    assert table.install(H200, "3.8").ask() == ([8, 16], True)
    assert table.install(H100, "3.8").ask() == ([4, 16], True)
    assert table.install(H100, "3.8").ask(symbolic=True) == ([2, 4, 8, 16], False)


def test_replace_prefers_this_gpus_sets_of_the_nearest_triton():
    table = Installed(entry(2, H200, "3.6"), entry(4, H200, "3.11"), entry(8, H100, "3.8", transfers=passed()))
    assert table.install(H200, "3.8", replace=True).ask() == ([2], True)
    assert table.install(H200, "3.10", replace=True).ask() == ([4], True)
    assert table.install(PCIE, "3.8", replace=True).ask() == ([8], True)


def test_plain_compile_gets_only_plain_sets_measured_here_on_static_sizes():
    table = Installed(entry(2, H200, "3.8"), entry(4, H200, "3.8", mode="plain", transfers=passed(H100, "3.9")))
    assert table.install().ask("plain") == ([4], True)
    assert table.install().ask() == ([2], True)
    assert table.install().ask("plain", symbolic=True) == ([], False)
    assert table.install(H100, "3.9").ask("plain") == table.install(H200, "3.9").ask("plain") == ([], False)
    assert table.install(H100, replace=True).ask("plain") == ([4], True)


def test_unmeasured_plain_sets_need_the_users_choice_and_yield_to_measured_ones():
    measured = entry(2, H200, "3.8", mode="plain", within=[{"x": {"max": 64}}, {"x": {"min": 1 << 20}}])
    overlay = (entry(8, evidence="imported", mode="plain"),)
    table = Installed(measured, entry(4, evidence="predicted", mode="plain"), overlay=overlay)
    assert table.install(variant="mine").ask("plain") == ([], False)
    assert table.install(unmeasured=True).ask("plain") == ([4], True)
    assert table.install(unmeasured=True, variant="mine").ask("plain") == ([8], True)
    assert table.ask("plain", x=64) == table.ask("plain", x=1 << 20) == ([2], True)
    assert table.ask() == table.ask("plain", symbolic=True) == ([], False)


def test_ops_limit_the_hooks_and_the_answers_and_every_choice_is_in_the_cache_key():
    table = Installed(entry(2))
    assert len(table.install().asks) == 5
    assert len(table.install(ops="pointwise").asks) == 1
    assert table.ask() == ([2], True)
    assert table.install(ops=["reduction"]).ask() == ([], False)
    choices = [{}, {"ops": ["mm"]}, {"ops": ["mm", "bmm"]}, {"replace": True}, {"unmeasured": True}]
    assert len({table.install(**options).key for options in choices}) == len(choices)
    assert table.install(ops=["bmm", "mm"], verbose=True).key == table.install(ops=["mm", "bmm"]).key
    with pytest.raises(ValueError, match="unknown op 'matmul'; choose from mm"):
        table.install(ops=["matmul"])


def test_each_distinct_decision_is_kept_and_printed_once(capsys):
    table = Installed(entry(2, when={"x": {"min": 4096}})).install(verbose=True)
    for question in ({}, {}, {"symbolic": True}, {"x": 64}, {"mode": "plain"}):
        table.ask(**question)
    found = table.table["decisions"]()
    assert [one["action"] for one in found] == ["replaced", "added", "left alone", "left alone"]
    assert (found[0]["op"], found[0]["shape"]["x"], found[0]["sets"]) == ("pointwise", 4096, ["x2"])
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 4
    assert lines[0].startswith("inductor_tables: pointwise x=4096 ")
    assert lines[0].endswith(", max-autotune: replaced, 1 config from 'x2'")
    assert table.install().table["decisions"]() == []
    table.ask()
    assert not capsys.readouterr().err


def test_candidates_reads_any_name_of_a_gpu_a_full_version_and_a_mode():
    table = Installed(entry(2, "H200", "3.8.1", mode="plain")).table
    asked = {"x": 4096, "gpu": "NVIDIA H200", "triton": "3.8.0+git1"}
    assert [len(table["candidates"]("sm_90", "pointwise", mode=mode, **asked)) for mode in ("plain", "default")] == [
        1,
        1,
    ]
    assert table["candidates"]("sm_90", "pointwise", **asked) == []
    with pytest.raises(ValueError, match="unknown mode 'fast'"):
        table["candidates"]("sm_90", "pointwise", mode="fast", **asked)
    for gpu in all_gpus():
        for name in (gpu.name, *gpu.short_names, *gpu.device_names):
            assert table["_gpu_named"](name.upper()) == listed_gpu(name).name
