"""The pins that differ between two config trees, as their tables would hold them."""

from dataclasses import dataclass

from autotune_configs.sets import ConfigFile, ConfigTree, Pin
from tuner.review.changes import Status
from tuner.table.data import live_pins


@dataclass(frozen=True)
class PinChange:
    file: ConfigFile  # the new one, where the pin is still there
    pin: Pin  # likewise
    old: Pin | None
    new: Pin | None

    @property
    def status(self) -> Status:
        if self.old and self.new:
            return "changed"
        return "added" if self.new else "removed"

    @property
    def has_new_winner(self) -> bool:
        """False for a pin that was only timed again, or renamed."""
        return not (self.old and self.new) or (self.old.config, self.old.choices) != (self.new.config, self.new.choices)

    @property
    def is_untimed_edit(self) -> bool:
        """Whether its winner changed and its times did not, as when a person edits the line."""
        if not (self.old and self.new and self.has_new_winner):
            return False
        return (self.old.time_us, self.old.plain_us) == (self.new.time_us, self.new.plain_us)

    @property
    def times_us(self) -> tuple[float | None, float | None]:
        """The kernel's time before and after. Without a pin it is plain compile's, if that was recorded."""
        before = self.old.time_us if self.old else self.pin.plain_us
        after = self.new.time_us if self.new else self.pin.plain_us
        return before, None if self.is_untimed_edit else after

    @property
    def speedup(self) -> float | None:
        before, after = self.times_us
        return before / after if before and after else None

    def slowdown(self, noise: float) -> float:
        """By what share a new winner's time grew, if beyond the noise. What follows a removed pin is not known."""
        growth = 1 / self.speedup - 1 if self.speedup and self.new and self.has_new_winner else 0.0
        return growth if growth > noise else 0.0


def pin_changes(old: ConfigTree, new: ConfigTree) -> list[PinChange]:
    """By arch, variant and op. A pin that only moved to another file or source is no change."""
    before, after = live_pins(old), live_pins(new)
    changes = []
    for identity, (file, pin) in (before | after).items():
        was, now = (side[identity][1] if identity in side else None for side in (before, after))
        change = PinChange(file, pin, was, now)
        if change.has_new_winner or (was and (was.time_us, was.plain_us) != (pin.time_us, pin.plain_us)):
            changes.append(change)
    return sorted(changes, key=_order)


def _order(change: PinChange) -> tuple[str, ...]:
    file, pin = change.file, change.pin
    return file.arch, file.variant or "", file.op, pin.gpu, pin.triton, pin.name, pin.key
