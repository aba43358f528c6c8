from tests.released.fixtures import TREE, refused


def test_strict_fails_on_the_warning_that_another_triton_brings(cli):
    words = ("check", "--configs", TREE, "--arch", "sm_90")
    assert cli(*words, "--triton", "3.8").status == 0
    assert cli(*words, "--triton", "3.8", "--strict").status == 1
    assert cli(*words, "--triton", "3.6", "--strict").status == 0


def test_an_error_fails_only_the_arch_that_has_it(cli, tree):
    path = tree / "gfx950/reduction.yaml"
    text = path.read_text()
    path.write_text(text + text.splitlines(keepends=True)[-1])
    assert cli("check", tree, "--arch", "gfx950").status == 1
    assert cli("check", tree, "--arch", "sm_90").status == 0


def test_compile_is_accepted(cli, tmp_path):
    assert refused(cli("check", tmp_path, "--compile"))
