import csv

import numpy as np
import pytest

from roofline.config_array import ConfigArray
from roofline.gpus import find_gpu
from tuner.families.gemm import model as gemm
from tuner.families.gemm.types import GemmConfig, GemmProblem

CONFIGS = [GemmConfig(m, n, 32, s, w) for m in (32, 64, 128) for n in (64, 128) for s in (3, 4) for w in (4, 8)]


@pytest.fixture(scope="session")
def rows():
    """Twelve shapes on an A100 that likes 8 warps much more than the physics expects."""
    configs, made = ConfigArray.of(GemmConfig, CONFIGS), []
    for m, n, k in (128 * np.random.default_rng(0).integers(8, 40, (12, 3))).tolist():
        shape = {"op": "mm", "dtype": "fp16", "m": m, "n": n, "k": k, "layout": "nn"}
        times_us = gemm.estimate(configs, GemmProblem(**shape), find_gpu("A100")).time_us
        times_us *= np.where(configs.num_warps == 8, 1, 1.4)
        made += [
            {**shape, **c.knobs(), "time_us": round(us, 2)} for c, us in zip(CONFIGS, times_us.tolist(), strict=True)
        ]
        made.append({**shape, "time_us": round(float(times_us.min()), 2)})
    return made


@pytest.fixture
def recording(tmp_path):
    def write(rows, name="times.csv"):
        with (tmp_path / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def figures():
    """The cells of a command's Markdown tables, by the first cell of each row, with percentages as numbers."""

    def parse(text):
        lines = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines() if line[:1] == "|")
        return {
            name: [float(cell[:-1]) if cell[-1:] == "%" and cell[0].isdigit() else cell for cell in cells]
            for name, *cells in lines
        }

    return parse
