"""A calibration of release b18cd92 gives the times that it gave then, whatever becomes of the physics."""

import pytest

from tests.recordings import read_rows
from tests.released.fixtures import RELEASED, parse_csv, unzipped

STORED = RELEASED / "calibrations"

# Only a GPU with a last-level cache has a term for it, so across vendors a calibration lacks an input or gains one.
CASES = [
    ("sm_90.gemm", "H100 SXM"),
    ("sm_90.gemm", "H200 SXM"),
    ("sm_90.gemm", "MI300X"),
    ("gfx950.gemm", "MI355X"),
    ("gfx950.gemm", "H100 SXM"),
    ("h200.loops", "H200 SXM"),
    ("h200.loops", "MI300X"),
]


def times_us(rows):
    return [float(row["predicted_us"]) for row in rows]


@pytest.mark.parametrize(("name", "gpu"), CASES)
def test_predict_gives_the_released_times(cli, tmp_path, name, gpu):
    calibration = tmp_path / "calibration.json"
    calibration.write_text(unzipped(STORED / f"{name}.json.gz"))
    answers = STORED / f"{name}.on.{gpu.split()[0].lower()}.csv"
    released_us = times_us(read_rows(answers))
    # The last column is the answer, which `predict` must not see.
    questions = tmp_path / "configs.csv"
    questions.write_text("".join(line.rpartition(",")[0] + "\n" for line in answers.read_text().splitlines()))

    def predicted_us(choice):
        result = cli("predict", questions, "--gpu", gpu, "--calibration", choice)
        assert result.status == 0, result.err
        return times_us(parse_csv(result.out))

    assert predicted_us(calibration) == pytest.approx(released_us, rel=1e-6)
    assert predicted_us("none") != pytest.approx(released_us, rel=0.01)
