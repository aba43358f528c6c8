"""What the recorder spools from real programs, with and without a GPU's way of running them."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from roofline.gpus import find_gpu
from tuner.captures.model import TensorSpec
from tuner.captures.spool import Spooled
from tuner.capturing.command import record
from tuner.capturing.listing import with_seen_bounds
from tuner.workers.process import Task

pytestmark = pytest.mark.contract

PROGRAMS = Path(__file__).parents[2] / "programs"


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    facts = tmp_path_factory.mktemp("eventful") / "facts.json"
    spooled, status = record([sys.executable, str(PROGRAMS / "eventful.py"), str(facts)], find_gpu("gfx942"), False)
    return SimpleNamespace(spooled=spooled, status=status, facts=json.loads(facts.read_text()))


def graphs_with(spooled: Spooled, op: str):
    return [graph for graph in spooled.graphs if re.search(rf"def triton_\w*_{op}_", graph.code)]


def counts(graph):
    return [call.count for call in graph.calls]


def test_a_killed_program_keeps_every_graph(eventful):
    assert eventful.status == -9
    assert eventful.spooled.left_out == []
    assert len(eventful.spooled.graphs) == 8
    assert all(graph.graph and graph.calls for graph in eventful.spooled.graphs)


def test_the_programs_own_results_stay_right(eventful):
    assert eventful.facts["same_gradients"]
    assert eventful.facts["cached_row"][-1] == 31415.875


def test_the_backward_counts_only_when_it_runs(eventful):
    by_pass = {graph.pass_: counts(graph) for graph in eventful.spooled.graphs if "attention" in graph.code}
    assert by_pass == {"forward": [2], "backward": [1]}


def test_attention_and_autocast_are_those_of_a_gpu(eventful):
    (forward,) = graphs_with(eventful.spooled, "sin")
    assert "aten._scaled_dot_product_flash_attention.default(" in forward.code
    assert "type='hip'" in forward.code and "cpp_fused" not in forward.code
    # Autocast for the CPU would leave softmax and the loss in bf16.
    (backward,) = graphs_with(eventful.spooled, "cos")
    assert backward.calls[0].inputs[-1] == TensorSpec("float32", (), ())


def test_the_backward_undoes_a_custom_functions_broadcast(eventful):
    (backward,) = graphs_with(eventful.spooled, "cos")
    assert re.search(r"empty_strided_cuda\(\((1, 16|16, )\)", backward.code)


def test_a_cache_is_written_in_place_at_a_known_index(eventful):
    (decode,) = graphs_with(eventful.spooled, "index_copy")
    assert "'mutated_arg_names': ['out_ptr0']" in decode.code
    assert [spec.bounds for spec in decode.calls[0].inputs if spec.dtype == "int64"] == [(5, 5)]


def test_no_constant_is_stored(eventful):
    (decode,) = graphs_with(eventful.spooled, "index_copy")
    assert "_tensor_constant0" in decode.code
    assert "31415" not in decode.code + decode.graph


@pytest.mark.parametrize("op", ["tanh", "amax"])
def test_both_sides_of_a_graph_break_are_counted_by_size_across_a_fork(eventful, op):
    static, dynamic = graphs_with(eventful.spooled, op)
    assert counts(static) == [1]
    assert [(call.inputs[-1].size, call.count) for call in dynamic.calls] == [((6, 24), 1), ((7, 24), 3)]


def test_equal_graphs_of_two_processes_merge(eventful):
    (graph,) = graphs_with(eventful.spooled, "floor")
    assert counts(graph) == [2]


def test_an_installed_table_is_never_asked(eventful):
    assert eventful.facts["table_decisions"] == 0


def test_a_real_compile_is_counted_and_gives_computed_indices_their_bounds(worker):
    spooled, status = record([sys.executable, str(PROGRAMS / "interpreted.py")], find_gpu("sm_90"), True)
    assert (status, spooled.left_out) == (0, [])
    (graph,) = spooled.graphs
    assert counts(graph) == [2, 2]  # with the calls of the second compile, which the caches would have hidden

    inventory = worker("compiler", "sm_90").run(Task("tuner.workers.tasks.inventory:take_inventory", (graph,)))
    bounds = {}
    for kernel in inventory.kernels:
        kernel = with_seen_bounds(kernel, [launch for launch in spooled.launches if launch.kernel == kernel.name])
        (indices,) = [spec for spec in kernel.arguments if getattr(spec, "dtype", "") == "int64"]
        bounds["gather" if "index" in kernel.name else "argmax"] = (indices.size, indices.bounds)
    assert bounds == {"argmax": ((6,), None), "gather": ((6,), (13, 18))}


def test_each_ranks_code_is_the_same(train_capture, worker):
    code = next(train_capture.graphs()).code
    on_rank_3 = code
    for ours in ("index=0", "_DeviceGuard(0)", "set_device(0)", "get_raw_stream(0)", "stream0", "cuda:0"):
        assert ours in code
        on_rank_3 = on_rank_3.replace(ours, ours.replace("0", "3"))
    portable = Task("tuner.inductor.recorder.recording:portable", ("# kernel path: /tmp/a.py\n" + on_rank_3,))
    assert worker("compiler", "gfx942").run(portable) == code
