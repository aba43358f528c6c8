from unittest import mock

import pytest

from tools import make_venv


@pytest.fixture
def pip(monkeypatch):
    run = mock.Mock(return_value=mock.Mock(returncode=0))
    monkeypatch.setattr(make_venv.subprocess, "run", run)
    monkeypatch.setattr(make_venv.venv.EnvBuilder, "_setup_pip", lambda *_: None)
    return run


def test_an_amd_machine_without_a_rocm_torch_stops_before_installing(pip, monkeypatch, tmp_path):
    monkeypatch.setattr(make_venv, "has_rocm_torch", lambda: False)
    with pytest.raises(SystemExit, match="Install torch for ROCm"):
        make_venv.main(tmp_path / "venv", amd_device=tmp_path)
    assert not pip.called
    assert not (tmp_path / "venv").exists()


@pytest.mark.parametrize(("rocm", "extras"), [(True, "[dev,ray]"), (False, "[dev,ray,torch]")])
def test_a_rocm_torch_is_borrowed_and_never_asked_of_pip(pip, monkeypatch, tmp_path, rocm, extras):
    monkeypatch.setattr(make_venv, "has_rocm_torch", lambda: rocm)
    with pytest.raises(SystemExit, match="0"):
        make_venv.main(tmp_path / "venv", amd_device=tmp_path / "absent")
    assert pip.call_args.args[0][-1].endswith(extras)
    assert len(list(tmp_path.rglob("rocm-torch.pth"))) == rocm
