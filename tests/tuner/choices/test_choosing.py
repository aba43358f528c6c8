"""The whole search on real lowerings. Only the clock and the search of a kernel's configs are made up."""

import dataclasses
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import msgspec
import pytest

from autotune_configs.pins import with_pins
from autotune_configs.sets import ConfigTree
from roofline.gpus import find_gpu
from tests.tuner.choices.chooser_tasks import TIMES_US
from tuner.captures.model import Origin
from tuner.captures.store import write_capture
from tuner.choices import choose_code
from tuner.families import OPS
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmConfig
from tuner.results import Funnel, ShapeResult, Timing
from tuner.run.budget import Budget
from tuner.workers import specs
from tuner.workers.process import Task, Worker

pytestmark = pytest.mark.contract

GPU = find_gpu("H100")
TASKS = "tests.tuner.choices.chooser_tasks"
TEMPLATE = GemmConfig(32, 32, 16, 2, 2)


class Rig:
    """One worker stands for both pools. `tamper` may change a task's answer."""

    def __init__(self, worker, code_folder, run_folder):
        self.worker, self.code_folder, self.run_folder = worker, code_folder, run_folder
        self.tasks, self.tuned, self.template_us = Counter(), [], 58.0
        self.tamper = lambda task, answer: answer

    def submit(self, task):
        future, name = Future(), task.function.partition(":")[2]
        self.tasks[name] += 1
        # The interpreter compiles nothing.
        future.set_result(None if name == "compile_as_written" else self.tamper(task, self.worker.run(task)))
        return future

    def tune(self, workload, trials=None):
        self.tuned += [(problem.op, trials) for problem in workload]
        return [self.result_of(problem, count) for problem, count in workload.items()]

    def result_of(self, problem, count):
        shape = ShapeResult(problem, count, Funnel(0, 0, 0))
        if problem.op == "mm":
            shape.times, shape.library = {TEMPLATE: Timing(self.template_us)}, Timing(TIMES_US["mm"])
        else:
            stock = self.worker.run(Task("tuner.workers.tasks.compiling:stock_configs", (problem,)))
            shape.times = {stock[0]: Timing(TIMES_US[problem.op])}
        shape.eligible = set(shape.times)
        return shape

    def choose(self, program, ops=OPS, tree=None, budget=None, replayable=True):
        graph, inventory = self.worker.run(Task(f"{TASKS}:captured", (program,)))
        graph = graph if replayable else msgspec.structs.replace(graph, key="lost", graph="", why_not_replayable="why")
        origin = Origin("2.14", "3.8", GPU.arch, GPU.name, False, "python")
        capture = write_capture(self.code_folder, origin, [graph], inventory.kernels, "")
        shapes = [self.result_of(row.problem, row.count) for row in inventory.rows if row.problem.op in ops]
        run = SimpleNamespace(
            compilers=SimpleNamespace(pool=self),
            devices=self,
            scratch=self.code_folder,
            folder=self.run_folder,
            gpu=GPU,
            estimators=dict.fromkeys(ops),
            trials=20,
            tree=tree or ConfigTree(),
            settings=SimpleNamespace(variant=None),
            timer=SimpleNamespace(triton="3.8"),
            source="a test",
        )
        self.tasks.clear()
        return choose_code(run, [capture], {"all": shapes}, self.tune, budget or Budget())


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    spec = dataclasses.replace(specs.interpreter(GPU, [str(folder)]), setup=Task(f"{TASKS}:set_up", (GPU,)))
    with Worker(spec) as worker:
        yield worker, folder


@pytest.fixture
def rig(started, tmp_path):
    return Rig(*started, tmp_path)


def said(chosen):
    return [(op, pin.config, pin.choices) for op, pins in chosen.pins.items() for pin in pins]


def test_a_faster_persistent_kernel_replaces_the_looped_one_and_a_resumed_run_times_nothing(rig):
    chosen = rig.choose("row_sums")
    assert said(chosen) == [("reduction", None, {"persistent": 1})]
    (pin,) = chosen.pins["reduction"]
    assert (pin.time_us, pin.plain_us) == (10, 30)
    assert [(shape.problem.op, shape.count) for shape in chosen.kernels] == [("persistent_reduction", 3)]
    assert [problem.op for problem in chosen.replaced] == ["reduction"]
    assert rig.tuned[-1] == ("persistent_reduction", None)  # in full, now that it is kept
    assert chosen.notes == []

    assert rig.choose("row_sums") == chosen
    assert rig.tasks.keys() == {"lower_again"}


