"""A measured set that says that the library wins: when selection makes one, its YAML, and what it offers."""

import pytest

from autotune_configs import offers
from autotune_configs.errors import InputError
from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigTree
from autotune_configs.write import write_file
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.legality import load_checked
from tuner.results import Timing
from tuner.selection import compare, merge, select
from tuner.table import tried_configs
from tuner.table.data import table_of

SMALL, LARGE = GemmConfig(32, 32, 32, 3, 4), GemmConfig(128, 128, 32, 3, 8)
FIRST, SECOND = (GemmProblem("mm", "fp16", m, 1024, 1024) for m in (1024, 1000))
NEIGHBOUR = GemmProblem("mm", "fp16", 1008, 1024, 1024)
SET = "format: 5\nsets:\n  - name: s\n    source: test\n    evidence: {}\n    configs: library\n"


@pytest.fixture
def run_with(make_run):
    """Triton takes 100 us at best. Fusing an epilogue could save about 8 us here."""

    def make(first_us, second_us=100, stock=(SMALL, LARGE), **keys):
        run = make_run({problem: {SMALL: 120, LARGE: 100} for problem in (FIRST, SECOND)}, stock=stock, **keys)
        for shape, library_us in zip(run.shapes, (first_us, second_us), strict=True):
            shape.library = Timing(library_us)
        return run

    return make


def tuned(run, tree=None):
    tree = tree or ConfigTree()
    return merge(tree, run, select(run, tree, 4))


def test_only_the_very_shape_that_the_library_won_loses_its_configs(run_with, tmp_path):
    run = run_with(60)
    (file,) = tuned(run)
    assert "format: 5\n" in write_file(tmp_path, file, SCHEMAS).read_text()
    tree = load_tree(tmp_path, SCHEMAS)
    assert [tried_configs(tree, run.gpu, problem) for problem in (FIRST, SECOND, NEIGHBOUR)] == [[], [LARGE], [LARGE]]
    candidates = compare(run, select(run, ConfigTree(), 4)).candidates("max-autotune")
    assert (candidates.without_table, candidates.with_table) == (2, 0.5)


def test_no_such_set_where_triton_might_win_fused_or_was_not_all_timed_or_nothing_was_measured(run_with):
    untimed = (SMALL, LARGE, GemmConfig(64, 64, 32, 3, 4))
    for run in (
        run_with(92),
        run_with(60, stock=untimed),
        run_with(60, evidence="predicted"),
        run_with(60, variant="v"),
    ):
        (file,) = tuned(run)
        assert file.format < 5 and not any(entry.is_library for entry in file.sets)


def test_a_close_call_changes_nothing_and_a_clear_loss_gives_the_configs_back(run_with):
    gpu, with_library, without = run_with(60).gpu, tuned(run_with(60)), tuned(run_with(100))
    for tree in (with_library, without):
        assert tuned(run_with(91.9), tree) == tree
    assert tried_configs(tuned(run_with(100), with_library), gpu, FIRST) == [LARGE]
    assert tried_configs(tuned(run_with(60), without), gpu, FIRST) == []


def test_it_holds_only_on_its_own_machine_for_fixed_sizes_and_with_the_library_as_a_backend(run_with):
    table, here = table_of(tuned(run_with(60, 60))), offers.Machine("sm_90", "H100 SXM", "3.8")

    def offer(machine, symbolic=False):
        return offers.offer(table, machine, "mm", FIRST.traits(), None, symbolic)

    assert offer(here).is_library
    others = [offer(here._replace(triton="3.9")), offer(here._replace(has_library=False)), offer(here, symbolic=True)]
    assert others == [offers.Offer([], False)] * 3


@pytest.mark.parametrize(
    ("place", "evidence", "cause"),
    [
        ("sm_90/mm.yaml", "predicted", ":6: only a measured set"),
        ("sm_90/pointwise.yaml", "measured", ":3: .*pointwise has no library"),
        ("sm_90/mine/mm.yaml", "measured", ":3: .*can only add configs"),
    ],
)
def test_one_that_could_never_hold_is_refused_with_its_line(tmp_path, cli, place, evidence, cause):
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_text(SET.format(evidence))
    with pytest.raises(InputError, match=cause):
        load_checked(tmp_path)
    assert cli("check", tmp_path).status != 0
