import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from autotune_configs.load import SHIPPED_TREE

SMALL, LARGE, DEEP = (32, 32, 32, 3, 4), (128, 128, 32, 3, 4), (128, 128, 32, 4, 4)
UNRECORDED = (64, 64, 32, 3, 4)
TIMES = {256: {SMALL: 10, LARGE: 20, DEEP: 20.1}, 4096: {SMALL: 800, LARGE: 200, DEEP: 201}}


def mm(*configs, **keys):
    return {"sm_90/mm.yaml": [{"configs": configs, **keys}]}


@pytest.fixture
def recording(tmp_path):
    def write(times=TIMES, column="time_us", **extra):
        header = ["op,dtype,m,n,k,block_m,block_n,block_k,num_stages,num_warps", column, *extra]
        rows = [
            ["mm", "fp16", m, m, m, *config, time_us, *extra.values()]
            for m, of_shape in times.items()
            for config, time_us in of_shape.items()
        ]
        (tmp_path / "times.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
        return tmp_path / "times.csv"

    return write


@pytest.fixture
def diff(cli, make_tree):
    return lambda old, new, *flags: cli("diff", make_tree("old", old), make_tree("new", new), *flags)


@pytest.fixture
def replayed(diff, recording):
    """The sets cover only the recorded shapes, so that nothing else is sampled."""
    recorded = [{"dtype": ["fp16"], "layout": ["nn"], **dict.fromkeys("mnk", side)} for side in TIMES]

    def narrowed(files):
        return files | {name: [sets[0] | {"within": recorded}] for name, sets in files.items() if "stock" not in name}

    def run(old, new, *flags, **how):
        return diff(narrowed(old), narrowed(new), "--replay", recording(**how), "--gpu", "H100 SXM", *flags)

    return run


def test_order_is_no_change(diff):
    first, second = {"name": "a", "when": {"dtype": ["fp16", "bf16"]}}, {"name": "b", "configs": [DEEP]}
    old = {"sm_90/mm.yaml": [first | {"configs": [SMALL, LARGE]}, second]}
    new = {"sm_90/mm.yaml": [second, first | {"when": {"dtype": ["bf16", "fp16"]}, "configs": [LARGE, SMALL]}]}
    done = diff(old, new, "--fail-on-regression", "0")
    assert (done.status, "No changes" in done.out) == (0, True)


def test_configs_are_added_removed_and_changed_within_their_class(diff):
    (change,) = json.loads(diff(mm(SMALL, LARGE), mm(DEEP, UNRECORDED), "--json").out)["classes"]
    assert (change["arch"], change["op"], change["name"]) == ("sm_90", "mm", "set0")
    told = [(c["status"], *(c[side] and c[side]["num_stages"] for side in ("old", "new"))) for c in change["configs"]]
    assert told == [("removed", 3, None), ("added", None, 3), ("changed", 3, 4)]


@pytest.mark.parametrize("keys", [{"name": "renamed"}, {"when": {"m": {"max": 64}}}, {"evidence": "predicted"}])
def test_a_class_is_followed_through_a_change_of_its_keys(diff, keys):
    (change,) = json.loads(diff(mm(SMALL), mm(SMALL, **keys), "--json").out)["classes"]
    assert (change["status"], list(change["fields"])) == ("changed", list(keys))


def test_measured_figures(replayed):
    data = json.loads(replayed(mm(SMALL, LARGE), mm(LARGE), "--json").out)
    (figures,) = data["figures"]
    assert (figures["evidence"], figures["shapes_changed"], figures["candidates"]) == (
        "measured",
        2,
        {"old": 2, "new": 1},
    )
    assert figures["geomean_speedup"] == pytest.approx(0.5**0.5)
    assert figures["estimated_compile_change_s"] < 0
    (worst,) = data["regressions"]
    assert (worst["shape"]["m"], worst["slowdown"], worst["old"]["time_us"]) == (256, 1, 10)
    wins = {c["status"]: [win["shape"]["m"] for win in c["wins"]] for c in data["classes"][0]["configs"]}
    assert wins == {"removed": [256], "kept": [256, 4096]}


def test_the_comment(replayed):
    out = replayed(mm(SMALL, LARGE), mm(LARGE, DEEP)).out
    assert "| H100 SXM (sm_90) | mm | measured | 2 of 2 | 0.707x | 0.707x | 0.500x | 2.0 → 2.0 | +0.0 s |" in out
    assert "| 256x256x256 fp16 nn | sm_90 mm | measured | +100.0% | 10.0 us, `32x32x32 s3 w4 g8` |" in out
    assert "| sm_90 mm | `set0` | `128x128x32 s4 w4 g8` | 2 shapes, measured |" in out.partition("never win")[2]
    assert "predicted" not in out.lower()


@pytest.mark.parametrize(("limit", "status"), [("5", 1), ("99%", 1), ("101", 0)])
def test_the_gate_still_prints_the_comment(replayed, limit, status):
    done = replayed(mm(SMALL, LARGE), mm(LARGE), "--fail-on-regression", limit)
    assert (done.status, "256x256x256" in done.err, "0.707x" in done.out) == (status, bool(status), True)


def test_a_difference_within_the_noise_is_called_so_and_passes_the_gate(replayed):
    done = replayed(mm(LARGE), mm(DEEP), "--fail-on-regression", "0")
    assert (done.status, "0.995x (within the noise)" in done.out) == (0, True)
    assert replayed(mm(LARGE), mm(DEEP), "--fail-on-regression", "0", noise_us=0.01).status == 1
    assert replayed(mm(SMALL, LARGE), mm(LARGE), "--fail-on-regression", "0", noise_us=15).status == 0


def test_a_shape_left_without_a_working_config_is_a_regression(replayed):
    done = replayed(mm(SMALL), mm(LARGE), "--fail-on-regression", "50", times={256: {SMALL: 10, LARGE: ""}})
    assert (done.status, "no config works" in done.out) == (1, True)


def test_a_config_that_the_recording_lacks_is_predicted(replayed):
    data = json.loads(replayed(mm(LARGE), mm(UNRECORDED), "--json").out)
    assert [figures["evidence"] for figures in data["figures"]] == ["predicted"]
    assert "time_us" not in json.dumps(data)


def test_a_config_that_a_run_skipped_on_one_shape_is_left_out_there(replayed):
    out = replayed(mm(LARGE), mm(SMALL, DEEP), times=TIMES | {256: {SMALL: 10, LARGE: 20}}).out
    assert "| measured | 2 of 2 | 1.411x |" in out
    assert "no time for 1 of the candidates" in out


def test_stock_that_the_recording_lacks_is_left_out_and_said_to_be(replayed):
    stock = {"cuda/mm.stock.yaml": [{"evidence": "imported", "configs": [SMALL, LARGE, UNRECORDED]}]}
    out = replayed(stock, stock | mm(LARGE)).out
    assert "| measured | 2 of 2 | 0.707x |" in out
    assert "no time for 1 of the candidates" in out


def test_a_config_that_can_never_run_is_pointed_out(diff):
    out = diff(mm(SMALL), mm(SMALL, (256, 256, 256, 3, 8))).out
    assert "**Illegal**, at `sm_90/mm.yaml:5`: 256x256x256 s3 w8 g8 cannot run on sm_90" in out


def test_without_a_recording_everything_is_predicted(diff):
    data = json.loads(diff(mm(SMALL, LARGE), mm(SMALL), "--json").out)
    (figures,) = data["figures"]
    assert (figures["evidence"], figures["geomean_speedup"] < 0.9) == ("predicted", True)


def test_a_class_outside_the_workloads_is_judged_on_shapes_of_its_own(diff):
    when = {"dtype": ["fp32"], "m": {"min": 100_000}, "k_aligned": False}
    (change,) = json.loads(diff({}, mm(LARGE, when=when), "--json").out)["classes"]
    shapes = [win["shape"] for win in change["configs"][0]["wins"]]
    assert shapes
    assert all(shape["dtype"] == "fp32" and shape["m"] >= 100_000 and shape["k"] % 16 for shape in shapes)


@pytest.mark.parametrize(
    ("op", "config"),
    [
        *((op, (64, 64, 128, 2, 4)) for op in ("addmm", "bmm", "scaled_mm", "int_mm")),
        ("pointwise", {"xblock": 16, "yblock": 128, "num_warps": 2}),
        ("reduction", {"xblock": 4, "rblock": 256, "num_warps": 2}),
        ("persistent_reduction", {"xblock": 2, "num_warps": 1}),
    ],
)
def test_a_variant_of_any_op_adds_a_candidate(cli, make_tree, op, config):
    old, new = make_tree("old", {}), make_tree("new", {f"gfx942/wrt2/{op}.yaml": [{"configs": [config]}]})
    for root in (old, new):
        (root / "rocm").mkdir()
        for path in SHIPPED_TREE.glob("rocm/*.stock.yaml"):
            (root / "rocm" / path.name).write_text(path.read_text())
    (figures,) = json.loads(cli("diff", old, new, "--json").out)["figures"]
    assert (figures["op"], figures["variant"], figures["evidence"]) == (op, "wrt2", "predicted")
    assert figures["candidates"]["new"] == pytest.approx(figures["candidates"]["old"] + 1)
    assert figures["geomean_speedup"] >= 1


def test_a_users_text_stays_text(diff):
    nasty = 'a|b `c` "d"\n# e <img src=x> [f](g)'
    out = diff(
        mm(SMALL),
        {
            "sm_90/mm.yaml": [
                {"configs": [SMALL], "note": nasty},
                {"configs": [LARGE, DEEP], "name": nasty, "source": nasty, "gpu": nasty},
            ]
        },
    ).out
    html = MarkdownIt("commonmark").enable("table").render(out)
    assert not any(tag in html for tag in ("<img", "<a ", "<h1"))
    assert html.count("a|b `c` &quot;d&quot; # e &lt;img src=x&gt; [f](g)") >= 4


@pytest.mark.parametrize(
    ("how", "flags", "cause"),
    [
        ({"column": "predicted_us"}, ["--arch", "sm_90"], "times.csv:2: this row is predicted"),
        ({"gpu": "MI300X"}, ["--arch", "sm_90"], "times.csv:2: this row was measured on MI300X, not H100 SXM"),
        ({}, [], "name that with --gpu"),
        ({"times": {256: {SMALL: ""}}}, ["--arch", "sm_90"], "no row with both"),
    ],
)
def test_a_recording_that_cannot_serve_is_refused(diff, recording, how, flags, cause):
    done = diff(mm(SMALL), mm(LARGE), "--replay", recording(**how), *flags)
    assert (done.status, done.out, cause in done.err) == (2, "", True)


def test_a_recording_may_name_its_own_gpu(diff, recording):
    assert "| measured |" in diff(mm(SMALL), mm(LARGE), "--replay", recording(gpu="H100 SXM")).out


@pytest.fixture
def repository(make_tree, tmp_path, monkeypatch):
    """The first commit has one config, the second another, and the third a broken file."""
    monkeypatch.chdir(tmp_path)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "-q"], check=True)
    for config in (SMALL, LARGE, (48, 32, 32, 3, 4)):
        make_tree("autotune_configs", mm(config))
        subprocess.run([*git, "add", "autotune_configs"], check=True)
        subprocess.run([*git, "commit", "-qm", "change"], check=True)
    return make_tree("autotune_configs", mm(LARGE))


