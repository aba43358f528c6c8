"""Every name and keyword of docs/api.md, as release b18cd92 had them."""

import inspect
import json
import logging
import runpy
from pathlib import Path

import pytest

import tuner
from tests.recordings import read_rows
from tests.released.fixtures import RECORDING, RELEASED, TREE, sets_in

SHAPE = {"op": "mm", "dtype": "bf16", "m": 16, "n": 4096, "k": 4096, "layout": "nt"}
SHAPE_ROW = SHAPE | {"batch": 1, "bias": "", "scaling": "", "count": 7}


@pytest.fixture
def replay(tree, tmp_path):
    def run(out="run", **flags):
        usual = {"gpu": "H200 SXM", "replay": RECORDING, "configs": tree, "out": tmp_path / out, "trials": 3}
        return tuner.tune("mm", **(usual | flags))

    return run


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "inductor_tables.py"
    path.write_text(tuner.generate(configs=TREE), encoding="utf-8")
    return runpy.run_path(str(path))


def test_tune_returns_every_field(replay, tmp_path):
    result = replay()
    assert isinstance(result, tuner.TuneResult)
    assert (result.directory, result.gpu, result.evidence) == (tmp_path / "run", "H200 SXM", "measured")
    assert list(result.speedups) == ["mm"]
    assert 0.9 < result.speedups["mm"] < 1.2
    assert result.changed == [Path("sm_90/mm.tuned.yaml")]
    assert str(result.directory) in result.summary


def test_tune_takes_every_flag_as_a_keyword(replay, cli, tree, tmp_path, one_shape, calibration):
    """The command's own tests show what each flag does. Here the keywords must do the same."""
    flags = {
        "arch": "sm_90",
        "gpu": "H200 SXM",
        "workload": one_shape,
        "variant": "fresh",
        "note": "a remark",
        "configs": tree,
        "trials": 5,
        "max_candidates": 1,
        "max_shapes": 3,
        "time_budget": 3600,
        "sampler": "random",
        "seed": 3,
        "calibration": calibration,
        "replay": RECORDING,
        "simulate": 0.001,
    }
    switches = {"keep_unjudged": True, "write": True, "require_gpu": False, "predict": False, "rehearse": False}
    others = {"devices": [0, 1], "ray": None, "out": tmp_path / "api"}
    released = json.loads((RELEASED / "answers/flags.json").read_text())["tune"]["flags"]
    assert {f"--{name.replace('_', '-')}" for name in ("op", *flags, *switches, *others)} == set(released)

    words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    assert cli("tune", "--op", "mm", *words, "--keep-unjudged", "--out", tmp_path / "cli").status == 0
    tuner.tune(op="mm", **flags, **switches, **others)
    assert read_rows(tmp_path / "api/measurements.csv") == read_rows(tmp_path / "cli/measurements.csv")
    assert sets_in(tree, "sm_90/fresh") == sets_in(tmp_path / "cli/configs", "sm_90/fresh")


def test_tune_predicts_on_at_most_max_shapes(tree, tmp_path):
    flags = {"workload": ["tiny"], "trials": 1, "configs": str(tree), "out": str(tmp_path / "run")}
    result = tuner.tune("mm", arch="gfx942", predict=True, max_shapes=1, **flags)
    assert (result.gpu, result.evidence) == ("MI300X", "predicted")
    rows = read_rows(result.directory / "measurements.csv")
    assert len({(row["m"], row["n"], row["k"]) for row in rows}) == 1
    assert any(row["predicted_us"] for row in rows)
    assert not any(row["time_us"] for row in rows)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ({"require_gpu": True}, "require.gpu"),
        ({"rehearse": True}, "rehearse"),
        ({"predict": True}, "predict"),
        ({"ray": "unused", "devices": [0]}, "ray.*devices"),
        ({"trails": 3}, "trails"),
    ],
)
def test_tune_refuses_keywords_that_do_not_go_with_a_replay(replay, without_ray, flags, named):
    with pytest.raises(tuner.InputError, match=named):
        replay(**flags)


