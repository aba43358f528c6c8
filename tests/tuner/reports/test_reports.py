"""Reports of made-up results. `agreed_page` checks in each test that Markdown, HTML and the terminal agree."""

import re
from dataclasses import replace

import jinja2
import msgspec
import pytest

from autotune_configs.sets import ConfigSet
from roofline.gpus import find_gpu
from tests.reports import Page, agreed_page
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.reports.charts import draw_charts, stock_speed, trial_speeds
from tuner.reports.html_report import render_html
from tuner.reports.markdown_report import render_markdown
from tuner.reports.plots.canvas import MEASURED, as_svg
from tuner.reports.plots.roofline import roofline_axes
from tuner.reports.report import build_report
from tuner.reports.roofline_points import RooflinePoint
from tuner.reports.terminal_summary import render_summary
from tuner.results import Funnel, RunResult, ShapeResult, Timing
from tuner.selection import CurvePoint, Outcome, Selection, compare

BROKEN, STOCK, CHOSEN = (GemmConfig(side, 64, 32, 2, 4) for side in (16, 32, 64))
H100 = find_gpu("H100")
NO_SETS = Selection()
HOSTILE = "<script>alert('{{ 7 * 7 }}')</script> | `a` **b** [c](d) <img src=x> &amp; $\\frac$ @team"


def shape(m, chosen_us=8.0, noise_us=0.0, error="failed"):
    """Inductor's own config takes 10 us."""
    times = {BROKEN: Timing(error=error), STOCK: Timing(10.0, noise_us), CHOSEN: Timing(chosen_us, noise_us)}
    problem = GemmProblem("mm", "bf16", m, 256, 256)
    return ShapeResult(problem, 1, Funnel(900, 700, 50), times, times, set(times), [STOCK, BROKEN])


def dead_shape(m):
    return replace(shape(m), trials={BROKEN: Timing(error="out of memory")}, times={})


def one_set(evidence="measured", name="all", when=None):
    entry = ConfigSet(name, evidence, "test", (CHOSEN,), when=when or {})
    return Selection((entry,), {"max-autotune": [entry.when]}, 0.97, [CurvePoint(1, 1.0, 0.97)])


def outcome_of(shapes, selection=None, evidence="measured", **fields):
    run = replace(RunResult("mm", H100, evidence, "a test", "3.8", shapes), **fields)
    selection = selection or one_set(evidence)
    return Outcome(run, selection, compare(run, selection))


def rendered(outcome, charts=()):
    report = build_report(outcome)
    return render_markdown([report]), render_html(report, charts), render_summary([report])


def page_of(*args, **fields):
    return agreed_page(*rendered(outcome_of(*args, **fields)))


def results_of(page):
    return [row[2] for row in page.rows if row[0].endswith("bf16 nn")]


def test_the_verdict_and_the_funnel_have_the_runs_figures():
    shapes = [replace(shape(64, 5.0), count=3), shape(128, 12.5), shape(256, 10.0)]
    page = page_of([replace(one, library=Timing(us)) for one, us in zip(shapes, (8.0, 20.0, 20.0), strict=True)])
    assert page.verdict == [
        "3 shapes, 1 config set. "
        "Under max-autotune, measured to be faster with the table on 1 of 3 shapes, level on 1, slower on 1; "
        "the winner changes on 3. Plain compile calls the vendor library, with or without the table.",
        "1.086x measured gain under max-autotune, geometric mean, with the vendor library a choice on both sides",
        "1.173x measured gain of its total time, with shapes weighted by calls",
        "0.800x measured gain on its worst shape, 128x256x256 bf16 nn",
        "1.170x measured speedup of Triton against Triton, over max-autotune's list alone; a program gains less",
        "97.0% of the best measured speed, on shapes held out when choosing the sets",
        "1 candidate config for each shape under max-autotune, against 2 without the table: "
        "an estimated 0.9 s less compile time in all",
    ]
    assert page.funnel == {"space": "900", "legal": "700", "kept": "50", "tried": "3", "chosen": "1"}
    assert results_of(page) == ["faster", "slower", "level"]


@pytest.mark.parametrize(
    ("chosen_us", "noise_us", "result"),
    [(9.5, 0.6, "level"), (10.5, 0.6, "level"), (9.95, 0, "level"), (10.07, 0, "level"), (10.8, 0.1, "slower")],
)
def test_a_gain_within_the_noise_or_one_percent_is_no_gain(chosen_us, noise_us, result):
    markdown, html, summary = rendered(outcome_of([shape(64, chosen_us, noise_us)]))
    page = agreed_page(markdown, html, summary)
    assert "no measured gain" in page.verdict[0] and f"{result} on 1" in page.verdict[0]
    assert results_of(page) == [result]
    assert ('class="verdict loss"' in html) == (result == "slower")


def test_a_shape_that_keeps_inductors_list_is_level_and_has_nothing_chosen():
    page = page_of([shape(64), shape(128)], one_set(when={"m": [64]}))
    assert "on 1 of 2 shapes, level on 1" in page.verdict[0]
    assert page.verdict[-1].startswith("1.5 candidate configs") and page.funnel["chosen"] == "1"
    assert results_of(page) == ["keeps stock", "faster"]


