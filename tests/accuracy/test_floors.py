"""How well the models and the sampler do on real H200 times, read from the Markdown of `benchmark`.

Every other test of them draws its times from a model. Each limit here is about a point worse than the figure beside it,
which is that of release b18cd92, so that no later change may fall far behind that release.
A calibrated figure comes from shapes that were held out of its fit.
"""

from pathlib import Path
from statistics import median

import pytest

RECORDINGS = Path(__file__).resolve().parents[2] / "recordings"
SHAPES = {
    "mm": (RECORDINGS / "h200_mm_and_loops.csv.gz", "--op", "mm"),
    "other GEMMs": (RECORDINGS / "h200_other_gemms.csv.gz",),
    "pointwise and reductions": (RECORDINGS / "h200_mm_and_loops.csv.gz", "--op", "pointwise"),
}

# The labels of the Markdown's rows and columns.
PHYSICS, CALIBRATED = "Physics alone", "Calibrated"
SAMPLER = {PHYSICS: "Ours, physics alone", CALIBRATED: "Ours, calibrated"}
RANDOM = "Random"
FIRST, FIRST_THREE, MEDIAN_ERROR = "First choice", "First three", "Median error"
DROPPED, WORST_KEPT = "Dropped", "Worst speed kept"


def parse_table(text):
    """A Markdown table of percentages, as `table[row][column]`."""
    lines = [line.strip("| ") for line in text.splitlines()]
    columns = [cell.strip() for cell in lines[0].split("|")[1:]]
    table = {}
    for line in lines[2:]:
        label, *cells = (cell.strip() for cell in line.split("|"))
        table[label] = {name: float(cell.rstrip("%")) for name, cell in zip(columns, cells, strict=False) if cell}
    return table


@pytest.fixture(scope="module")
def scored():
    """Each recording's tables, kept because a benchmark takes seconds."""
    return {}


@pytest.fixture
def tables(cli, scored, shapes):
    if shapes not in scored:
        result = cli("benchmark", *SHAPES[shapes], "--only", "rank", "prune", "search", "--trials", 5)
        assert result.status == 0, result.err
        found = [parse_table(block) for block in result.out.split("\n\n") if block.startswith("|")]
        scored[shapes] = dict(zip(("rank", "prune", "search"), found, strict=True))
    return scored[shapes]


@pytest.mark.parametrize(
    ("shapes", "model", "least_first", "least_first_three", "most_error"),
    [
        ("mm", PHYSICS, 96.5, 98.1, 25.2),  # 97.5, 99.1, 24.2
        ("mm", CALIBRATED, 97.8, 98.7, 5.2),  # 98.8, 99.7, 4.2
        ("other GEMMs", PHYSICS, 93.6, 95.7, 10.2),  # 94.6, 96.7, 9.2
        ("other GEMMs", CALIBRATED, 96.9, 98.7, 8.2),  # 97.9, 99.7, 7.2
        ("pointwise and reductions", PHYSICS, 91.3, 96.4, 11.7),  # 92.3, 97.4, 10.7
    ],
)
def test_the_model_ranks_and_times_configs(tables, model, least_first, least_first_three, most_error):
    row = tables["rank"][model]
    assert row[FIRST] >= least_first
    assert row[FIRST_THREE] >= least_first_three
    assert row[MEDIAN_ERROR] <= most_error


def test_a_calibration_ranks_and_times_pointwise_and_reduction_configs(cli):
    """A few of the search's times here are stalls, 10x too slow. One seed in five picks such a config first."""
    rows = []
    for seed in range(3):
        result = cli("benchmark", *SHAPES["pointwise and reductions"], "--only", "rank", "--seed", seed)
        rows.append(parse_table(result.out.split("\n\n")[1])[CALIBRATED])
    assert median(row[FIRST] for row in rows) >= 92.2  # 93.1
    assert median(row[FIRST_THREE] for row in rows) >= 97.5  # 98.5
    assert median(row[MEDIAN_ERROR] for row in rows) <= 9.8  # 8.8


@pytest.mark.parametrize(
    ("shapes", "model", "least_kept", "least_dropped"),
    [
        ("mm", PHYSICS, 99.0, 32),  # 100.0, 35.7
        ("mm", CALIBRATED, 99.0, 45),  # 100.0, 48.9
        ("other GEMMs", PHYSICS, 99.0, 36),  # 100.0, 40.0
        ("other GEMMs", CALIBRATED, 99.0, 43),  # 100.0, 47.3
        ("pointwise and reductions", PHYSICS, 99.0, 7),  # 100.0, 9.4
        ("pointwise and reductions", CALIBRATED, 97.5, 10),  # 98.5, 13.7
    ],
)
def test_pruning_loses_next_to_nothing_on_any_shape(tables, model, least_kept, least_dropped):
    """The share dropped has a looser floor: it is there because pruning nothing would also lose nothing."""
    row = tables["prune"][model]
    assert row[WORST_KEPT] >= least_kept
    assert row[DROPPED] >= least_dropped


@pytest.mark.parametrize(
    ("shapes", "model", "least_after_3", "least_after_5"),
    [
        ("mm", PHYSICS, 98.0, 98.6),  # 99.0, 99.6
        ("mm", CALIBRATED, 98.6, 98.8),  # 99.6, 99.8
        ("other GEMMs", PHYSICS, 97.9, 98.7),  # 98.9, 99.7; without learning from its trials, 96.7 and 99.0
        ("other GEMMs", CALIBRATED, 98.8, 98.8),  # 99.8, 99.8
        ("pointwise and reductions", PHYSICS, 94.9, 96.9),  # 95.9, 97.9
        ("pointwise and reductions", CALIBRATED, 96.8, 97.8),  # 97.8, 98.8
    ],
)
def test_the_sampler_nears_the_best_in_a_few_trials(tables, model, least_after_3, least_after_5):
    row = tables["search"][SAMPLER[model]]
    assert row["3"] >= least_after_3
    assert row["5"] >= least_after_5


@pytest.mark.parametrize("model", SAMPLER)
@pytest.mark.parametrize("shapes", SHAPES)
def test_three_trials_of_the_sampler_beat_five_of_random_search(tables, model):
    assert tables["search"][SAMPLER[model]]["3"] > tables["search"][RANDOM]["5"]
