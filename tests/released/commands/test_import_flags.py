def test_it_writes_the_stock_lists_unless_it_is_a_dry_run(cli, pytorch, tmp_path):
    tree = tmp_path / "imported"
    assert cli("import", pytorch, "--configs", tree, "--dry-run").status == 0
    assert not tree.exists()
    assert cli("import", pytorch, "--configs", tree).status == 0
    written = {path.relative_to(tree).as_posix() for path in tree.rglob("*.yaml")}
    assert written >= {"cuda/mm.stock.yaml", "rocm/mm.stock.yaml", "rocm/pointwise.stock.yaml"}
