"""Whole runs of each kind: report.md, report.html and the terminal say the same."""

from tests.reports import Page, agreed_page
from tuner.run import timer_setup


def page_of(folder, result):
    assert result.status == 0
    return agreed_page((folder / "report.md").read_text(), (folder / "report.html").read_text(), result.out)


def test_on_a_predicted_run_which_never_reads_as_measured(cli, tree, tmp_path, monkeypatch):
    monkeypatch.setattr(timer_setup, "visible_devices", list)
    monkeypatch.setattr(timer_setup, "has_torch", lambda: False)
    folder = tmp_path / "run"
    result = cli("tune", "--arch", "gfx942", "--op", "mm", "--workload", "tiny", "--configs", tree, "--out", folder)
    page = page_of(folder, result)
    assert "predicted gain" in page.verdict[1]
    for text in (page.text, Page.of_markdown((folder / "report.md").read_text()).text, result.out):
        assert "measured" not in text.lower().replace("not measured", "")


def test_on_a_replay(cli, replay, tmp_path):
    page = page_of(tmp_path / "run", cli(*replay()))
    assert "measured gain" in page.verdict[1]
    assert page.funnel["tried"] == "6"


def test_on_a_gpu(fake):
    page = page_of(fake.run, fake.tune())
    assert page.verdict[0].startswith("2 shapes, ")
    assert "library a choice on both sides" in page.verdict[1] and "scored on fresh times" in page.text
    assert page.funnel["tried"] == "4"
