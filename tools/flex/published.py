"""Score the flex attention model on published results, each of which says that one config beat another.

python -m tools.flex.published flex_published_timings.csv
"""

import argparse
import csv
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autotune_configs.configs import Config
from roofline.gpus import Gpu, find_gpu
from roofline.pruning import prune
from tuner.families import estimator_for
from tuner.families.flex import model
from tuner.families.flex.defaults import default_config
from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_FORWARD
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem

Row = dict[str, str]

# The nearest part with published rates, for one that gpus.yaml lacks or that a thread does not name exactly.
_STAND_INS = {"A2": "A10G", "L40": "L40S", "Blackwell": "B200"}
_SHAPE_COLUMNS = ("source", "gpu", "kernel", "dtype", "batch", "q_heads", "kv_heads", "seq", "qk_dim", "v_dim", "mask")


class Contest(NamedTuple):
    thread: str
    gpu: Gpu
    problem: FlexProblem
    times: dict[Config, float]  # in any one unit


def contests(path: Path) -> Iterator[Contest]:
    """Rows that name no config, or no GPU, are left out."""
    by_shape = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            row["gpu"] = "H100 SXM" if "232448 bytes" in row["note"] else row["gpu"]
            if row["gpu"] and (row["blocks"] or row["num_stages"] or row["num_warps"]) and row["value"] != "oom":
                by_shape[tuple(row[column] for column in _SHAPE_COLUMNS)].append(row)
    for rows in by_shape.values():
        gpu, problem = find_gpu(_STAND_INS.get(rows[0]["gpu"], rows[0]["gpu"])), _problem(rows[0])
        times = {}
        for row in rows:
            value = math.prod(ends := list(map(float, row["value"].split("-")))) ** (1 / len(ends))
            times[_config(row, problem, gpu)] = 1 / value if row["unit"] == "speedup" else value
            if over := re.search(r"over ([\dx]+) with (\d) stages? and (\d) warps", row["note"]):
                times[CONFIG_TYPES[problem.op](*map(int, [*over[1].split("x"), over[2], over[3]]))] = 1.0
        yield Contest(rows[0]["source"].rpartition("/")[2], gpu, problem, times)


def _problem(row: Row) -> FlexProblem:
    """What a row leaves open is taken to be two sequences of 4,096 tokens, with 16 heads, in bf16."""
    heads, length = int(row["q_heads"] or 16), int(row["seq"] or 4096)
    kv_heads = int(row["kv_heads"] or (4 if row["mask"] == "gqa" else heads))
    op = FLEX_FORWARD if row["kernel"] == "fwd" else FLEX_BACKWARD
    sizes = (int(row["batch"] or 2), heads, kv_heads, length, length, int(row["qk_dim"]), int(row["v_dim"]))
    return FlexProblem(op, row["dtype"] or "bf16", *sizes, "causal" if row["mask"] == "causal" else "dense")


def _config(row: Row, problem: FlexProblem, gpu: Gpu) -> Config:
    """A knob that a row leaves open is taken from torch 2.14's default."""
    default = default_config(problem, gpu)
    tile = map(int, row["blocks"].split("x")) if row["blocks"] else default.tile()
    given = {name: int(row[name]) for name in ("num_stages", "num_warps") if row[name]}
    return replace(type(default)(*tile, default.knobs()["num_stages"], default.knobs()["num_warps"]), **given)


def _size(config: Config) -> tuple[int, ...]:
    """The simple rule: the larger tile wins, then more stages, then more warps."""
    return math.prod(config.tile()), config.knobs()["num_stages"], config.knobs()["num_warps"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path)
    by_thread: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    winners = kept = 0
    for thread, gpu, problem, times in contests(parser.parse_args().results):
        estimator = estimator_for(problem.op, gpu)
        for faster, slower in itertools.combinations(sorted(times, key=times.__getitem__), 2):
            is_right = estimator.time_us(faster, problem) < estimator.time_us(slower, problem)
            by_thread[thread].append((is_right, _size(faster) > _size(slower)))
        pruned, winner = prune(model.space(problem, gpu), problem, estimator), min(times, key=times.__getitem__)
        verdict = pruned.verdict(list(pruned.configs).index(winner))
        winners, kept = winners + 1, kept + (verdict == "keep")
        if verdict != "keep":
            print(f"pruned: {gpu.name} {problem.op} {problem}, {winner}: {verdict}")
    print(f"{kept} of {winners} winners are kept\n\nthread  pairs  the model is right  the larger config wins")
    for thread, pairs in [*by_thread.items(), ("all", list(itertools.chain(*by_thread.values())))]:
        print(f"{thread:7} {len(pairs):5} {sum(pair[0] for pair in pairs):19} {sum(pair[1] for pair in pairs):23}")


if __name__ == "__main__":
    main()
