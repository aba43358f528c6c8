"""The toy family declares no lists. Given one beside the GEMMs', it is imported and patched with no other code."""

from dataclasses import replace

import pytest

from autotune_configs.names import VENDORS
from autotune_configs.write import write_file
from tests.fake_pytorch import apply, configs, file
from tests.toy_family.types import ScanConfig
from tuner.families import FAMILIES, SCHEMAS
from tuner.families.gemm.types import GemmConfig
from tuner.families.source_lists.template_heuristics import TemplateList
from tuner.pytorch_tree import import_lists

SCAN_CLASSES = """

@dataclasses.dataclass
class ScanConfig:
    chunk: int
    lanes: int
    prefetch: int = 1


@dataclasses.dataclass
class ROCmScanConfig(ScanConfig):
    prefetch: int = 0
"""


@pytest.fixture
def with_scan_list(pytorch):
    text = pytorch.paths[0].read_text(encoding="utf-8")
    listed = "self.scan_configs = [ScanConfig(64, 4), ScanConfig(256, 8, prefetch=0)]"
    text = text.replace("self.extra_mm_configs", f"{listed}\n        self.extra_mm_configs")
    pytorch.paths[0].write_text(text + SCAN_CLASSES, encoding="utf-8")
    return pytorch


@pytest.fixture
def declared(toy):
    lists = [TemplateList(vendor, "scan", "scan_configs", "ScanConfig", ScanConfig) for vendor in VENDORS]
    FAMILIES[toy.name] = replace(toy, source_lists=lists)


def test_without_a_list_its_sets_are_left_out_of_the_patch_with_a_warning(cli, toy, with_scan_list, tmp_path):
    tree = tmp_path / "configs"
    words = ("generate", "--configs", tree, "--pytorch", with_scan_list.root)
    write_file(tree, file("sm_90", "mm", GemmConfig(16, 64, 128, 2, 4)), SCHEMAS)
    without = cli(*words)
    write_file(tree, file("sm_90", "scan", ScanConfig(128, 4)), SCHEMAS)
    done = cli(*words)
    assert "+            GemmConfig(16, 64, 128, 2, 4)" in done.out
    assert (done.status, done.out) == (0, without.out)
    assert "left out 1 scan set, since" in done.err
    assert "scan" not in without.err


def test_without_a_list_import_skips_it_and_says_so(cli, toy, with_scan_list, tmp_path):
    done = cli("import", with_scan_list.root, "--configs", tmp_path / "configs")
    written = {path.name for path in (tmp_path / "configs").rglob("*.yaml")}
    assert (done.status, "mm.stock.yaml" in written, "scan.stock.yaml" in written) == (0, True, False)
    assert "skipped grouped_mm, scan, for which" in done.err


def test_a_declared_list_is_imported(declared, with_scan_list):
    imported = import_lists(with_scan_list.root)
    assert configs(imported)["cuda/scan.stock.yaml", "stock"] == [ScanConfig(64, 4), ScanConfig(256, 8, 0)]
    assert imported.skipped_ops == ["grouped_mm"]


def test_a_declared_list_is_patched_for_one_vendor(declared, with_scan_list):
    before = configs(import_lists(with_scan_list.root))
    patch = apply(with_scan_list, file("gfx942", "scan", ScanConfig(128, 4)))
    assert "ROCmScanConfig(128, 4, prefetch=1),  # inductor-tuner: measured" in patch.text
    after = configs(import_lists(with_scan_list.root))
    assert after == before | {
        ("rocm/scan.stock.yaml", "stock"): [ScanConfig(64, 4), ScanConfig(256, 8, 0), ScanConfig(128, 4)]
    }
