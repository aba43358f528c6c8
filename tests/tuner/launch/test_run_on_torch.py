import json
import sys
from pathlib import Path

import pytest

from tests.torch_versions import needs_torch
from tuner.cli import main


@pytest.mark.contract
@needs_torch("2.13", "an older standalone_compile fails on Triton kernels for the CPU, even without the table")
def test_the_table_reaches_every_compiler_and_waits_for_the_first(capfd, monkeypatch):
    monkeypatch.setenv("TRITON_INTERPRET", "1")  # under which the table serves CPU tensors
    status = main(["run", "--", sys.executable, str(Path(__file__).with_name("compiles_three_ways.py"))])
    out, err = capfd.readouterr()
    assert status == 0, err
    offered = {"before compiling": False, "torch.compile": True, "standalone_compile": True, "AOTInductor": True}
    assert json.loads(out) == offered
    assert "the table was live in 1 process" in err
