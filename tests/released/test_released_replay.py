"""A replay of every op that release b18cd92 left half-finished resumes, and ends as its unbroken run did."""

import json

import pytest

from tests.recordings import read_rows
from tests.released.fixtures import RELEASED, cells, tuned_sets, unpack, whole_rows

STORED = RELEASED / "replay"


@pytest.fixture
def resume(cli, tmp_path):
    folder = unpack(STORED / "half", tmp_path / "run")

    def run(folder=folder):
        timer = ("--gpu", "H200 SXM", "--replay", STORED / "h200_subset.csv.gz")
        search = ("--op", "all", "--trials", 6, "--calibration", "none")
        result = cli("tune", *timer, *search, "--configs", RELEASED / "tree", "--out", folder)
        assert result.status == 0, result.err
        return folder

    return run


def test_it_ends_with_the_rows_and_sets_of_an_unbroken_run(resume, tmp_path):
    """The rows are the release's. Its sets covered shapes that their times do not speak for, so they are today's."""
    held, unbroken = (whole_rows(STORED / name / "measurements.csv.gz") for name in ("half", "unbroken"))
    columns = list(held[0])
    folder = resume()
    rows = cells(read_rows(folder / "measurements.csv"), columns)

    assert rows[: len(held)] == cells(held, columns)
    assert len(set(rows)) == len(rows) > len(held)
    assert sorted(rows) == sorted(cells(unbroken, columns))
    assert tuned_sets(folder / "configs/sm_90") == tuned_sets(resume(tmp_path / "unbroken") / "configs/sm_90")


def test_it_keeps_its_identity_and_a_second_resume_adds_nothing(resume):
    folder = resume()
    released, kept = (json.loads((run / "run.json").read_text())["identity"] for run in (STORED / "half", folder))
    assert kept.items() >= released.items()
    log = (folder / "measurements.csv").read_bytes()
    assert (resume() / "measurements.csv").read_bytes() == log
