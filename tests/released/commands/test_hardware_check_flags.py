import pytest

from tests.released.fixtures import refused


@pytest.mark.parametrize("gpu", [("--arch", "gfx942"), ("--gpu", "H100")])
def test_a_rehearsal_gets_as_far_as_its_folder(cli, tmp_path, gpu):
    (tmp_path / "taken").touch()
    result = cli("hardware-check", *gpu, "--rehearse", "--out", tmp_path)
    assert refused(result)
    assert str(tmp_path) in result.err
