"""Which measured sets speak for a machine. A set's origin is the GPU and Triton that it was measured on.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from autotune_configs.targets import version_of

Entry = dict[str, Any]  # a config set, with the keys of its YAML


class Machine(NamedTuple):
    """Where Inductor runs, and what its user chose. For a `gpu` or `triton` of None, the latest set's is assumed."""

    arch: str
    gpu: str | None = None
    triton: str | None = None  # as major.minor
    replace: bool = False  # sets measured anywhere on the arch count as if they were measured here
    unmeasured: bool = False  # predicted, imported and variant sets may replace plain compile's default
    has_library: bool = True  # the user's backends for the op include the vendor's library


def trusted_groups(machine: Machine, measured: list[Entry]) -> Iterator[list[Entry]]:
    """The sets that may replace Inductor's configs, one origin at a time, the best suited first."""
    machine = _completed(machine, measured)
    yield [entry for entry in measured if _is_from(entry, machine.gpu, machine.triton)]
    trusted = [entry for entry in measured if machine.replace or transfers_to(machine, entry)]
    latest_first = trusted[::-1]
    for origin in dict.fromkeys(map(_origin, sorted(latest_first, key=lambda entry: _remoteness(machine, entry)))):
        yield [entry for entry in trusted if _origin(entry) == origin]


def transfers_to(machine: Machine, entry: Entry) -> bool:
    """Whether a set's passed transfer tests vouch for it on a machine.

    They do on its own GPU and those tested. A set that outlived one upgrade of Triton is trusted to outlive the
    others of that major version.
    """
    tests = entry.get("transfers", [])
    if not tests or machine.gpu not in (entry.get("gpu", machine.gpu), *(test["gpu"] for test in tests)):
        return False
    if machine.triton in (entry.get("triton", machine.triton), *(test["triton"] for test in tests)):
        return True
    own, running = version_of(entry["triton"]), version_of(machine.triton)
    if own is None or running is None or running < own:
        return False
    tested = filter(None, (version_of(test["triton"]) for test in tests))
    return any(version > own and version[0] == running[0] for version in tested)


def _completed(machine: Machine, measured: list[Entry]) -> Machine:
    """The machine with any GPU or Triton that it leaves open taken from the latest set that fits the rest."""
    gpu = machine.gpu or _latest(measured, "gpu")
    of_gpu = [entry for entry in measured if entry.get("gpu", gpu) == gpu]
    triton = machine.triton or _latest(of_gpu, "triton") or _latest(measured, "triton")
    return machine._replace(gpu=gpu, triton=triton)


def _latest(entries: list[Entry], key: str) -> str | None:
    return next((entry[key] for entry in reversed(entries) if key in entry), None)


def _is_from(entry: Entry, gpu: str | None, triton: str | None) -> bool:
    """A set that names no GPU, or no Triton, matches any."""
    return entry.get("gpu", gpu) == gpu and entry.get("triton", triton) == triton


def _origin(entry: Entry) -> tuple[str | None, str | None]:
    return entry.get("gpu"), entry.get("triton")


def _remoteness(machine: Machine, entry: Entry) -> tuple[bool, bool, float]:
    """A sort key: this GPU's own sets come first, then other GPUs' that were tested here; each by nearest Triton."""
    is_foreign = entry.get("gpu", machine.gpu) != machine.gpu
    is_untested = is_foreign and not transfers_to(machine, entry)
    own, running = version_of(entry.get("triton", machine.triton)), version_of(machine.triton)
    if own is None or running is None:
        return is_foreign, is_untested, math.inf
    return is_foreign, is_untested, abs((own[0] - running[0]) * 100 + own[1] - running[1])