def test_revisions_and_folders_mix(cli, repository, monkeypatch):
    between = cli("diff", "HEAD~2", "HEAD~1").out
    assert "Configs: 1 added, 1 removed" in between
    assert cli("diff", "HEAD~2:autotune_configs", ".").out == between
    monkeypatch.chdir(repository / "sm_90")
    assert cli("diff", "HEAD~2", repository).out == between


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere", "HEAD~1"], "'nowhere' is neither a folder nor a revision"),
        (["--", "--output=x", "HEAD~1"], "is neither a folder nor a revision"),
        (["HEAD~2", "HEAD~1", "--path", "elsewhere"], "has no folder elsewhere"),
        (["HEAD~1", "HEAD"], "HEAD:autotune_configs/sm_90/mm.yaml:4: block_m is 48"),
        (["HEAD~1", "autotune_configs/sm_90/mm.yaml"], "it is a file"),
        (["HEAD~1", "HEAD~1", "--fail-on-regression", "nan"], "expected a percentage"),
    ],
)
def test_bad_input(cli, repository, words, cause):
    done = cli("diff", *words)
    assert (done.status, done.out, cause in done.err) == (2, "", True)


def test_it_needs_no_torch(make_tree):
    program = "import sys; from tuner.cli import main; main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    trees = [
        make_tree("old", {}),
        make_tree("new", mm(SMALL) | {"sm_90/pointwise.yaml": [{"configs": [{"xblock": 64}]}]}),
    ]
    done = subprocess.run([sys.executable, "-c", program, "diff", *trees], capture_output=True)
    assert (done.returncode, b"2 added" in done.stdout) == (0, True)
