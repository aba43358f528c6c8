"""Makes the table that INDUCTOR_TUNER_TABLE names live. `import torch` calls `autoload`, as a `torch.backends` plugin.

torch refuses to load if a plugin does not. So this module stands alone, where no `tuner.py` of the user's can hide it.
"""

import os
import sys


def autoload() -> None:
    if not os.environ.get("INDUCTOR_TUNER_TABLE"):
        return
    try:
        _add_hooks()
    except Exception as error:
        print(f"inductor-tuner: warning: INDUCTOR_TUNER_TABLE is ignored: {error}", file=sys.stderr)


def _add_hooks() -> None:
    from importlib.util import module_from_spec, spec_from_file_location
    from pathlib import Path

    launch = Path(__file__).absolute().parent / "tuner" / "launch"
    spec = spec_from_file_location("_inductor_tuner_startup", launch / "startup" / "sitecustomize.py")
    assert spec and spec.loader
    startup = module_from_spec(spec)
    spec.loader.exec_module(startup)

    live_table = startup.load_file(str(launch / "live_table.py"))
    # The program may change its directory before it compiles, or starts a child.
    os.environ[live_table.TABLE_VARIABLE] = live_table.table_path(os.environ[live_table.TABLE_VARIABLE])
    for module, target in live_table.hooks().items():
        startup.watch(module, target)
