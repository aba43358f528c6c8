"""The part of a PR comment that tells of pins. It stays short for thousands of them."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator

from autotune_configs.pins import LIBRARY
from autotune_configs.sets import Pin
from tuner.formats.markdown import code, table, text
from tuner.review.pin_changes import PinChange

_MOST_PLACES = 20
_MOST_PINS = 30


def pin_paragraphs(changes: list[PinChange], noise: float) -> Iterator[str]:
    if not changes:
        return
    yield "### Pins"
    places = defaultdict(list)
    for change in changes:
        places[_machine(change), _op(change)].append(change)
    rows = [[*place, *_totals(of_place)] for place, of_place in places.items()]
    header = ["GPU", "Op", "Added", "Removed", "Changed", "Geomean speed"]
    yield table(header, rows[:_MOST_PLACES], numeric=header[2:])
    if rows[_MOST_PLACES:]:
        yield f"And {len(rows) - _MOST_PLACES:,} more GPUs and ops."
    yield (
        "Times are those that the pins record. Without a pin, a kernel's time is plain compile's. The two times of a "
        "changed pin come from different runs. The mean leaves out removed pins."
    )
    if slower := sum(bool(change.slowdown(noise)) for change in changes):
        yield f"**Slower beyond the noise:** {slower:,}."
    if edited := sum(change.is_untimed_edit for change in changes):
        yield f"**Changed without a new time:** {edited:,}. Nothing shows that these were measured."
    shown = sorted(changes, key=lambda change: _urgency(change, noise))[:_MOST_PINS]
    header = ["Change", "Kernel", "Op", "Winner", "Before", "After", "Speed"]
    yield table(header, map(_row, shown), numeric=header[-3:])
    if len(changes) > len(shown):
        yield f"And {len(changes) - len(shown):,} more that change less time; `--json` has them all."


def _totals(changes: list[PinChange]) -> list[str]:
    count = Counter(change.status for change in changes)
    speedups = [change.speedup for change in changes if change.new and change.speedup]
    mean = f"{statistics.geometric_mean(speedups):.3f}x" if speedups else ""
    return [f"{count['added']:,}", f"{count['removed']:,}", f"{count['changed']:,}", mean]


def _urgency(change: PinChange, noise: float) -> tuple[float, bool, bool, float]:
    """A sort key: what got slower, then what nobody timed, then new winners by the time that they change."""
    before, after = change.times_us
    difference = abs(before - after) if before and after else 0.0
    return -change.slowdown(noise), not change.is_untimed_edit, not change.has_new_winner, -difference


def _row(change: PinChange) -> list[str]:
    winners = dict.fromkeys(_winner(pin) for pin in (change.old, change.new) if pin)
    times = ("" if time_us is None else f"{time_us:,.1f} us" for time_us in change.times_us)
    status = change.status if change.has_new_winner else "timed again"
    speed = f"{change.speedup:.3f}x" if change.speedup else "not timed" if change.is_untimed_edit else ""
    return [
        status,
        code(change.pin.name[:100]),
        f"{change.file.arch} {_op(change)}",
        " → ".join(winners),
        *times,
        speed,
    ]


def _winner(pin: Pin) -> str:
    parts = [str(pin.config)] if pin.config else []
    parts += [f"{name}={value}" for name, value in pin.choices.items()]
    return code(", ".join(parts)) if parts else LIBRARY


def _machine(change: PinChange) -> str:
    return text(f"{change.pin.gpu[:60]} ({change.file.arch}), Triton {change.pin.triton[:20]}")


def _op(change: PinChange) -> str:
    file = change.file
    return f"{file.op}, variant {text(file.variant)}" if file.variant else file.op
