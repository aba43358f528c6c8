"""The hooks that start the recorder in each process of the user's command.

This file is loaded by its path, in whatever Python the command uses, which may lack this project.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

ORDERS_VARIABLE = "INDUCTOR_TUNER_CAPTURING"
FAILURE_FILE = "cannot-record.txt"


def after_torch() -> None:
    _start("prepare_torch")


def after_inductor() -> None:
    _start("start_recording")


def _start(step: str) -> None:
    if "compile_worker" in "".join(sys.argv[:1]):  # Inductor's own, which compile kernels and never a graph
        return
    orders = os.environ[ORDERS_VARIABLE]
    try:
        from tuner.inductor.recorder import starting

        getattr(starting, step)(orders)
    except Exception as error:
        failure = Path(json.loads(orders)["spool"]) / FAILURE_FILE
        if failure.parent.is_dir() and not failure.exists():
            message = _explained(error)
            failure.write_text(message, encoding="utf-8")
            print(f"inductor-tuner: warning: {message}", file=sys.stderr)


def _explained(error: Exception) -> str:
    cause = f"{type(error).__name__}: {error}"
    if not isinstance(error, ImportError) or (error.name or "").startswith("torch"):
        return f"the recorder cannot start in {sys.executable} ({cause})"
    if (error.name or "").startswith("triton"):
        return f"{sys.executable} has no Triton, which generates the kernels ({cause})"
    found = getattr(sys.modules.get("tuner"), "__file__", None)
    if found and not Path(found).with_name("capturing").is_dir():
        return f"{found} hides inductor-tuner's own package, which is also named tuner; rename it"
    return f"{sys.executable} cannot import inductor-tuner ({cause}); install it in that Python's environment"
