"""The user's settings that turn templates on or off, as the variables that hand them to a worker."""

import functools
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tuner.captures.store import MANIFEST, open_capture
from tuner.families import FAMILIES


def switch_variables(captures: Iterable[str] = ()) -> dict[str, str]:
    """What a captured program set for itself goes over this process's environment."""
    switches = [switch for family in FAMILIES.values() for switch in family.switches]
    variables = {switch.variable: os.environ[switch.variable] for switch in switches if switch.variable in os.environ}
    for folder in captures:
        settings = _settings_in(Path(folder))
        for switch in switches:
            if isinstance(settings.get(switch.setting), int):
                variables[switch.variable] = str(int(settings[switch.setting]))
    return variables


def _settings_in(folder: Path) -> dict[str, Any]:
    manifest = folder / MANIFEST
    return _read_settings(folder, manifest.stat().st_mtime_ns) if manifest.is_file() else {}


@functools.lru_cache(maxsize=16)
def _read_settings(folder: Path, written_ns: int) -> dict[str, Any]:
    """The settings that any graph changed. Each of a pool's workers asks, and the graphs may be large."""
    settings: dict[str, Any] = {}
    for graph in open_capture(folder).graphs():
        with suppress(ValueError, KeyError):  # a graph that was not stored, or is damaged; its replay says so
            settings |= json.loads(graph.graph)["settings"]
    return settings
