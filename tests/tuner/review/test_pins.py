"""Pins in `diff`, `check`, `list` and `generate --pytorch`."""

import json
from dataclasses import replace

import pytest

from autotune_configs.pins import Pin
from autotune_configs.sets import ConfigFile
from autotune_configs.write import write_file
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig
from tuner.families.loops.types import LoopConfig

TILE = GemmConfig(64, 64, 32, 3, 4)
ROWS = Pin("triton_red_fused_sum", "0123456789abcdef", "H200", "3.8", "test", 5.0, 6.0, LoopConfig(2, num_warps=4))


def gemm(m, config=TILE, time_us=10.0, plain_us=20.0, **keys):
    key = f"mm {m}x4096x4096 fp16 nt"
    return replace(Pin(key, key, "H200 SXM", "3.8", "test", time_us, plain_us, config), **keys)


@pytest.fixture
def tree(tmp_path):
    def make(name, *pins, op="mm", role="pins"):
        write_file(tmp_path / name, ConfigFile("sm_90", op, (), role=role, pins=pins), SCHEMAS)
        return tmp_path / name

    return make


def test_a_diff_shows_each_pins_winner_and_times(cli, tree):
    old = tree("old", gemm(1), gemm(2), gemm(3), gemm(4), gemm(5))
    new = tree("new", gemm(1, source="again"), gemm(2, None, 12.5), gemm(3, None), gemm(5, time_us=11), gemm(6))
    out = cli("diff", old, new).out
    assert "Pins: 1 added, 1 removed, 3 changed." in out
    rows = [line for line in out.splitlines() if "x4096x4096" in line]
    assert [row.split(" | sm_90 mm | ")[1].replace(f"`{TILE}`", "tile") for row in rows] == [
        "tile → library | 10.0 us | 12.5 us | 0.800x |",
        "tile → library | 10.0 us |  | not timed |",
        "tile | 10.0 us | 20.0 us | 0.500x |",
        "tile | 20.0 us | 10.0 us | 2.000x |",
        "tile | 10.0 us | 11.0 us | 0.909x |",
    ]
    changes = json.loads(cli("diff", old, new, "--json").out)["pins"]
    assert [change["status"] for change in changes] == ["changed", "changed", "removed", "changed", "added"]
    assert (changes[0]["old"]["config"], changes[0]["new"]["config"]) == (TILE.knobs(), "library")
    assert [cli("diff", old, new, "--fail-on-regression", limit).status for limit in (20, 30)] == [1, 0]


def test_a_comment_stays_short_for_many_pins_and_keeps_their_names_as_text(cli, tree):
    pins = [gemm(m, name="@all | `x` <b>") for m in range(1, 1001)]
    out = cli("diff", tree("old", gemm(1)), tree("new", *pins)).out
    assert "And 969 more" in out
    assert len(out) < 8000
    assert "``@all \\| `x` <b>``" in out.replace("`` ", "``").replace(" ``", "``")


@pytest.mark.parametrize(
    ("op", "pin", "finding"),
    [
        ("mm", gemm(512, GemmConfig(256, 256, 256, 4, 8)), "error: the pin of 'mm 512x4096x4096 fp16 nt' is never"),
        ("mm", gemm(512, key="mm 512x512 fp16"), "one is written like 'mm 16x4096x1024 fp16 nt'"),
        ("addmm", gemm(512), "no addmm has the key"),
        ("mm", gemm(512, gpu="MI300X"), "which is gfx942, cannot be used from sm_90"),
        ("mm", gemm(512, triton="3.6"), "warning: 1 pin measured with Triton 3.6 will not be used under 3.8"),
        ("reduction", replace(ROWS, config=None), "reduction has no library"),
        ("reduction", replace(ROWS, config=LoopConfig(8192, num_warps=4)), "xblock is 8192, and Inductor allows 4096"),
        ("reduction", replace(ROWS, key="abc"), "16 hexadecimal digits"),
    ],
)
def test_check_finds_a_pin_that_is_never_used(cli, tree, op, pin, finding):
    result = cli("check", tree("tree", pin, op=op), "--triton", "3.8", "--strict")
    assert (result.status, finding in result.out, f"{op}.pins.yaml:9:" in result.out) == (1, True, True)


def test_a_repeated_pin_is_an_error_unless_a_person_overrides_the_tuners(cli, tree):
    tree("tree", ROWS, replace(ROWS, key="splits x=1", config=None, choices={"splits": 4}), op="reduction")
    tree("tree", gemm(1, None), role="")
    result = cli("check", tree("tree", gemm(1)), "--triton", "3.8", "--strict")
    assert (result.status, "is also pinned at sm_90/mm.yaml:8" in result.out) == (0, True)
    assert cli("check", tree("twice", gemm(1), gemm(1, None, gpu="h200")), "--triton", "3.8").status == 1


def test_list_counts_pins(cli, tree):
    rows = json.loads(cli("list", "--configs", tree("tree", gemm(1), gemm(2), gemm(2, triton="3.6")), "--json").out)
    assert [(row["triton"], row["pins"], row["sets"]) for row in rows] == [("3.6", 1, 0), ("3.8", 2, 0)]


def test_a_patch_for_pytorch_says_that_it_leaves_pins_out(cli, tree, fork):
    result = cli("generate", "--configs", tree("tree", gemm(1), gemm(2)), "--pytorch", fork.root)
    assert (result.status, result.out, "left out 2 pins" in result.err) == (0, "", True)
