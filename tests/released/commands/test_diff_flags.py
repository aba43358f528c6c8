import json
import shutil
import subprocess

import pytest

from tests.released.fixtures import RECORDING, TREE

MEASURED = ("--replay", RECORDING, "--gpu", "H200 SXM")


@pytest.fixture
def diff(cli, slower_tree):
    def run(*flags):
        result = cli("diff", TREE, slower_tree, "--json", *flags)
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


def test_json_has_the_released_keys(diff):
    data = diff(*MEASURED)
    assert data.keys() >= {"classes", "figures", "illegal", "regressions"}
    change, regression = data["classes"][0], data["regressions"][0]
    assert change.keys() >= {"arch", "variant", "op", "name", "status", "evidence", "when", "fields", "configs"}
    assert change["configs"][0].keys() >= {"status", "old", "new", "shapes_judged", "wins"}
    place = {"gpu", "arch", "variant", "op", "evidence"}
    speedups = {"shapes", "shapes_changed", "geomean_speedup", "geomean_speedup_over_all_shapes", "noise"}
    costs = {"candidates", "estimated_compile_change_s", "candidates_not_recorded"}
    assert data["figures"][0].keys() >= place | speedups | costs
    assert regression.keys() >= place | {"shape", "slowdown", "noise", "old", "new"}
    assert (regression["gpu"], regression["evidence"]) == ("H200 SXM", "measured")
    assert regression["new"]["time_us"] > regression["old"]["time_us"]


def test_arch_and_workload_say_what_is_predicted(diff, one_shape):
    (regression,) = diff("--arch", "sm_90", "--workload", one_shape)["regressions"]
    assert (regression["gpu"], regression["evidence"], regression["shape"]["m"]) == ("H100 SXM", "predicted", 16)
    assert regression["new"].keys() >= {"config", "predicted_us"}


def test_noise_applies_where_the_recording_gives_none(diff, tmp_path):
    recording = tmp_path / "no_noise.csv"
    recording.write_text(
        "dtype,m,n,k,block_m,block_n,block_k,num_stages,num_warps,time_us\n"
        "bf16,512,512,512,32,32,16,1,2,22\nbf16,512,512,512,64,64,32,2,4,20\n"
    )
    flags = ("--replay", recording, "--gpu", "H200 SXM")
    assert [len(diff(*flags, "--noise", percent)["regressions"]) for percent in ("1", "50%")] == [1, 0]


def test_fail_on_regression_sets_the_exit_status(cli, slower_tree):
    for percent, status in ((5, 1), (100_000, 0)):
        assert cli("diff", TREE, slower_tree, *MEASURED, "--fail-on-regression", percent).status == status


def test_a_side_may_be_a_revision_with_its_tree_at_path(cli, diff, slower_tree, tmp_path, monkeypatch):
    shutil.copytree(TREE, tmp_path / "repository/sets")
    monkeypatch.chdir(tmp_path / "repository")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for words in (("init",), ("add", "."), ("commit", "-m", "sets")):
        subprocess.run(["git", *author, *words], check=True, capture_output=True)
    expected = diff(*MEASURED)
    for old in (("HEAD", "--path", "sets"), ("HEAD:sets",)):
        assert json.loads(cli("diff", old[0], slower_tree, *old[1:], *MEASURED, "--json").out) == expected
