"""Find the problems in a program, by showing each family what Inductor made of it."""

import pkgutil

from msgspec.structs import asdict

from tuner.families import FAMILIES
from tuner.inductor.observing import Found, observe
from tuner.workers.answers import Captured


def capture(program: str) -> Captured:
    run = observe(program)
    found: list[Found] = []
    for family in FAMILIES.values():
        if family.capture:
            found += pkgutil.resolve_name(family.capture)(run)
    untunable = run.launches.keys() - {one.kernel for one in found}
    return Captured([(asdict(one.problem), one.calls) for one in found], len(untunable))
