def test_out_names_the_folder_and_check_fails_until_it_is_written(cli, tree, tmp_path):
    words = ("generate", "--configs", tree, "--out", tmp_path / "out")
    assert cli(*words, "--check").status == 1
    assert cli(*words).status == 0
    assert (tmp_path / "out/inductor_tables.py").exists()
    assert cli(*words, "--check").status == 0


def test_pytorch_prints_a_patch_and_write_applies_it(cli, tree, pytorch):
    words = ("generate", "--configs", tree, "--pytorch", pytorch, "--arch", "sm_90")
    assert "+++ b/torch/_inductor/" in cli(*words).out
    assert cli(*words, "--check").status == 1
    assert cli(*words, "--write").status == 0
    assert cli(*words, "--check").status == 0


def test_arch_variant_and_include_predicted_choose_the_sets(cli, tree, pytorch):
    for path in (tree / "gfx942").glob("*.yaml"):
        if path.name != "reduction.tuned.yaml":
            path.unlink()
    words = ("generate", "--configs", tree, "--pytorch", pytorch, "--arch", "gfx942")
    plain = cli(*words)
    assert (plain.status, plain.out) == (0, "")
    assert "GemmConfig(64, 32, 64" in cli(*words, "--variant", "mine").out
    assert "make_config(" in cli(*words, "--include-predicted").out
