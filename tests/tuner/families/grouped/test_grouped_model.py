"""The model of grouped matmuls, and what a run makes of their times."""

import csv

import pytest
from msgspec.structs import replace

from autotune_configs.load import load_tree
from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tuner.families import OPS, SCHEMAS
from tuner.families.choices import Answer, Standing
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.grouped import model
from tuner.families.grouped.autotuning import GroupedAutotuning
from tuner.families.grouped.choices import GroupedChoices
from tuner.families.grouped.rules import GroupedRules
from tuner.families.grouped.shared_memory import grouped_shared_bytes
from tuner.families.grouped.types import GroupedProblem
from tuner.legality import breaches
from tuner.records import Record, columns_for, format_record
from tuner.results import Timing
from tuner.review.inductor_lists import inductors_own

H100 = find_gpu("H100 SXM")
FORWARD = GroupedProblem("grouped_mm", "bf16", 8, 2048, 768, 2048)
WEIGHT_GRADIENT = replace(FORWARD, operands="2d2d", layout="tn")
SCALED = replace(FORWARD, dtype="fp8")
LARGE_TILE = TileConfig(128, 128, 64, 3, 4)


@pytest.mark.parametrize(
    ("arch", "problem", "config", "compiled_bytes"),
    [
        ("sm_100", WEIGHT_GRADIENT, TileConfig(128, 256, 128, 2, 8), 196_640),
        ("sm_100", replace(SCALED, operands="2d2d"), TileConfig(64, 256, 512, 1, 4), 163_848),
        ("gfx942", FORWARD, TileConfig(128, 128, 64, 2, 4, 0, 16), 32_768),
        ("gfx942", replace(FORWARD, operands="3d3d"), TileConfig(32, 64, 256, 2, 4, 0, 16, 2), 16_384),  # B skips it
        ("gfx942", replace(FORWARD, layout="tt"), TileConfig(128, 16, 256, 2, 8, 0, 16), 40_960),  # A passes in halves
        ("gfx950", FORWARD, TileConfig(128, 256, 64, 3, 8, 0, 16), 148_960),
    ],
)
def test_shared_memory_is_what_triton_3_8_allocated(arch, problem, config, compiled_bytes):
    assert grouped_shared_bytes(arch, config.knobs(), problem.traits()) == pytest.approx(compiled_bytes, abs=64)


@pytest.mark.parametrize(
    ("arch", "refused", "allowed", "config", "cause"),
    [
        ("sm_90", FORWARD, SCALED, TileConfig(128, 128, 128, 4, 8), "shared memory"),
        ("sm_90", replace(FORWARD, groups=2048), replace(FORWARD, groups=1024), LARGE_TILE, "2^31 elements"),
        ("sm_100", replace(WEIGHT_GRADIENT, layout="nn"), WEIGHT_GRADIENT, TileConfig(256, 256, 32, 2, 8), "tensor"),
        ("gfx950", replace(SCALED, k=256), replace(SCALED, k=384), TileConfig(32, 64, 128, 4, 4, 0, 16), "4 stages"),
    ],
)
def test_a_limit_refuses_only_what_failed_to_compile_or_to_fit(arch, refused, allowed, config, cause):
    assert cause in breaches(OPS["grouped_mm"], [config], refused, find_gpu(arch))[config]
    assert breaches(OPS["grouped_mm"], [config], allowed, find_gpu(arch)) == {}


def test_small_groups_want_few_rows_and_empty_ones_cost_nothing():
    estimator, few_rows = Estimator(model, H100), TileConfig(16, 128, 64, 3, 4)
    decode = GroupedProblem("grouped_mm", "bf16", 64, 256, 2048, 2048, routing="even")
    prefill, skewed = replace(decode, m=65536), replace(decode, routing="skewed")
    assert estimator.time_us(few_rows, decode) < estimator.time_us(LARGE_TILE, decode)
    assert estimator.time_us(few_rows, prefill) > estimator.time_us(LARGE_TILE, prefill)
    assert model.counts(skewed).flops == model.counts(decode).flops == 2 * 256 * 2048 * 2048
    assert model.floor_us(skewed, H100) < estimator.time_us(few_rows, skewed) < estimator.time_us(few_rows, decode)


def test_one_of_inductors_configs_is_offered_as_it_was_timed():
    tiny, stock = GroupedProblem("grouped_mm", "bf16", 2, 8, 16, 16), TileConfig(16, 64, 256, 3, 8)
    assert GroupedRules().clamp("gfx942", "grouped_mm", stock.knobs(), tiny.traits()) == stock.knobs()


def test_a_gpu_or_torch_without_the_template_is_named():
    why_unused, mi300x = GroupedAutotuning().why_unused, find_gpu("MI300X")
    assert "needs sm_90" in why_unused(find_gpu("sm_89"))
    assert "only from torch 2.14" in why_unused(mi300x.compiled_by("3.7"))
    assert why_unused(mi300x.compiled_by("3.8")) is why_unused(H100.compiled_by("3.6")) is None


def test_only_a_clear_win_on_fixed_sizes_pins_a_config():
    won, level = (Standing(FORWARD, 10.0, {LARGE_TILE: 9.9}, beating, []) for beating in ([LARGE_TILE], []))
    unseen = GroupedChoices().unseen
    assert [unseen(won, True, H100), unseen(won, False, H100)] == [Answer(LARGE_TILE), None]
    assert unseen(level, True, H100) == unseen(level, False, H100) == Answer()


def test_a_replay_leaves_max_autotune_under_a_quarter_of_its_list(cli, tmp_path):
    """The recording is made up of the model's times."""
    tree, recording = tmp_path / "tree", tmp_path / "times.csv"
    assert cli("init", tree, "--empty").status == 0
    problems = [replace(FORWARD, m=rows) for rows in (1024, 4096, 16384)]
    stock = inductors_own(load_tree(tree, SCHEMAS), H100, FORWARD)
    with recording.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns_for(["grouped_mm"]))
        writer.writeheader()
        for problem in problems:
            times_us = Estimator(model, H100).times_us(ConfigArray.of(TileConfig, stock), problem)
            for config, time_us in zip(stock, times_us.tolist(), strict=True):
                writer.writerow(format_record(Record(problem, config, Timing(time_us))))
    flags = ("--gpu", H100.name, "--replay", recording, "--trials", 4, "--configs", tree, "--out", tmp_path / "run")
    result = cli("tune", "--op", "grouped_mm", *flags, "--write")
    assert result.status == 0, result.err
    assert f"against {len(stock)} without the table" in result.out  # the recording does not say which are Inductor's
    sets = load_tree(tree, SCHEMAS).find("sm_90", "grouped_mm", "tuned").sets
    for problem in problems:
        offered = [config for entry in sets if entry.covers(problem) for config in entry.configs]
        assert 0 < len(offered) <= len(stock) / 4
    assert {entry.evidence for entry in sets} == {"measured"}
