"""The proof's bookkeeping, on made-up workers. The hardware check's rehearsal runs the real ones."""

import json
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from tuner.captures.model import CapturedGraph, GraphCall, Origin, TensorSpec
from tuner.captures.store import write_capture
from tuner.proof import prove
from tuner.proof.graphs import sizes_to_time
from tuner.proof_results import MAX_AUTOTUNED, PLAIN_COMPILE, WAYS, WITH_TABLE
from tuner.run.budget import Budget
from tuner.workers.answers import CompiledGraph
from tuner.workers.process import Task, TaskFailed, WorkerSpec

ORIGIN = Origin("2.14", "3.8", "sm_90", "H100 SXM", True, "python train.py")
NO_LIMIT = Budget()


def call(rows, count):
    return GraphCall((TensorSpec("float32", (rows,), (1,)),), count)


def graph(key, rows=8, count=1, text="{}", why=""):
    return CapturedGraph(key, "forward", "", text, (call(rows, count),) if count else (), why_not_replayable=why)


@dataclass
class Machine:
    """Stands in for the three workers. A call takes its rows times its way's pace, plus the drift so far."""

    pace: dict = field(default_factory=lambda: {PLAIN_COMPILE: 10, MAX_AUTOTUNED: 9, WITH_TABLE: 8})
    drift: float = 0
    results: dict = field(default_factory=dict)  # by way
    failures: dict = field(default_factory=dict)  # by graph and way; None hangs
    specs: list = field(default_factory=list)
    installed: dict = field(default_factory=dict)
    compiled: list = field(default_factory=list)
    rounds: int = 0

    def worker(self, spec):
        self.specs.append(spec)
        way, killed = spec.label.partition(", ")[2], threading.Event()

        def run(task):
            return getattr(self, task.function.partition(":")[2])(way, killed, *task.args)

        return SimpleNamespace(run=run, kill=killed.set, close=killed.set)

    def get_ready(self, way, killed, installation):
        self.installed[way] = installation

    def compile_graph(self, way, killed, key, _):
        self.compiled.append((key, way))
        if (key, way) in self.failures:
            if self.failures[key, way] is None:
                killed.wait()
            raise TaskFailed(self.failures[key, way])
        if way == WITH_TABLE:
            return CompiledGraph(2.0, 0, {("mm", "shared"): "mm"}, {("pointwise", key): f"triton_poi_{key}"})
        return CompiledGraph(3.0, 5)

    def sketch_results(self, way, killed, _):
        return [self.results.get(way, [1.0, 0.0]), [0.0, 0.0]]

    def time_round(self, way, killed, calls):
        self.rounds += 1
        return sum(one.count * one.inputs[0].size[0] * self.pace[way] for one in calls) + self.drift * self.rounds

    def profile_triton(self, way, killed, calls):
        return self.pace[way], 0.0


@pytest.fixture
def proven(monkeypatch, tmp_path):
    def run(machine, graphs, budget=NO_LIMIT):
        monkeypatch.setattr("tuner.proof.sides.Worker", machine.worker)
        capture = write_capture(tmp_path / "capture", ORIGIN, graphs, [], "")
        spec = WorkerSpec("GPU 0", env={"TORCHINDUCTOR_COMPILE_THREADS": "1"})
        context = SimpleNamespace(device_spec=spec, settings=SimpleNamespace(variant=None), folder=tmp_path)
        return prove(context, [capture], tmp_path / "table.py", budget)

    return run


def test_run_time_is_weighted_by_calls_and_compile_time_is_not(proven, tmp_path):
    proof = proven(Machine(), [graph("a", rows=2, count=100), graph("b", rows=50), graph("unused", count=0)])
    assert [way.run_us for way in proof.ways.values()] == [2500, 2250, 2000]
    assert [(way.compile_s, way.benchmarks, way.generated_us) for way in proof.ways.values()] == [
        (6, 10, 20),
        (6, 10, 18),
        (4, 0, 16),
    ]
    assert (proof.graphs, proof.calls, proof.pin_hits, len(proof.pin_misses)) == (2, 101, 1, 2)
    assert not (proof.objections or proof.left_out or proof.notes)
    assert json.loads((tmp_path / "proof.json").read_text())["ways"][WITH_TABLE]["run_us"] == 2000


