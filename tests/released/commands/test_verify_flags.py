import pytest

from tests.released.fixtures import TREE, refused


@pytest.mark.parametrize("gpu", [("--arch", "gfx942"), ("--gpu", "MI300X")])
def test_every_flag_is_accepted_and_the_variant_is_looked_up(cli, gpu):
    sample = ("--op", "mm", "--workload", "tiny", "--shapes", 1)
    result = cli("verify", *gpu, *sample, "--replace", "--rehearse", "--configs", TREE, "--variant", "absent")
    assert refused(result)
    assert "absent" in result.err
    assert "mine" in result.err
