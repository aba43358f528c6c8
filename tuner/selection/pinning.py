"""Which config a generated kernel is pinned to."""

from collections.abc import Sequence
from dataclasses import dataclass

from autotune_configs.configs import Config
from roofline.gpus import Gpu
from tuner.results import ShapeResult, Timing, Timings
from tuner.selection.contest import fastest, plain_contest
from tuner.selection.gains import ASSUMED_NOISE
from tuner.selection.harm import lacks_baseline


@dataclass(frozen=True)
class Contenders:
    """The configs that a kernel may be pinned to."""

    plain: Config | None  # what plain compile picks
    pinned: Config | None  # what the tree pins now
    fastest: Config

    @property
    def in_order(self) -> list[Config]:
        """Each must clearly beat those before it, so that noise alone changes neither the program nor the YAML."""
        return list(dict.fromkeys(filter(None, (self.pinned, self.plain, self.fastest))))


@dataclass(frozen=True)
class Winner:
    config: Config
    time_us: float
    plain_us: float | None


def contenders_for(shape: ShapeResult, gpu: Gpu, pinned: Config | None) -> Contenders | None:
    """None if no config works, or one of Inductor's own was not timed and so might be the fastest."""
    winners = plain_contest(shape, gpu, []).winners
    plain = winners[0] if winners else None
    best = fastest(shape, shape.eligible.union(filter(None, [plain])))
    if best is None or lacks_baseline(shape):
        return None
    return Contenders(plain, pinned if pinned in shape.eligible else None, best)


def winner_among(contenders: Contenders, shape: ShapeResult, fresh: Timings) -> Winner:
    """A lead must show in the final round and, where there are any, in the fresh times too."""
    final: Timings = {config: shape.times[config] for config in contenders.in_order}
    rounds = [final, fresh] if all(fresh.get(config, Timing()).time_us for config in final) else [final]
    winner, *challengers = contenders.in_order
    for challenger in challengers:
        if _beats(challenger, winner, rounds):
            winner = challenger
    latest = rounds[-1]
    return Winner(winner, latest[winner].time_us or 0, latest[contenders.plain].time_us if contenders.plain else None)


def _beats(challenger: Config, holder: Config, rounds: Sequence[Timings]) -> bool:
    for timings in rounds:
        ours, theirs = timings[challenger], timings[holder]
        assert ours.time_us and theirs.time_us
        noise_us = max(ours.noise_us, theirs.noise_us) or ASSUMED_NOISE * theirs.time_us
        if ours.time_us + noise_us >= theirs.time_us:
            return False
    return True
