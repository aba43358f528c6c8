import pytest

from tuner.families.loops.choice_hook import is_legal_choice
from tuner.workers.process import Task


@pytest.fixture
def lowered(worker):
    return lambda *args: worker("compiler", "gfx942").run(Task("tests.choice_tasks:lowered_with", args))


@pytest.mark.parametrize(
    ("choice", "value", "r", "legal"),
    [
        ("persistent", 1, 16384, True),
        ("persistent", 1, 16385, False),
        ("persistent", 0, 10**6, True),
        ("persistent", 2, 64, False),
        ("splits", 1, 100, True),
        ("splits", 0, 100, False),
        ("splits", 34, 100, True),
        ("splits", 40, 100, False),  # of three elements each, so the last six would be empty
        ("mix_order_split", 64, 768, True),
        ("mix_order_split", 48, 768, False),
        ("fuse", 1, 768, False),
    ],
)
def test_legal_choices(choice, value, r, legal):
    assert is_legal_choice(choice, value, r) == legal


@pytest.mark.contract
def test_a_pin_makes_a_looped_reduction_persistent_and_the_reverse(lowered):
    asked, kernels = lowered("sum_inner:1024x2048:bf16", {"persistent": 1})
    assert kernels == ["persistent_reduction 1024 2048"]
    op, key, name, optional = asked[-1]
    assert (op, optional) == ("reduction", True)
    assert key.startswith("persistent x=1024 r=2048 inner bf16")
    assert name.endswith("Inductor picks 0")
    assert lowered("sum_inner:1024x512:bf16", {"persistent": 0})[1] == ["reduction 1024 512"]


@pytest.mark.contract
def test_a_key_tells_programs_apart_and_not_modes(lowered):
    def keys(program, settings=None):
        return [key for _, key, _, _ in lowered(program, {}, settings)[0]]

    plain = keys("sum_inner:1024x2048:bf16")
    assert keys("sum_inner:1024x2048:bf16", {"max_autotune": True, "coordinate_descent_tuning": True}) == plain
    assert not set(keys("rms_norm:1024x2048:bf16")) & set(plain)


@pytest.mark.contract
def test_pinned_splits_give_exactly_two_stages(lowered):
    assert lowered("sum_inner:2x1048576:fp32", {"splits": 4})[1] == ["reduction 8 262144", "persistent_reduction 2 4"]
    assert lowered("sum_inner:2x1048576:fp32", {"splits": 1})[1] == ["reduction 2 1048576"]


@pytest.mark.contract
def test_no_illegal_choice_is_forced(lowered):
    assert lowered("sum_inner:1024x32768:bf16", {"persistent": 1})[1] == ["reduction 1024 32768"]
    asked, kernels = lowered("sum_inner:1024x2048:bf16", {"persistent": 1, "splits": 2}, {"deterministic": True})
    assert (asked, kernels) == ([], ["reduction 1024 2048"])


@pytest.mark.contract
def test_a_mix_order_split_is_pinned_without_benchmarking(lowered):
    asked, kernels = lowered((100_000, 256), {})
    own = next(name for _, key, name, _ in asked if key.startswith("mix_order_split")).rpartition(" ")[2]
    assert kernels == [f"persistent_reduction 100000 256 {own}"]
    # There is no GPU to benchmark on, so max-autotune can finish only by the pin.
    pinned = lowered((100_000, 256), {"mix_order_split": 256}, {"max_autotune": True})[1]
    assert pinned == ["persistent_reduction 100000 256 256"]
