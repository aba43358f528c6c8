"""A recording of convolutions through the commands: sets, a set for the library, review and a recheck."""

import csv
import runpy
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from autotune_configs.load import SHIPPED_TREE, load_tree
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tests.fake_pytorch import FakePyTorch, apply, file
from tests.tuner.families.conv.conv_cases import conv
from tuner.cli import main
from tuner.families import SCHEMAS
from tuner.families.conv import model
from tuner.families.gemm.tile_config import TileConfig
from tuner.records import Record, columns_for, format_record
from tuner.results import Timing
from tuner.table import stock_configs, tried_configs

GPU = find_gpu("MI300X")
LOST = conv("convolution", (32, 256, 14, 14), (256, 256, 3, 3), padding=1, dtype="bf16")  # to the library
WON = conv("convolution", (32, 64, 56, 56), (64, 64, 3, 3), padding=1, dtype="bf16")
GRADIENT = replace(LOST, op="convolution_bwd_weight")


def write_recording(path, library_shares, triton="3.8"):
    """Made-up times: the model's for Inductor's configs, and for the library a share of the best of those."""
    tree, estimator = load_tree(SHIPPED_TREE, SCHEMAS), Estimator(model, GPU)
    with path.open("w", newline="") as output:
        writer = csv.DictWriter(output, columns_for(["convolution"]))
        writer.writeheader()
        for problem, share in library_shares.items():
            times_us = {config: estimator.time_us(config, problem) for config in stock_configs(tree, GPU, problem)}
            for config, time_us in (times_us | {None: share * min(times_us.values())}).items():
                timing = Timing(time_us) if time_us < float("inf") else Timing(error="too large")
                writer.writerow(format_record(Record(problem, config, timing, gpu=GPU.name, triton=triton)))
    return path


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conv")
    recording = write_recording(folder / "times.csv", {LOST: 0.4, WON: 1.2, GRADIENT: 0.4})
    for name in ("before", "tree"):
        assert main(["init", str(folder / name), "--empty"]) == 0
    words = ["--op", "convolution", "--replay", recording, "--configs", folder / "tree", "--out", folder / "run"]
    assert main(["tune", "--gpu", GPU.name, "--write", *map(str, words)]) == 0
    return SimpleNamespace(folder=folder, tree=folder / "tree", recording=recording)


def test_one_op_tunes_the_gradients_too_and_the_librarys_shapes_get_no_config(tuned):
    tree = load_tree(tuned.tree, SCHEMAS)
    assert tried_configs(tree, GPU, LOST) == tried_configs(tree, GPU, GRADIENT) == []
    assert 1 <= len(tried_configs(tree, GPU, WON)) <= 4 < len(stock_configs(tree, GPU, WON))
    candidates = runpy.run_path(str(tuned.tree / "inductor_tables.py"))["candidates"]
    shape = {"batch": 32, "in_channels": 256, "out_channels": 256, "height": 14, "width": 14}
    assert candidates("gfx942", "convolution", dtype="bf16", kernel_h=3, kernel_w=3, padding_h=1, **shape) == []
    with pytest.raises(TypeError, match="no 'kernel_size'"):
        candidates("gfx942", "convolution", dtype="bf16", kernel_size=3, **shape)


def test_a_patch_adds_to_the_shared_list_in_the_vendors_own_class(tmp_path):
    pytorch = FakePyTorch(tmp_path, "classes")
    source, before = pytorch.paths[0], "        self.extra_mm_configs"
    listed = f"        self.conv_configs = [ConvConfig(16, 16, 16, 2, 1)]\n{before}"
    source.write_text(source.read_text(encoding="utf-8").replace(before, listed) + "ConvConfig = GemmConfig\n", "utf-8")
    patch = apply(pytorch, file("gfx942", "convolution", TileConfig(128, 64, 32, 2, 4, matrix_instr_nonkdim=16)))
    assert "+        self.conv_configs += [\n+            ConvConfig(128, 64, 32, 2, 4)," in patch.text


def test_a_reviewer_is_told_of_the_library_set(tuned, cli):
    assert cli("check", tuned.tree, "--strict").status == 0
    listed = cli("list", "--configs", tuned.tree, "--op", "convolution", "--sets").out
    assert "convolution_bwd_weight.tuned.yaml" in listed and " library " in listed
    comment = cli("diff", tuned.folder / "before", tuned.tree).out
    assert "It says that the library wins" in comment and "1.000x of stock on 1 shape" in comment
    assert "the library alone" in (tuned.folder / "run/report.md").read_text()


def test_a_recheck_keeps_the_library_set_only_where_it_still_wins(tuned, cli, tmp_path):
    recording = write_recording(tmp_path / "later.csv", {LOST: 1.5, WON: 1.2, GRADIENT: 0.4}, triton="3.9")
    words = ("--op", "convolution", "--replay", recording, "--configs", tuned.tree, "--out", tmp_path / "run")
    assert "the library is no longer sure to win" in cli("recheck", "--gpu", GPU.name, *words).out
    proposed = load_tree(tmp_path / "run/configs", SCHEMAS)
    for_library = [(each.op, entry.triton) for each in proposed for entry in each.sets if entry.is_library]
    assert for_library == [(GRADIENT.op, "3.9")]


def test_on_nvidia_the_gradients_are_refused_with_the_reason(cli, tmp_path):
    recording = write_recording(tmp_path / "times.csv", {GRADIENT: 1.0})
    recording.write_text(recording.read_text().replace(GPU.name, "H100 SXM"))
    refused = cli("tune", "--gpu", "H100 SXM", "--op", GRADIENT.op, "--replay", recording, "--out", tmp_path / "run")
    assert refused.status == 2 and "only on ROCm" in refused.err
