import itertools

from hypothesis import given
from hypothesis import strategies as st

from autotune_configs.conditions import covers, matches
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree, Transfer
from roofline.gpus import find_gpu
from tuner.families import SCHEMAS
from tuner.families.gemm.rules import gemm_traits
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.selection import merge, select
from tuner.selection.boxes import as_when_and_within
from tuner.table import tried_configs

FIRST, SECOND = (GemmConfig(16, side, 64, 3, 4) for side in (64, 128))
H100 = find_gpu("H100 SXM")


def mm(m):
    return GemmProblem("mm", "fp16", m, 4096, 4096)


def tuned(tree, make_run, config, sizes, **options):
    run = make_run({mm(m): {config: 10} for m in sizes}, **options)
    return merge(tree, run, select(run, tree, 4))


def test_a_later_run_replaces_earlier_sets_only_within_its_reach(make_run):
    tree = tuned(tuned(ConfigTree(), make_run, FIRST, [16, 512, 16384]), make_run, SECOND, [512])
    assert [tried_configs(tree, H100, mm(m)) for m in (16, 512, 16384)] == [[FIRST], [SECOND], [FIRST]]


def test_a_run_on_the_same_shapes_leaves_nothing_of_the_earlier_one(make_run):
    (file,) = tuned(tuned(ConfigTree(), make_run, FIRST, [512]), make_run, SECOND, [512])
    assert [entry.configs for entry in file.sets] == [(SECOND,)]


def test_a_prediction_never_overwrites_a_measurement(make_run):
    measured = tuned(ConfigTree(), make_run, FIRST, [512])
    (file,) = tuned(measured, make_run, SECOND, [512], evidence="predicted")
    assert file.sets[0] == measured.files[0].sets[0]
    assert len({entry.name for entry in file.sets}) == 2


def test_a_measurement_overwrites_a_prediction_where_it_speaks(make_run):
    tree = tuned(tuned(ConfigTree(), make_run, FIRST, [512], evidence="predicted"), make_run, SECOND, [512])
    assert [tried_configs(tree, H100, mm(m)) for m in (512, 1024)] == [[SECOND], [FIRST]]


def test_another_parts_measurement_stays(make_run):
    tree = tuned(tuned(ConfigTree(), make_run, FIRST, [512], gpu="H100 PCIe"), make_run, SECOND, [512])
    assert [tried_configs(tree, find_gpu(name), mm(512)) for name in ("H100 PCIe", "H100 SXM")] == [[FIRST], [SECOND]]


def test_only_the_tuners_own_file_changes(make_run):
    by_hand = ConfigFile("sm_90", "mm", (ConfigSet("mine", "imported", "me", (FIRST,)),), "mine", workload="llm")
    tree = tuned(ConfigTree((by_hand,)), make_run, SECOND, [512], variant="mine")
    assert tree.find("sm_90", "mm", "", "mine") == by_hand
    assert tree.find("sm_90", "mm", "tuned", "mine").workload == "llm"


def test_many_predictions_keep_the_sets_few(make_run):
    tree = ConfigTree()
    for step in range(40):
        tree = tuned(tree, make_run, (FIRST, SECOND)[step % 2], [16 << (step * 7 % 11)], evidence="predicted")
    assert len(tree.files[0].sets) <= 16
    assert all(len(tried_configs(tree, H100, mm(16 << step))) == 1 for step in range(11))


def test_no_run_takes_a_measured_set_from_a_shape_beyond_its_own_reach(make_run):
    sizes = [16 << step for step in range(20)]
    tree = ConfigTree()
    for first in range(0, 20, 4):
        tree = tuned(tree, make_run, FIRST, sizes[first : first + 4])
    for m in sizes:
        if m.bit_length() % 4:
            tree = tuned(tree, make_run, SECOND, [m])
    assert len(tree.files[0].sets) == 20
    assert [tried_configs(tree, H100, mm(m)) for m in sizes] == [
        [SECOND if m.bit_length() % 4 else FIRST] for m in sizes
    ]


def test_a_set_that_passed_a_transfer_test_outlives_a_run_with_another_triton(make_run):
    passed = Transfer("H200 SXM", "3.6", 41, 1.0, 0.98, "a test")
    travelled = ConfigSet("old", "measured", "a test", (FIRST,), "H100 SXM", "3.0", transfers=(passed,))
    tree = tuned(ConfigTree((ConfigFile("sm_90", "mm", (travelled,), role="tuned"),)), make_run, SECOND, [512])
    assert tree.files[0].sets[0] == travelled
    assert tried_configs(tree, H100, mm(512)) == [SECOND]


SPANS = st.tuples(st.integers(1, 6), st.integers(0, 6)).map(lambda ends: {"min": ends[0], "max": sum(ends)})
DTYPES = st.lists(st.sampled_from(["fp16", "bf16", "fp32"]), min_size=1, unique=True)
BOXES = st.fixed_dictionaries(
    {}, optional={"m": SPANS, "n": SPANS, "mn": SPANS, "dtype": DTYPES, "k_aligned": st.booleans()}
)


@given(BOXES, st.lists(BOXES, max_size=3))
def test_sums_on_boxes_agree_with_the_shapes_in_them(box, holes):
    regions = Regions(SCHEMAS["bmm"])
    pieces, common = regions.subtract(box, holes), [regions.intersect(box, hole) for hole in holes]
    for traits in (
        gemm_traits(d, m, n, k) for d in ("fp16", "fp32") for m in (1, 3, 7) for n in (1, 2, 5) for k in (5, 16)
    ):
        inside, in_holes = matches(box, traits), [matches(hole, traits) for hole in holes]
        assert sum(matches(piece, traits) for piece in pieces) == (inside and not any(in_holes))
        assert [both is not None and matches(both, traits) for both in common] == [inside and hit for hit in in_holes]


@given(st.lists(BOXES, min_size=1, max_size=5))
def test_when_and_within_hold_the_shapes_of_their_boxes_and_no_other(boxes):
    when, within = as_when_and_within(boxes, Regions(SCHEMAS["bmm"]))
    for dtype, m, n, k in itertools.product(("fp16", "bf16", "fp32"), range(1, 9), (1, 2, 5), (5, 16)):
        traits = gemm_traits(dtype, m, n, k)
        assert covers(when, within, [], traits) == any(matches(box, traits) for box in boxes)