def test_a_failure_that_is_not_bad_input_is_a_plain_tuner_error(replay):
    assert issubclass(tuner.InputError, tuner.TunerError)
    with pytest.raises(tuner.TunerError) as caught:
        replay(time_budget=1e-9)
    assert not isinstance(caught.value, tuner.InputError)


def test_generate_gives_the_text_that_the_command_writes(cli, tmp_path):
    for name, text, flags in (("shipped", tuner.generate(), ()), ("own", tuner.generate(TREE), ("--configs", TREE))):
        assert cli("generate", *flags, "--out", tmp_path / name).status == 0
        assert text == (tmp_path / name / "inductor_tables.py").read_text(encoding="utf-8")


def test_check_gives_a_string_for_each_finding():
    def about_bmm(findings):
        return [finding for finding in findings if "sm_90/bmm.tuned.yaml" in finding]

    assert about_bmm(tuner.check(configs=TREE, triton="3.6")) == []
    assert len(about_bmm(tuner.check(TREE, triton="3.8"))) == 1
    assert all(isinstance(finding, str) for finding in tuner.check())


def test_diff_gives_the_comment_that_the_command_prints(cli, slower_tree):
    comment = tuner.diff(old=TREE, new=slower_tree, replay=[RECORDING], gpu="H200 SXM")
    assert comment == cli("diff", TREE, slower_tree, "--replay", RECORDING, "--gpu", "H200 SXM").out
    assert comment == tuner.diff(str(TREE), str(slower_tree), replay=str(RECORDING), gpu="H200 SXM")
    assert comment != tuner.diff(TREE, slower_tree, gpu="H200 SXM")


def test_shapes_gives_the_columns_of_the_csv(one_shape):
    (row,) = tuner.shapes(workload=one_shape)
    assert row.items() >= SHAPE_ROW.items()
    assert len(tuner.shapes([one_shape, "tiny"])) == len(tuner.shapes("tiny")) + 1


def test_predict_adds_the_best_config_and_its_time(one_shape, calibration):
    (row,) = tuner.predict(workload=one_shape, gpu="H100 SXM", calibration=calibration)
    assert row.items() >= SHAPE_ROW.items()
    assert row["config"].keys() >= {"block_m", "block_n", "block_k", "num_stages", "num_warps", "group_m"}
    (bare,) = tuner.predict(one_shape, gpu="H100 SXM", calibration="none")
    assert 0 < bare["predicted_us"] != row["predicted_us"]
    assert {row["op"] for row in tuner.predict("tiny", gpu="MI300X", op="bmm")} == {"bmm"}


def test_warnings_go_to_the_tuner_logger(tmp_path, caplog):
    (tmp_path / "no_dtype.csv").write_text("m,n,k\n64,64,64\n")
    tuner.shapes(tmp_path / "no_dtype.csv")
    warnings = [record for record in caplog.records if record.levelno == logging.WARNING]
    assert {record.name.partition(".")[0] for record in warnings} == {"tuner"}


def test_the_tables_candidates_takes_every_keyword(table):
    candidates = table["candidates"]
    gemm = {"dtype": "bf16", "m": 1024, "n": 1024, "k": 1024, "layout": "nt", "batch": 32}
    assert len(candidates(arch="gfx950", op="bmm", variant=None, gpu="MI355X", triton="3.8", **gemm)) == 2
    assert candidates("gfx950", "pointwise", x=4096, y=1, z=1, r=1, hint="", atomic=True) == [
        {"xblock": 512, "num_warps": 2}
    ]
    for op, flags in (("no_such_op", {}), ("bmm", {"variant": "no-such-variant"})):
        with pytest.raises(ValueError, match=r"no.such"):
            candidates("gfx950", op, **flags, **gemm)


def test_the_tables_install_and_uninstall_take_the_released_arguments(table):
    install = inspect.signature(table["install"])
    defaults = install.bind()
    defaults.apply_defaults()
    assert defaults.arguments.items() >= {"variant": None, "replace": False}.items()
    assert install.bind("mine", replace=True).arguments == {"variant": "mine", "replace": True}
    with pytest.raises(ValueError, match="no-such-variant"):
        table["install"](variant="no-such-variant", replace=True)
    assert table["uninstall"]() is None
