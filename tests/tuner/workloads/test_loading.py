import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotune_configs.errors import InputError
from tests.workload_files import ADDMM, NEW_LOG, ROWWISE, SAMPLES, save
from tuner.families.gemm.types import GemmProblem as Gemm
from tuner.workloads import load_workload


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize(
    "saved",
    [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig"))],
    ids=["plain", "gzip"],
)
def test_each_format_is_known_by_its_content(tmp_path, sample, saved):
    text, expected = SAMPLES[sample]
    assert load_workload([save(tmp_path, saved(text))]) == expected


@pytest.mark.parametrize("sample", ["new AUTOTUNE", "trace", "operator counts"])
def test_an_entry_may_straddle_two_reads(tmp_path, monkeypatch, sample):
    text, expected = SAMPLES[sample]
    for size in range(60, 400, 7):
        monkeypatch.setattr("tuner.formats.stream._CHUNK_BYTES", size)
        assert load_workload([save(tmp_path, text)]) == expected


def test_one_log_may_hold_several_formats_far_from_its_start(tmp_path):
    text = "other output\n" * 200_000 + NEW_LOG + SAMPLES["profiles"][0]
    assert load_workload([save(tmp_path, text)]) == {ADDMM: 1, ROWWISE: 2, Gemm("mm", "fp32", 20, 300, 100, "nt"): 12}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("- {M: 8, N: 8, K: 8}\n- {M: 8, N: 0, K: 8}\n", 2, "n is 0"),
        ("- {M: 8, N: 8, K: 8, m: 9}\n", 1, "duplicate key"),
        ("Operator: aten.mm.default\ncnt: -1, ((T([8, 8], f16), T([8, 8], f16)), {})\n", 2, "call count"),
        ('{"traceEvents": [\n{"name": "aten::mm", "ts": 1}]}', 2, "record_shapes=True"),
        ('{"traceEvents": [\n{},\n{"name": "at', 3, "cut short"),
        ("op,dtype,m,n,k\n", 1, "empty"),
        ("", 1, "empty"),
        ("Dear reader\n", 1, "found no shapes"),
    ],
)
def test_bad_input_is_refused_with_file_and_line(cli, tmp_path, text, line, cause):
    result = cli("shapes", save(tmp_path, text))
    assert (result.status, result.out) == (2, "")
    assert f"input:{line}: " in result.err and cause in result.err


damage = st.tuples(
    st.floats(0, 1), st.integers(0, 12), st.text("0189-.,;:x \n\"'()[]{}e\x00\u00b2", max_size=4) | st.just("9" * 5000)
)


@pytest.mark.parametrize("sample", SAMPLES)
@given(st.lists(damage, min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, sample, edits):
    text = SAMPLES[sample][0]
    for place, length, filling in edits:
        start = int(place * len(text))
        text = text[:start] + filling + text[start + length :]
    try:
        workload = load_workload([save(tmp_path_factory.getbasetemp(), text)])
    except InputError as error:
        assert error.path and error.line
    else:
        assert workload and all(min(p.m, p.n, p.k, p.batch, count) > 0 for p, count in workload.items())
