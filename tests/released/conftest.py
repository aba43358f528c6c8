import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.released.fixtures import RELEASED, TREE, unpack, unzipped


@pytest.fixture
def tree(tmp_path):
    """A copy of the released tree, which a test may change."""
    return unpack(TREE, tmp_path / "tree")


@pytest.fixture
def calibration(tmp_path):
    path = tmp_path / "sm_90.json"
    path.write_text(unzipped(RELEASED / "calibrations/sm_90.gemm.json.gz"))
    return path


@pytest.fixture
def one_shape(tmp_path):
    """A workload of one mm shape that the stored recording has."""
    path = tmp_path / "one_shape.csv"
    path.write_text("op,dtype,m,n,k,layout,count\nmm,bf16,16,4096,4096,nt,7\n")
    return path


@pytest.fixture
def slower_tree(tmp_path):
    """The released tree with one poor mm config, which takes the place of Inductor's list on sm_90."""
    folder = unpack(TREE, tmp_path / "slower")
    (folder / "sm_90/mm.yaml").write_text(
        "format: 1\nsets:\n  - name: poor\n    evidence: measured\n    source: made up for a test\n"
        "    configs: [{block_m: 32, block_n: 32, block_k: 16, num_stages: 1, num_warps: 2}]\n"
    )
    return folder


@pytest.fixture
def without_ray(monkeypatch):
    """So that no test of `--ray` can open a connection."""
    monkeypatch.setitem(sys.modules, "ray", None)


@pytest.fixture
def pytorch(tmp_path):
    """A copy of the installed torch's files that hold Inductor's config lists."""
    spec = find_spec("torch")
    if not spec:
        pytest.skip("torch is not installed")
    installed, copy = Path(spec.origin).parent, tmp_path / "pytorch/torch"
    for name in ("heuristics", "template_heuristics", "runtime"):
        if (installed / "_inductor" / name).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(installed / "_inductor" / name, copy / "_inductor" / name, ignore=ignore)
    shutil.copy(installed / "version.py", copy)
    return copy.parent
