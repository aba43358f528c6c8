import re
from dataclasses import replace

import pytest

from autotune_configs.sets import ConfigSet
from roofline.gpus import find_gpu
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.reports.html_report import render_html
from tuner.reports.series import stock_speed, trial_speeds
from tuner.results import Funnel, RunResult, ShapeResult, Timing
from tuner.selection import CurvePoint, Selection, compare

BROKEN, STOCK, CHOSEN = (GemmConfig(side, 64, 32, 2, 4) for side in (16, 32, 64))
MARKUP = "<script>alert('$title')</script>"


def shape(m, chosen_us=8.0):
    times = {BROKEN: Timing(error="failed"), STOCK: Timing(10.0), CHOSEN: Timing(chosen_us)}
    return ShapeResult(
        GemmProblem("mm", "bf16", m, 256, 256), 1, Funnel(900, 700, 50), times, times, set(times), [STOCK]
    )


def run_of(shapes, evidence="measured"):
    return RunResult("mm", find_gpu("H100"), evidence, MARKUP, "3.8", shapes, notes=[MARKUP])


def page(run):
    selection = Selection((ConfigSet(MARKUP, run.evidence, "test", (CHOSEN,)),), [], None, [CurvePoint(1, 1.0, None)])
    return render_html(run, selection, compare(run, selection))


def test_the_page_stands_alone_and_keeps_text_as_text():
    html = page(run_of([shape(64), shape(128)]))
    assert html.count("<svg") == 4 and "Pruning funnel" in html
    assert "<b>1.250x</b>measured speedup" in html
    assert "<script" not in html and html.count("&lt;script&gt;") == 3
    assert not re.search(r'(src|href)="(?!#|data:)', html)


def test_a_predicted_run_is_never_called_measured():
    text = re.sub(r"(?s)<style.*?</style>", "", page(run_of([shape(64)], "predicted")))
    assert 'class="predicted"' in text and "the model judging its own picks" in text
    assert "measured" not in text.replace("not measured", "").lower()


def test_a_long_run_stays_small_and_shows_its_worst_shape():
    shapes = [replace(shape(64 + step), count=100) for step in range(2600)] + [shape(9999, chosen_us=20.0)]
    html = page(run_of(shapes))
    assert len(html) < 400_000
    assert "9999x256x256" in html and "0.50x" in html


def test_a_run_in_which_everything_failed_still_has_a_page():
    run = run_of([replace(shape(64), trials={BROKEN: Timing()}, times={})])
    nothing = Selection((), [], None, [])
    html = render_html(run, nothing, compare(run, nothing))
    assert "keeps stock" in html and "<svg" not in html


def test_the_curves_are_shares_of_the_best():
    run = run_of([shape(64), replace(shape(128), trials={CHOSEN: Timing(8.0)})])
    assert trial_speeds(run).ravel().tolist() == pytest.approx([0.1, 0.8, 1, 1, 1, 1])
    assert stock_speed(run, compare(run, Selection((), [], None, []))) == pytest.approx(0.8)