def test_wrong_numbers_keep_inductors_choice_and_undo_an_earlier_pin(rig):
    (earlier,) = rig.choose("row_sums").pins["reduction"]
    (rig.run_folder / "choices.jsonl").unlink()

    def doubled_where_persistent(task, answer):
        if "lower_again" in task.function and "persistent_reduction" in answer.code:
            return msgspec.structs.replace(answer, code=answer.code.replace("tl.sum(", "2 * tl.sum("))
        return answer

    rig.tamper = doubled_where_persistent
    chosen = rig.choose("row_sums", tree=with_pins(ConfigTree(), GPU.arch, "reduction", [earlier]))
    assert said(chosen) == [("reduction", None, {"persistent": 0})]
    assert chosen.replaced == []
    assert {row.error for row in chosen.rows} == {"wrong numbers: output 0 differs from the unchanged graph's"}


def test_a_mix_order_split_is_timed_with_its_workspace_sum_and_inductors_own_is_pinned_on_a_tie(rig):
    chosen = rig.choose("both_sums")
    assert said(chosen) == [("persistent_reduction", None, {"mix_order_split": 16})]
    assert {(row.own_us, row.tried_us) for row in chosen.rows} == {(20, 20)}  # 10 us for the sum
    assert chosen.notes == []


def test_triton_wins_a_gemm_by_fusing_its_real_epilogue(rig):
    chosen = rig.choose("linear")
    assert said(chosen) == [("mm", TEMPLATE, {})]
    (pin,) = chosen.pins["mm"]
    assert (pin.key, pin.time_us, pin.plain_us) == ("mm 32x64x48 fp32 nn", 1, 75)
    assert (chosen.kernels, [problem.op for problem in chosen.replaced], chosen.notes) == ([], ["pointwise"], [])


def test_the_library_is_pinned_untried_where_no_fusion_could_close_the_gap(rig):
    rig.template_us = 500
    chosen = rig.choose("linear", ops=["mm"])
    assert said(chosen) == [("mm", None, {})]
    assert (rig.tasks, chosen.notes) == ({"lower_again": 2}, [])


@pytest.mark.parametrize(
    ("template_us", "expected"), [(500, [("mm", None, {})]), (56, []), (40, [("mm", TEMPLATE, {"fuse": 0})])]
)
def test_a_graph_that_cannot_be_replayed_is_pinned_only_where_that_is_safe(rig, template_us, expected):
    rig.template_us = template_us
    chosen = rig.choose("linear", replayable=False)
    assert said(chosen) == expected
    assert [shape.problem.op for shape in chosen.kernels] == ["pointwise"]
    assert chosen.notes[0].startswith("1 of the 1 graphs could not be lowered again (why)")


def test_with_no_time_left_the_captured_kernels_stand(rig):
    chosen = rig.choose("row_sums", budget=Budget(0, 0))
    assert (chosen.pins, chosen.replaced, len(chosen.kernels)) == ({}, [], 1)
    assert "the time budget ended" in chosen.notes[0]
    assert "lower_again" not in rig.tasks


def test_a_site_that_is_settled_alone_is_pinned_by_its_own_times_and_no_alternative_is_timed(rig):
    config, result_of = TileConfig(16, 16, 32, 2, 1), rig.result_of

    def with_a_fast_template(problem, count):
        if problem.op != "grouped_mm":
            return result_of(problem, count)
        times = {config: Timing(5.0)}
        return ShapeResult(problem, count, Funnel(0, 0, 0), times=times, library=Timing(9.0), eligible={config})

    rig.result_of = with_a_fast_template
    (pin,) = rig.choose("experts").pins["grouped_mm"]
    assert (pin.config, pin.time_us, pin.plain_us) == (config, 5, 9)
    assert rig.tasks.keys() == {"lower_again"}
