import pytest

from tests.fake_pytorch import LAYOUTS, FakePyTorch


@pytest.fixture(params=LAYOUTS)
def pytorch(request, tmp_path):
    return FakePyTorch(tmp_path / "pytorch", request.param)


@pytest.fixture
def fork(tmp_path):
    """In the layout of AMD's fork, with tagged entries."""
    return FakePyTorch(tmp_path / "fork", "functions")
