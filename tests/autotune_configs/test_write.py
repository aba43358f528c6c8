from dataclasses import replace
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from autotune_configs.load import load_tree, parse_file
from autotune_configs.sets import EVIDENCE, ConfigFile, ConfigSet
from autotune_configs.write import dump_file, write_file
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig
from tuner.families.loops.types import LoopConfig

PLAIN = ConfigSet("plain", "predicted", "by hand", (GemmConfig(64, 64, 32, 2, 4),))

powers = st.sampled_from([1, 2, 16, 256])
texts = st.text(min_size=1, max_size=20) | st.sampled_from(
    ["null", "~", "3.10", "yes", "<<", "=", "a: b", "- x", "# y", " padded ", "line\nbreak", "*alias", "!tag", "\u2028"]
)
configs = st.builds(GemmConfig, powers, powers, powers, powers, powers, powers, st.integers(0, 4), powers, powers)
ranges = st.sampled_from([{"min": 16}, {"max": 2**40}, {"min": 1, "max": 64}])
dtypes = st.lists(st.sampled_from(["fp16", "bf16", "fp8"]), min_size=1, unique=True)
conditions = st.fixed_dictionaries(
    {}, optional={"dtype": dtypes, "m": ranges, "mn": ranges, "k_aligned": st.booleans()}
)
sets = st.builds(
    ConfigSet,
    name=texts,
    evidence=st.sampled_from(EVIDENCE),
    source=texts,
    configs=st.lists(configs, min_size=1, max_size=3).map(tuple),
    gpu=st.none() | texts,
    triton=st.none() | texts,
    note=st.none() | texts,
    when=conditions,
    unless=st.lists(conditions, max_size=2),
)
shared = {"min": 1, "max": 64}


def read_back(file):
    return parse_file(dump_file(file, SCHEMAS), file.relative_path, Path("test.yaml"), SCHEMAS)


@given(st.lists(sets, max_size=3, unique_by=lambda entry: entry.name))
@example([replace(PLAIN, when={"m": shared, "n": shared}, unless=[{"m": shared, "n": shared}])])
def test_what_is_written_reads_back_the_same(entries):
    file = ConfigFile("gfx942", "mm", tuple(entries), "wrt3", "tuned", "tall")
    assert read_back(file) == file
    assert dump_file(read_back(file), SCHEMAS) == dump_file(file, SCHEMAS)


def test_a_path_in_another_encoding_still_loads():
    file = ConfigFile("sm_90", "mm", (replace(PLAIN, source="caf\udce9.csv"),))
    assert read_back(file).sets[0].source == r"caf\udce9.csv"


def test_a_config_takes_one_line_without_its_unset_knobs(tmp_path):
    entry = replace(PLAIN, configs=(LoopConfig(64, rblock=512, num_warps=4), LoopConfig(1, rblock=2048)))
    file = ConfigFile("sm_90", "reduction", (entry,), role="tuned")
    path = write_file(tmp_path, file, SCHEMAS)
    assert path == tmp_path / "sm_90" / "reduction.tuned.yaml"
    assert path.read_text().splitlines()[-2:] == [
        "      - {xblock: 64, rblock: 512, num_warps: 4}",
        "      - {xblock: 1, rblock: 2048}",
    ]
    assert load_tree(tmp_path, SCHEMAS).files == (file,)
