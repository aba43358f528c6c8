"""Tuning across the templates that compete for an mm, on a made-up GPU."""

import shutil

import pytest

from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigFile, ConfigSet
from autotune_configs.write import write_file
from tests.recordings import read_rows
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig

SWITCH = "ENABLE_PERSISTENT_TMA_MATMUL"
# The library is slow, so that the winner is Triton's.
PERSISTENT_WINS = {"": 2, "persistent": 1, "library": 4}
PERSISTENT_LOSES = {"": 1, "persistent": 3, "library": 4}


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    monkeypatch.delenv(SWITCH, raising=False)


def tuned_sets(tree):
    return load_tree(tree, SCHEMAS).find("sm_90", "mm", "tuned").sets


def templates_in(sets):
    return {config.template() for entry in sets for config in entry.configs}


def test_a_template_that_is_off_enters_no_set_and_its_gain_is_told(fake, tree, tmp_path):
    result = fake.tune("--write", by_template=PERSISTENT_WINS)
    (line,) = [line for line in result.out.splitlines() if "switching on" in line]
    assert f"measured further gain from switching on the persistent templates ({SWITCH}=1)" in line
    assert float(line.split("x")[0]) > 1.2
    assert templates_in(tuned_sets(tree)) == {""}
    assert not any(entry.templates for entry in tuned_sets(tree))
    rows = read_rows(tmp_path / "run/measurements.csv")
    assert sum(row["stock_in"] == "off" for row in rows) == 2 * 3
    assert {row["stock_in"] for row in rows if row["persistent"] == "1" and row["phase"] != "fresh"} == {"off"}


def test_a_template_that_is_on_is_searched_and_one_that_never_wins_is_ruled_out(cli, fake, tree, tmp_path, monkeypatch):
    monkeypatch.setenv(SWITCH, "1")
    result = fake.tune("--write", by_template=PERSISTENT_LOSES)
    assert "switching on" not in result.out
    assert templates_in(tuned_sets(tree)) == {""}
    assert {entry.templates for entry in tuned_sets(tree)} == {("persistent",)}
    rows = read_rows(tmp_path / "run/measurements.csv")
    assert {row["persistent"] for row in rows if row["phase"] == "search"} == {"0", "1"}
    assert "format: 5" in (tree / "sm_90/mm.tuned.yaml").read_text()
    assert cli("check", "--configs", tree, "--triton", "3.8").status == 0


def test_switching_a_template_on_renews_the_sets_and_the_review_shows_it(cli, fake, tree, tmp_path, monkeypatch):
    fake.tune("--write", by_template=PERSISTENT_WINS)
    monkeypatch.setenv(SWITCH, "1")
    fake.tune(by_template=PERSISTENT_WINS)
    assert templates_in(tuned_sets(tmp_path / "run/configs")) == {"persistent"}
    comment = cli("diff", tree, tmp_path / "run/configs")
    assert comment.status == 0
    assert "persistent1" in comment.out and f"{SWITCH}=1" in comment.out


def test_a_deep_product_gets_a_few_splits_and_its_log_replays_alike(cli, fake, tree, tmp_path):
    (tmp_path / "shapes.csv").write_text("op,dtype,m,n,k\nmm,fp16,64,64,65536\nmm,fp16,32,128,98304\n")
    result = fake.tune(by_template={"library": 4})
    assert "measured gain under max-autotune" in result.out
    sets = tuned_sets(tmp_path / "run/configs")
    assert templates_in(sets) == {"decompose_k"}
    assert all(len(entry.configs) <= 2 and entry.templates == ("decompose_k",) for entry in sets)
    splits = [row for row in read_rows(tmp_path / "run/measurements.csv") if row["k_split"]]
    assert {row["block_m"] for row in splits} == {""}

    words = ("--op", "mm", "--replay", tmp_path / "run", "--configs", tree, "--out", tmp_path / "again")
    assert cli("tune", *words, "--calibration", "none").status == 0
    assert [entry.configs for entry in tuned_sets(tmp_path / "again/configs")] == [entry.configs for entry in sets]
    for command in (("diff", tree), ("check", "--triton", "3.8", "--configs"), ("list", "--configs")):
        assert cli(*command, tmp_path / "run/configs").status == 0


def test_a_switch_that_has_no_effect_is_told(fake, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_NUM_DECOMPOSE_K_SPLITS", "4")
    assert "this torch does not try decompose-K for any of these mm shapes" in fake.tune().out


def test_the_review_holds_a_split_against_inductors_own_splits(cli, tree, tmp_path):
    new = shutil.copytree(tree, tmp_path / "new")
    when = {"dtype": ["fp16"], "m": {"max": 64}, "n": {"max": 64}, "k": {"min": 65536, "max": 65536}}
    entry = ConfigSet("deep", "predicted", "test", (GemmConfig.from_knobs({"k_split": 64}),), when=when)
    write_file(new, ConfigFile("sm_90", "mm", (entry,)), SCHEMAS)
    rows = [line for line in cli("diff", tree, new).out.splitlines() if line.startswith("| H100")]
    assert rows and all("unchanged" in row for row in rows)  # Inductor tries that split anyway


def test_block_wise_scales_are_left_out_with_the_setting_that_they_need(cli, tree, tmp_path):
    words = (
        "--op",
        "scaled_mm",
        "--workload",
        "fp8-blockwise",
        "--predict",
        "--configs",
        tree,
        "--out",
        tmp_path / "r",
    )
    assert f"{SWITCH}=1" in cli("tune", "--arch", "sm_90", *words).err
    assert "needs TMA, which gfx942 lacks" in cli("tune", "--arch", "gfx942", *words).err
