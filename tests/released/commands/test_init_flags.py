def test_it_copies_the_shipped_sets_to_the_default_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init").status == 0
    assert (tmp_path / "inductor-configs/gfx942/mm.tuned.yaml").exists()


def test_empty_leaves_only_the_stock_lists_and_the_table(cli, tmp_path):
    assert cli("init", tmp_path / "own", "--empty").status == 0
    assert {path.name for path in (tmp_path / "own").iterdir()} == {"cuda", "rocm", "inductor_tables.py"}
    assert {path.suffixes[0] for path in (tmp_path / "own").rglob("*.yaml")} == {".stock"}
