"""Reads the files that release b18cd92 wrote. b18cd92/README.md says how each was made."""

import csv
import gzip
import io
import shutil
from pathlib import Path

import yaml

RELEASED = Path(__file__).with_name("b18cd92")
TREE = RELEASED / "tree"
RECORDING = RELEASED / "replay/h200_subset.csv.gz"  # 22 shapes of all eight ops, four of them mm
WHOLE_RECORDING = Path(__file__).resolve().parents[2] / "recordings/h200_other_gemms.csv.gz"


def unzipped(path):
    return gzip.decompress(path.read_bytes()).decode()


def unpack(source, folder):
    """Copy a stored folder to where a test may write, unzipping what is zipped."""
    shutil.copytree(source, folder)
    for path in list(folder.rglob("*.gz")):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    return folder


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def whole_rows(log):
    """The rows of a zipped log, without a torn last line."""
    text = unzipped(log)
    return parse_csv(text[: text.rindex("\n")])


def cells(rows, columns):
    """Each row as a tuple of these columns, so that a column added by a later release does not count."""
    return [tuple(row[name] for name in columns) for row in rows]


def tuned_sets(folder):
    """The sets of each file in the folder that the tuner wrote, by the file's name."""
    return {path.name: yaml.safe_load(path.read_bytes())["sets"] for path in folder.glob("*.tuned.yaml")}


def sets_in(tree, arch="sm_90", op="mm"):
    return tuned_sets(tree / arch)[f"{op}.tuned.yaml"]


def refused(result):
    """Whether the command itself refused its input, which shows that the parser took every flag."""
    return result.status == 2 and "usage:" not in result.err
