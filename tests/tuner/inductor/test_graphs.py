"""A stored graph compiles to the very code that the original did, and runs eagerly to the program's numbers."""

import json

import pytest

from tuner.workers.process import Task

pytestmark = pytest.mark.contract


@pytest.fixture
def call(worker):
    compiler = worker("compiler", "gfx942")
    return lambda name, *args: compiler.run(Task(f"tests.tuner.inductor.graph_tasks:{name}", args))


def replayed(call, program, settings=None):
    graphs = call("replay", program, settings or {})
    for graph in graphs:
        assert graph["again"] == graph["code"]
        assert "async_compile.triton(" in graph["on_gpu"]
    return graphs


def test_forward_and_backward_keep_the_users_settings_and_donated_buffers(call):
    forward, backward = replayed(call, "training", {"triton.persistent_reductions": False})
    assert "triton_red_" in forward["on_gpu"] and "triton_per_" not in forward["on_gpu"]
    described = json.loads(backward["text"])
    assert described["is_backward"] and described["static_inputs"]
    assert "/" not in backward["text"] and "cuda" not in backward["text"]


def test_a_value_that_is_saved_for_the_backward_is_rounded_alike(call):
    forward, _ = replayed(call, "saving_16_bits")
    assert "SavedForBackwards" in forward["text"]


def test_symbolic_sizes_keep_their_hints_and_ranges(call):
    forward, _ = replayed(call, "dynamic")
    (symbol,) = [facts for facts in json.loads(forward["text"])["shapes"]["symbols"].values() if facts["hint"] == 12]
    assert symbol["range"][1] == 64


def test_only_inlined_constants_keep_their_values(call):
    (graph,) = replayed(call, "constants")
    assert "7734375" not in graph["text"]
    assert "_tensor_constant0, _tensor_constant1" in graph["on_gpu"]


@pytest.mark.parametrize("program", ["branches", "data_dependent"])
def test_subgraphs_and_sizes_that_depend_on_data(call, program):
    assert len(replayed(call, program)) == 1


def test_a_graph_on_the_gpu_gives_the_same_keys(call):
    original, again = call("keys_on_a_stood_in_gpu", "layer_norm:64x4096:bf16")
    assert original and again == original


def test_what_cannot_be_replayed_says_why(call):
    causes = ["'Generator'", "post_grad_custom_post_pass", "mine.fused", "no function 'eval'"]
    for cause, reason in zip(causes, call("refusals"), strict=True):
        assert cause in reason


def test_the_gpus_attention_runs_in_the_interpreter(worker):
    worker("interpreter", "gfx942").run(Task("tests.tuner.inductor.graph_tasks:attention_on_the_cpu"))
