"""Nothing is lost in a config tree: links, two writers, and the commands that write."""

import os
import subprocess
import threading
from dataclasses import replace

import pytest

from autotune_configs.errors import InputError, TunerError
from autotune_configs.load import load_tree
from autotune_configs.sets import ConfigFile, ConfigSet
from tuner.families import SCHEMAS
from tuner.families.loops.types import LoopConfig
from tuner.review.revisions import load_side
from tuner.table import TABLE_NAME, locks, render_table
from tuner.table.updating import update_tree

FILE = "sm_90/mine/pointwise.tuned.yaml"


def adding(name):
    def change(tree):
        file = tree.find("sm_90", "pointwise", "tuned", "mine") or ConfigFile("sm_90", "pointwise", (), "mine", "tuned")
        return tree.with_file(replace(file, sets=(*file.sets, ConfigSet(name, "predicted", "test", (LoopConfig(64),)))))

    return change


def names(tree):
    return sorted(entry.name for file in tree for entry in file.sets)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "tree").mkdir()
    update_tree(tmp_path / "tree", adding("first"))
    return tmp_path / "tree"


def move_behind_a_link(path, target):
    path.rename(target)
    path.symlink_to(os.path.relpath(target, path.parent))


@pytest.mark.parametrize("linked", ["", "sm_90", "sm_90/mine", FILE])
def test_a_link_is_read_and_written_through_and_stays(root, tmp_path, linked):
    move_behind_a_link(root / linked, tmp_path / "elsewhere")
    update_tree(root, adding("second"))
    assert names(load_tree(root, SCHEMAS)) == ["first", "second"]
    assert (root / linked).is_symlink()
    assert not list(tmp_path.rglob(".*"))


def test_the_table_is_current_when_two_archs_share_a_folder(root):
    (root / "sm_89").symlink_to("sm_90")
    (root / "SM90").symlink_to("sm_90")
    update_tree(root, adding("second"))
    tree = load_tree(root, SCHEMAS)
    assert names(tree) == ["first", "first", "second", "second"]
    assert (root / TABLE_NAME).read_text() == render_table(tree)


@pytest.mark.parametrize(
    ("link", "target", "cause"),
    [
        ("sm_80", "gone", "link to gone, which cannot be read"),
        ("sm_90/mm.yaml", "gone", "link to gone, which cannot be read"),
        ("sm_80", "sm_80", "makes a loop"),
        ("sm_90/again", "..", "makes a loop"),
    ],
)
def test_a_broken_link_is_refused_by_name(root, link, target, cause):
    (root / link).symlink_to(target)
    with pytest.raises(InputError, match=cause) as refusal:
        update_tree(root, adding("second"))
    assert refusal.value.path == root / link


@pytest.mark.parametrize("command", [("init",), ("check",), ("generate", "--configs"), ("generate", "--out")])
def test_a_root_that_links_to_itself_is_one_message(cli, tmp_path, command):
    (tmp_path / "loop").symlink_to("loop")
    result = cli(*command, tmp_path / "loop")
    assert (result.status, "makes a loop" in result.err) == (2, True)


def test_a_link_that_is_no_archs_folder_is_named_and_not_read(cli, root):
    (root / "hopper").symlink_to("sm_90")
    (root / "README.md").symlink_to("gone")
    result = cli("list", "--configs", root, "--sets")
    assert (result.out.count("first"), "hopper is not read" in result.err) == (1, True)


def test_writers_of_two_trees_that_share_a_folder_all_keep_their_sets(root, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "sm_90").symlink_to(root / "sm_90")
    wanted = [f"set{index}" for index in range(6)]
    writers = [
        threading.Thread(target=update_tree, args=(tree, adding(name)))
        for tree, name in zip([root, other] * 3, wanted, strict=True)
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert names(load_tree(root, SCHEMAS)) == ["first", *wanted]


@pytest.mark.parametrize("held", ["", "sm_90/mine"])
def test_a_lock_that_stays_held_is_named_and_nothing_is_written(cli, root, monkeypatch, held):
    monkeypatch.setattr(locks, "QUIET_WAIT_S", 0)
    monkeypatch.setattr(locks, "LONGEST_WAIT_S", 0)
    (root / TABLE_NAME).unlink()
    with locks.locked([root / held]):
        with pytest.raises(TunerError, match=f"{root / held / locks.LOCK_NAME}: another writer"):
            update_tree(root, adding("second"))
        assert cli("generate", "--configs", root).status == (0 if held else 1)
    assert names(load_tree(root, SCHEMAS)) == ["first"]


def test_out_flags_overwrite_only_what_they_wrote(cli, root, tmp_path):
    (tmp_path / TABLE_NAME).write_text("mine")
    for words in (
        ("generate", "--configs", root, "--out", tmp_path),
        ("calibrate", "x.csv", "--out", tmp_path / TABLE_NAME),
    ):
        result = cli(*words)
        assert (result.status, "so it is not overwritten" in result.err) == (2, True)
    assert (tmp_path / TABLE_NAME).read_text() == "mine"
    (tmp_path / TABLE_NAME).write_text((root / TABLE_NAME).read_text() + "# stale")
    assert cli("generate", "--configs", root, "--out", tmp_path).status == 0

    (tmp_path / "check.tar.gz").write_text("mine")
    result = cli("hardware-check", "--rehearse", "--arch", "sm_90", "--out", tmp_path / "check")
    assert (result.status, "the archive would overwrite it" in result.err) == (2, True)


def commit():
    for words in (["init", "-q"], ["add", "-A"], ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-qm", "x"]):
        subprocess.run(["git", *words], check=True)


@pytest.mark.parametrize("linked", ["", "sm_90", "sm_90/mine", FILE])
def test_a_revision_is_read_through_its_links(root, tmp_path, monkeypatch, linked):
    monkeypatch.chdir(tmp_path)
    move_behind_a_link(root / linked, tmp_path / "elsewhere")
    commit()
    assert names(load_side("HEAD", "tree")) == names(load_side("HEAD:./tree/", "")) == ["first"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [("../../outside", "leaves the repository"), ("gone", "lacks"), ("sm_80", "loop"), (".", "loop")],
)
def test_a_link_that_a_revision_cannot_follow_is_refused(root, tmp_path, monkeypatch, target, cause):
    monkeypatch.chdir(tmp_path)
    (root / "sm_80").symlink_to(target)
    commit()
    with pytest.raises(InputError, match=f"HEAD:tree/sm_80: .*{cause}"):
        load_side("HEAD", "tree")
