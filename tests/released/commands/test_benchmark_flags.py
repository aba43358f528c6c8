import pytest

from tests.released.fixtures import RECORDING, WHOLE_RECORDING


@pytest.fixture
def benchmark(cli):
    def run(*flags):
        result = cli("benchmark", RECORDING, "--gpu", "H200 SXM", "--op", "mm", *flags)
        assert result.status == 0, result.err
        return result.out

    return run


def tables(markdown):
    return [block.strip() for block in markdown.split("\n\n") if block.startswith("|")]


def test_only_picks_among_the_tables(benchmark):
    quick = ("--calibration", "shipped", "--trials", 2)
    everything = tables(benchmark(*quick))
    assert len(everything) == 5
    assert tables(benchmark(*quick, "--only", "rank", "prune", "sets", "library")) == everything[:2] + everything[3:]


def test_seed_also_fit_calibration_and_op_each_change_the_ranking(benchmark, calibration):
    choices = [
        (),
        ("--seed", 1),
        ("--also-fit", WHOLE_RECORDING),
        ("--calibration", calibration),
        ("--op", "reduction"),
    ]
    assert len({benchmark("--only", "rank", *flags) for flags in choices}) == len(choices)


def test_trials_ends_the_search_and_plot_draws_it(benchmark, tmp_path):
    flags = ("--only", "search", "--calibration", "shipped", "--trials", 4, "--plot", tmp_path / "search.png")
    (table,) = tables(benchmark(*flags))
    assert table.splitlines()[0].endswith("| 4 |")
    assert (tmp_path / "search.png").read_bytes().startswith(b"\x89PNG")


def test_max_candidates_limits_the_sets(benchmark):
    assert benchmark("--only", "sets", "--max-candidates", 1) != benchmark("--only", "sets")


def test_winners_places_a_tile_among_the_given_ones(cli, tmp_path):
    path = tmp_path / "winners.csv"
    path.write_text("dtype,m,n,k,block_m,block_n,block_k\nfp16,8192,8192,8192,128,128,64\n")
    words = ("benchmark", path, "--arch", "gfx942", "--winners")
    assert "| 1 | 100.0% | 100.0% |" in cli(*words, "--tiles", "128x128x64", "16x16x64", "--warps", 4, 8).out
    assert "| 1 | 0.0% | 0.0% |" in cli(*words, "--tiles", "16x16x64").out
    too_many_threads = ("--warps", 32)
    assert "| 1 | 0.0% | 0.0% |" in cli(*words, "--tiles", "128x128x64", *too_many_threads).out
