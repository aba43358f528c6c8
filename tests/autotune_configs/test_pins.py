"""Pins in the YAML."""

from dataclasses import replace
from pathlib import Path, PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotune_configs.errors import InputError
from autotune_configs.load import load_tree, parse_file
from autotune_configs.pins import Pin, with_pins
from autotune_configs.sets import ConfigTree
from autotune_configs.write import dump_file
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig
from tuner.table.updating import update_tree

KEY, OTHER_KEY = "mm 512x512x512 fp16 nt", "mm 16x512x512 fp16 nt"
TRITON = Pin(KEY, KEY, "H200 SXM", "3.10", "llama", 12.5, 14.0, GemmConfig(64, 64, 32, 3, 4), {"fuse": 0})
LIBRARY = Pin(OTHER_KEY, OTHER_KEY, "H200 SXM", "3.10", "llama", 3.25)
TEXT = """\
format: 3
pins:
  - gpu: H200 SXM
    triton: "3.10"
    evidence: measured
    source: llama
    kernels:
      - {key: mm 16x512x512 fp16 nt, config: library, time_us: 3.25}
      - {key: mm 512x512x512 fp16 nt, config: {block_m: 64, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, \
group_m: 8}, choices: {fuse: 0}, time_us: 12.5, plain_us: 14.0}
"""


def parse(text, name="sm_90/mm.pins.yaml"):
    return parse_file(text, PurePath(name), Path(name), SCHEMAS)


def pinned(*pins, tree=None):
    return with_pins(tree or ConfigTree(), "sm_90", "mm", pins)


def test_pins_are_written_sorted_and_one_to_a_line():
    (file,) = pinned(replace(TRITON, time_us=12.500123), LIBRARY)
    assert str(file.relative_path) == "sm_90/mm.pins.yaml"
    assert dump_file(file, SCHEMAS).partition("\n")[2] == TEXT
    assert parse(TEXT) == file


@given(st.text(min_size=1).filter(str.strip) | st.sampled_from(["null", "1_000", "0e12", "a: b", "1e5", "no_", "0x_f"]))
def test_any_name_reads_back(name):
    (file,) = pinned(replace(LIBRARY, name=name, source=name, time_us=1.234e-5, plain_us=4e17))
    assert parse(dump_file(file, SCHEMAS)) == file


def test_a_newer_pin_replaces_only_that_of_its_kernel_gpu_and_triton():
    newer, other_triton = replace(TRITON, source="again", config=None, choices={}), replace(TRITON, triton="3.7")
    (file,) = pinned(newer, tree=pinned(TRITON, LIBRARY, other_triton))
    assert file.pins == (newer, LIBRARY, other_triton)
    assert pinned() == ConfigTree()


def test_a_persons_sets_that_have_the_name_of_the_pins_file_are_not_touched(tmp_path):
    config = "{block_m: 64, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4}"
    text = f"# mine\nformat: 1\nsets: [{{name: a, evidence: imported, source: me, configs: [{config}]}}]\n"
    (tmp_path / "sm_90").mkdir()
    (tmp_path / "sm_90/mm.pins.yaml").write_text(text)
    for pin in (LIBRARY, TRITON):
        assert update_tree(tmp_path, lambda tree, pin=pin: pinned(pin, tree=tree)) == [Path("sm_90/mm.pins.2.yaml")]
    assert (tmp_path / "sm_90/mm.pins.yaml").read_text() == text
    assert [(len(file.sets), len(file.pins)) for file in load_tree(tmp_path, SCHEMAS)] == [(0, 2), (1, 0)]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("measured", "predicted", 5, "only a measured result can pin"),
        ("    evidence: measured\n", "", 3, "missing evidence"),
        ('    triton: "3.10"\n', "", 3, "missing triton"),
        ("config: library, ", "", 8, "needs a `config`"),
        ("config: library", "config: ", 8, "config has no value"),
        ("library", "cublas", 8, "expected knobs or `library`"),
        ("library", "library, choices: {fuse: 0}", 8, "takes no `choices`"),
        ("3.25", "-1", 8, "a time in microseconds"),
        ("3.25", ".nan", 8, "a time in microseconds"),
        ("time_us: 3.25", "time: 3.25", 8, "did you mean time_us"),
        ("fuse: 0", "fuse: 2", 9, "from 0 to 1"),
        ("fuse: 0", "splits: 2", 9, "unknown key 'splits'"),
        ("block_m: 64", "block_m: 48", 9, "not a power of two"),
    ],
)
def test_a_bad_pin_is_refused_with_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse(TEXT.replace(old, new))
    assert (caught.value.path.name, caught.value.line) == ("mm.pins.yaml", line)


def test_pins_are_refused_in_a_file_that_import_rewrites():
    with pytest.raises(InputError, match="would be lost"):
        parse(TEXT, "cuda/mm.stock.yaml")
