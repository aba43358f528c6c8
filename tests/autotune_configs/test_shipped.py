"""The shipped tree holds what the docs promise."""

import pytest

from autotune_configs.load import SHIPPED_TREE, load_tree
from autotune_configs.write import dump_file
from roofline.gpus import find_gpu
from tools.ship_sets import PREDICTED_ARCHS, PREDICTED_OPS
from tuner.families import OPS, SCHEMAS, clamped
from tuner.families.loops.rules import LOOP_OPS
from tuner.legality import probes
from tuner.workers.process import Task

TREE = load_tree(SHIPPED_TREE, SCHEMAS)
TUNED = [file for file in TREE if file.role == "tuned"]


@pytest.mark.parametrize("arch", [*PREDICTED_ARCHS, "sm_90"])
def test_each_arch_ships_its_ops(arch):
    wanted = set(PREDICTED_OPS) if arch in ("gfx942", "gfx950", "sm_90") else {"mm", *LOOP_OPS}
    assert {file.op for file in TUNED if file.arch == arch and not file.variant and file.sets} == wanted


def test_tuned_files_are_canonical_and_have_few_classes_for_each_gpu():
    for file in TUNED:
        assert file.path.read_text() == dump_file(file, SCHEMAS)
        assert all(sum(other.gpu == entry.gpu for other in file.sets) <= 16 for entry in file.sets)


def test_only_what_was_recorded_is_called_measured():
    measured = {(entry.gpu, entry.triton) for file in TREE for entry in file.sets if entry.evidence == "measured"}
    assert measured == {("A100 SXM 80GB", "3.0"), ("H100 SXM", "3.0"), ("H200 SXM", "3.6")}


@pytest.mark.parametrize("variant", ["wrt2", "wrt3"])
def test_our_own_variants_say_that_they_are_not_amds(variant):
    files = [file for file in TUNED if file.variant == variant]
    assert {(file.arch, file.workload) for file in files} == {("gfx942", variant), ("gfx950", variant)}
    assert all("not AMD's values" in entry.note for file in files for entry in file.sets)


@pytest.mark.contract
@pytest.mark.parametrize("arch", ["gfx942", "sm_90"])
def test_a_sample_of_the_shipped_gemm_configs_compiles_and_fits(worker, arch):
    for file in (file for file in TUNED if file.arch == arch and file.op in ("mm", "scaled_mm") and not file.variant):
        entry = file.sets[0]
        problem = probes(OPS[file.op], entry.when, find_gpu(arch))[0]
        task = Task("tuner.workers.tasks.compiling:binary_of", (problem, clamped(entry.configs[0], problem, arch)))
        assert worker("compiler", arch).run(task).shared_bytes <= find_gpu(arch).shared_bytes_per_block


def test_the_h200_sets_follow_from_the_recordings(cli, tmp_path):
    """These logs are also format 1 as a GPU run wrote it, which every later release must open whole."""
    cli("init", tmp_path / "tree", "--empty")
    for number, path in enumerate(sorted((SHIPPED_TREE.parent / "recordings").glob("h200_*.csv.gz"))):
        words = ("--gpu", "H200", "--op", "all", "--replay", path, "--trials", 999, "--out", tmp_path / str(number))
        assert cli("tune", *words, "--configs", tmp_path / "tree", "--write").status == 0

    def measured(tree):
        """The shipped GEMM sets were cross-compiled for fusion, which takes minutes, so their configs may differ."""
        sets = [(file.op, entry) for file in tree for entry in file.sets if entry.gpu == "H200 SXM"]
        return [(op, s.when, s.within, None if OPS[op].fuses_epilogue else s.configs) for op, s in sets if s.configs]

    replayed = load_tree(tmp_path / "tree", SCHEMAS)
    assert measured(replayed) == measured(TREE)
    # The shipped sets were made before a set could say that the library wins.
    for_library = [file.op for file in replayed for entry in file.sets if entry.is_library]
    assert for_library == ["mm", "scaled_mm"]
