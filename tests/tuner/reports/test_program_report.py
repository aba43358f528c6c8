"""A tuned program's report, from made-up results."""

from dataclasses import replace

import pytest
from msgspec.structs import asdict

from autotune_configs.pins import Pin
from tests.reports import Page
from tests.tuner.reports.test_reports import CHOSEN, HOSTILE, outcome_of, shape
from tuner.captures.model import Origin
from tuner.captures.store import write_capture
from tuner.families import family_of
from tuner.proof_results import MAX_AUTOTUNED, PLAIN_COMPILE, WITH_TABLE, LeftOut, Proof, WayFigures
from tuner.reports.html_report import render_program_html
from tuner.reports.markdown_report import render_markdown
from tuner.reports.program_report import build_program_report
from tuner.reports.report import build_report
from tuner.reports.terminal_summary import render_summary
from tuner.results import Timing
from tuner.workers.answers import InventoryRow
from tuner.workloads.captures import kernels_csv

SHAPES = [replace(shape(m), library=Timing(9.0)) for m in (512, 1024)]
ROWS = [
    InventoryRow("extern_kernels.mm", "forward", 1, asdict(SHAPES[0].problem)),
    InventoryRow("extern_kernels.mm", "backward", 3, asdict(SHAPES[1].problem)),
    InventoryRow("extern_kernels.mm", "forward", 2, asdict(shape(64).problem), bytes=10),
    InventoryRow("attention", "forward", 4, None, HOSTILE, bytes=1e6),
]
PIN = Pin("mm", family_of("mm").shapes.pin_key(SHAPES[1].problem), "H100 SXM", "3.8", "a test", 8.0, 9.0, CHOSEN)
PROOF = Proof(
    {
        PLAIN_COMPILE: WayFigures(30, 10.0, 1200.0, 2.0, 460.0, 0.0),
        MAX_AUTOTUNED: WayFigures(900, 90.0, 1005.0, 2.0, 420.0, 50.0),
        WITH_TABLE: WayFigures(0, 9.0, 1000.0, 2.0, 400.0, 0.0),
    },
    graphs=2,
    calls=6,
    pin_hits=1,
    pin_misses=["triton_poi_fused_add_0"],
)


@pytest.fixture
def rendered(tmp_path):
    def render(proof, pins, evidence="measured"):
        origin = Origin("2.14", "3.8", "sm_90", "H100 SXM", True, HOSTILE)
        capture = write_capture(tmp_path, origin, [], [], kernels_csv(ROWS))
        outcome = outcome_of(SHAPES, evidence=evidence)
        program, ops = build_program_report([capture], [outcome], pins, proof), [build_report(outcome)]
        document = Page.of_markdown(render_markdown(ops, program))
        page = Page(render_program_html(program, {"mm": "report-mm.html"}))
        assert document.rows[: len(page.rows)] == page.rows
        assert not {"script", "img"} & (document.tags | page.tags)
        return page, render_summary(ops, program)

    return render


def test_it_leads_with_the_three_ways_and_then_each_kernel(rendered):
    page, summary = rendered(PROOF, {"mm": [PIN]})
    assert summary.startswith(
        "With the table, the program runs at 1.200x the speed of plain compile and level with max-autotune. "
        "It compiles in 0.90x the time of plain compile, and 0.10x that of max-autotune."
    )
    assert page.rows[3] == [WITH_TABLE, "1.000", "0.002", "1.200x", "9.0", "0", "0.400", "1.150x", "0.000"]
    pinned, library, skipped, missed = page.rows[5:]
    assert pinned[1:6] == ["backward", "3", "9.00", "8.00", "75.0%"] and pinned[7] == f"pinned: {CHOSEN}"
    assert library[3:6] == ["9.00", "9.00", "25.0%"] and library[7].startswith("no pin")
    assert (skipped[7], missed[7]) == (f"not tuned: {HOSTILE}", "not tuned: this run did not reach it")
    for text in (page.text, summary):
        assert "Tracing by Dynamo" in text and "1 of 2 kernels found a pin" in text


def test_an_objection_comes_first_and_graphs_left_out_are_named(rendered):
    left_out = [LeftOut("0123", "backward", 7, "the time budget ended")]
    page, summary = rendered(replace(PROOF, objections=["It is slower."], left_out=left_out), {})
    assert summary.startswith("It is slower.\n") and page.blocks[3] == "It is slower."
    assert "This covers 2 of its 3 graphs." in summary
    assert page.rows[-1] == ["0123", "backward", "7", "the time budget ended"]


def test_a_prediction_has_the_kernels_and_no_three_ways(rendered):
    page, summary = rendered(None, {}, "predicted")
    assert summary.startswith("Where the time goes (predicted)") and "Compile, s" not in page.text
    assert page.rows[1][3:5] == ["9.00", "8.00"] and page.rows[1][7] == f"best found: {CHOSEN}"