def test_a_shape_on_which_nothing_ran_is_left_out_and_said_to_be():
    page = page_of([shape(64), dead_shape(128)])
    assert "on 1 of 1 shape," in page.verdict[0] and "leaves out 1 mm shape: one side has no time" in page.text
    assert results_of(page) == ["faster", "not compared"]


def test_without_times_for_inductors_configs_there_is_no_speedup():
    page = page_of([replace(shape(64), times={CHOSEN: Timing(8.0)})])
    assert "No gain is stated" in page.verdict[0] and not re.search(r"\d\.\d+x", page.text)


def test_a_run_in_which_everything_failed_gives_the_reasons():
    outcome = outcome_of([dead_shape(64)], NO_SETS)
    page = agreed_page(*rendered(outcome))
    assert len(page.verdict) == 1 and "No shape has a working config" in page.verdict[0]
    assert page.funnel["chosen"] == "0" and ["1", "out of memory"] in page.rows
    assert "already in the config tree" not in page.text
    assert draw_charts(outcome) == []


@pytest.mark.parametrize("chosen_us", [8.0, 10.0])
def test_a_predicted_run_is_never_called_measured(chosen_us):
    outcome = outcome_of([shape(64, chosen_us)], evidence="predicted")
    markdown, html, summary = rendered(outcome, draw_charts(outcome))
    assert '<body class="predicted">' in html
    for text in (markdown, Page(html).text, summary):
        assert "measured" not in text.lower().replace("not measured", "")
        assert "predicted gain" in text and "s more compile time" in text


class NamedKernel(GemmProblem, frozen=True):
    def __str__(self):
        return HOSTILE


def with_kernel_named():
    return [replace(shape(64), problem=NamedKernel("mm", "bf16", 64, 256, 256))]


@pytest.mark.parametrize(
    "fields",
    [
        {"notes": [HOSTILE]},
        {"source": HOSTILE},
        {"variant": HOSTILE},
        {"gpu": msgspec.structs.replace(H100, name=HOSTILE)},
        {"selection": one_set(name=HOSTILE)},
        {"shapes": [shape(64, error=HOSTILE)]},
        {"shapes": with_kernel_named()},
    ],
    ids=["note", "source", "variant", "gpu", "set", "error", "kernel"],
)
def test_a_users_text_stays_text(fields):
    markdown, html, summary = rendered(outcome_of(**{"shapes": [shape(64)], **fields}))
    agreed_page(markdown, html, summary)
    for page in (Page(html), Page.of_markdown(markdown)):
        assert HOSTILE in page.text
        assert not page.tags & {"script", "img", "a"}


def test_control_codes_and_undecodable_bytes_are_spelled_out():
    for text in rendered(outcome_of([shape(64)], notes=["caf\udce9.csv\n# is \x1b[2Jgone"])):
        assert "\x1b" not in text and b"\n# is" not in text.encode()
        assert "udce9.csv" in text and "x1b" in text


def test_text_in_a_plot_stays_text():
    point = RooflinePoint(HOSTILE, 100.0, 10.0, 1000.0, 5.0, "memory")
    plot = Page(as_svg(roofline_axes(H100, [point], MEASURED)))
    assert f"{HOSTILE}: 100 TFLOP/s" in plot.blocks and "script" not in plot.tags


def test_the_page_has_its_plots_and_fetches_nothing():
    outcome = outcome_of([shape(64), shape(128)])
    _, html, _ = rendered(outcome, draw_charts(outcome))
    assert html.count("<svg") == 4
    assert not re.search(r'(src|href)="(?!#|data:)', html)


def test_the_template_refuses_a_missing_value():
    report = build_report(outcome_of([shape(64)]))
    with pytest.raises(jinja2.UndefinedError, match="headline"):
        render_html(replace(report, verdict=object()), [])


def test_a_long_run_stays_small_and_shows_its_best_and_worst_shapes():
    costly = [replace(shape(64 + step), count=100) for step in range(2600)]
    outcome = outcome_of([*costly, shape(8888, chosen_us=2.0), shape(9999, chosen_us=20.0)])
    markdown, html, summary = rendered(outcome, draw_charts(outcome))
    page = agreed_page(markdown, html, summary)
    assert len(html) < 400_000 and len(results_of(page)) == 200
    speedups = {row[0]: row[3] for row in page.rows if len(row) > 3}
    assert (speedups["8888x256x256 bf16 nn"], speedups["9999x256x256 bf16 nn"]) == ("5.000x", "0.500x")


def test_a_note_that_ops_share_is_said_once():
    reports = [build_report(outcome_of([shape(64)], notes=["Shared.", own])) for own in ("First.", "Second.")]
    for text in (render_markdown(reports), render_summary(reports)):
        assert [text.count(note) for note in ("Shared.", "First.", "Second.")] == [1, 1, 1]


def test_the_curves_are_shares_of_the_best():
    outcome = outcome_of([shape(64), replace(shape(128), trials={CHOSEN: Timing(8.0)})])
    assert trial_speeds(outcome.run).ravel().tolist() == pytest.approx([0.1, 0.8, 1, 1, 1, 1])
    assert stock_speed(outcome) == pytest.approx(0.8)
