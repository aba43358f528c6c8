import json

from tests.released.fixtures import RECORDING, WHOLE_RECORDING, refused


def test_it_writes_a_calibration_that_predict_uses(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ("calibrate", RECORDING, "--op", "pointwise", "--source", "a remark")
    assert cli(*words, "--gpu", "H200 SXM").status == 0
    assert cli(*words, "--seed", 1, "--out", "other.json").status == 0
    stored = json.loads((tmp_path / "calibration.json").read_text())
    assert (stored["arch"], stored["ops"]) == ("sm_90", ["persistent_reduction", "pointwise", "reduction"])
    assert "a remark" in stored["description"]

    choices = ("calibration.json", "other.json", "none")
    results = [cli("predict", RECORDING, "--gpu", "H200 SXM", "--calibration", choice) for choice in choices]
    assert [result.status for result in results] == [0, 0, 0]
    assert len({result.out for result in results}) == 3


def test_arch_must_be_that_of_the_recordings(cli, tmp_path):
    result = cli("calibrate", RECORDING, WHOLE_RECORDING, "--op", "mm", "--arch", "gfx942", "--out", tmp_path / "out")
    assert refused(result)
    assert "H200" in result.err
