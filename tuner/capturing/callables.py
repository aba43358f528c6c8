"""`--workload model.py:build`: a module and its example inputs, compiled and called once in a captured process."""

import sys
import tempfile
from pathlib import Path

from autotune_configs.errors import InputError
from roofline.gpus import Gpu
from tuner.captures.store import Capture
from tuner.capturing.command import capture_command

_RUNNER = Path(__file__).parents[1] / "inductor" / "recorder" / "run_callable.py"


def capture_callable(spec: str, gpu: Gpu, out: Path) -> Capture:
    """Capture the forward pass of `file.py:function`. It is built on the CPU, whether or not the GPU is present."""
    file = spec.rpartition(":")[0]
    if not Path(file).is_file():
        raise InputError("no such file", file)
    with tempfile.TemporaryDirectory(prefix="inductor-tuner-") as folder:
        error_file = Path(folder) / "error.txt"
        command = [sys.executable, str(_RUNNER), spec, str(error_file)]
        try:
            return capture_command(command, gpu, out, on_gpu=False, program=Path(spec).name)
        finally:
            if error_file.exists():  # it tells more than that nothing was captured
                raise InputError(error_file.read_text(encoding="utf-8")) from None