def test_each_way_has_its_own_caches_and_takes_its_turn_to_go_first(proven):
    machine = Machine()
    proven(machine, [graph("a", count=3), graph("b", count=2), graph("c")])
    for variable in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
        assert len({spec.env[variable] for spec in machine.specs}) == 3
    assert not any("TORCHINDUCTOR_COMPILE_THREADS" in spec.env for spec in machine.specs)
    assert [way for way, installation in machine.installed.items() if installation] == [WITH_TABLE]
    assert machine.compiled[::3] == list(zip("abc", WAYS, strict=True))


def test_a_gpu_that_slows_down_favours_no_way(proven):
    proof = proven(Machine(dict.fromkeys(WAYS, 10), drift=5), [graph("a")])
    times_us = [way.run_us for way in proof.ways.values()]
    assert max(times_us) - min(times_us) < min(way.noise_us for way in proof.ways.values())
    assert not proof.objections


@pytest.mark.parametrize(("pace", "is_slower"), [(10.05, False), (10.5, True)])
def test_a_slower_program_is_an_objection(proven, pace, is_slower):
    proof = proven(Machine({PLAIN_COMPILE: 10, MAX_AUTOTUNED: 9, WITH_TABLE: pace}), [graph("a")])
    assert ["slower" in objection for objection in proof.objections] == [True] * is_slower


def test_other_numbers_are_an_objection_unless_max_autotune_strays_as_far(proven):
    (objection,) = proven(Machine(results={WITH_TABLE: [1.0, 0.2]}), [graph("a")]).objections
    assert "1 of its 2 results, by up to 20%" in objection
    proof = proven(Machine(results={WITH_TABLE: [1.0, 0.2], MAX_AUTOTUNED: [1.0, -0.1]}), [graph("a")])
    assert not proof.objections and "Under max-autotune" in proof.notes[0]


def test_a_graph_that_fails_one_way_counts_in_none(proven):
    failures = {
        ("bad", PLAIN_COMPILE): "no such op",
        ("bad", WITH_TABLE): "no such op",
        ("big", WITH_TABLE): "CUDA out of memory",
        ("ours", WITH_TABLE): "illegal address",
        ("theirs", MAX_AUTOTUNED): "no choices",
    }
    graphs = [graph(key) for key in ("good", "bad", "big", "ours", "theirs")]
    proof = proven(Machine(failures=failures), [*graphs, graph("custom", text="", why="it holds a pass")])
    assert [way.run_us for way in proof.ways.values()] == [80, 72, 64]
    assert [left.key for left in proof.left_out] == ["bad", "big", "ours", "theirs", "custom"]
    (objection,) = proof.objections
    assert "graph ours runs in plain compile" in objection and "illegal address" in objection


def test_the_budget_ends_a_compile_and_keeps_the_costlier_graphs(proven):
    graphs = [graph("small"), graph("slow", count=5), graph("costly", count=9)]
    end = time.monotonic() + 2
    proof = proven(Machine(failures={("slow", WITH_TABLE): None}), graphs, Budget(end, end))
    assert (proof.calls, proof.objections) == (9, [])
    assert Counter(left.reason for left in proof.left_out) == {"the time budget ended": 2}


def test_a_few_sizes_stand_for_many():
    calls = [call(rows, 1) for rows in range(1, 601)]
    chosen = sizes_to_time(calls)
    assert len(chosen) == 6 and sum(one.count for one in chosen) == 600
    assert sum(one.count * one.inputs[0].size[0] for one in chosen) == pytest.approx(600 * 601 / 2, rel=0.01)


@pytest.mark.contract
def test_sketches_and_the_count_of_benchmarks(worker):
    rounded, one_wrong_row, benchmarks = worker("compiler", "gfx942").run(Task("tests.tuner.proof.proof_tasks:probe"))
    assert rounded < 0.01 and 0.08 < one_wrong_row < 0.12
    assert benchmarks == 2
