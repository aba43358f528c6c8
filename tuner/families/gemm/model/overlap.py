"""How times combine when things happen at once."""

from collections.abc import Iterable

from roofline.config_array import Floats


def overlapped(times: Iterable[Floats | float], freedom: float) -> Floats:
    """A soft maximum: units work at once, but two that are both nearly full get in each other's way."""
    return sum(time**freedom for time in times) ** (1 / freedom)


def unhidden(wait: Floats, other_work: Floats) -> Floats:
    """What is left of one block's wait while the CU's other blocks have work to fill it."""
    return wait * wait / (wait + other_work)
