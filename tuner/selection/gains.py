"""What a user gains on one shape, free of the luck of whichever config happened to be timed fastest."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

from tuner.results import ShapeResult, Timing
from tuner.selection.contest import Choice, Contest, timing_of

ASSUMED_NOISE = 0.01  # of a measured time that comes without its own

_QUARTILES_APART = 2 * NormalDist().inv_cdf(0.75)  # a noise is the spread between quartiles: 1.35 deviations
_TIED_WITHIN = 4  # standard deviations: about the range of twenty timings of one kernel
_LEAST_LEAD = 1.5  # in units of the noise, for times that chose the winners


@dataclass(frozen=True)
class Gain:
    """One shape's time without the table and with it, and the choice that wins each way."""

    stock: Choice
    ours: Choice
    stock_us: float
    time_us: float
    noise_us: float = 0.0
    is_fresh: bool = False  # the times had no say in choosing the winners

    @property
    def speedup(self) -> float:
        return self.stock_us / self.time_us


def gain_of(contest: Contest, measured: bool) -> Gain | None:
    """Score the two winners on fresh times where there are any.

    Otherwise take each one's luck out of its time, and count no difference that the noise could explain.
    """
    if contest.winners is None:
        return None
    shape, (stock, ours) = contest.shape, contest.winners
    before, after = (shape.fresh.get(choice, Timing()) for choice in (stock, ours))
    if before.time_us and after.time_us:
        return Gain(stock, ours, before.time_us, after.time_us, max(before.noise_us, after.noise_us), is_fresh=True)
    if not measured or stock == ours:
        return Gain(stock, ours, _time_us(shape, stock), _time_us(shape, ours))
    stock_us = _without_luck(shape, stock, rivals=contest.stock)
    time_us = _without_luck(shape, ours, rivals=[*shape.times, *contest.ours])  # selection could have taken any of them
    noise_us = max(_noise_us(shape, stock), _noise_us(shape, ours))
    if abs(stock_us - time_us) <= _LEAST_LEAD * noise_us:
        stock_us = time_us = _time_us(shape, stock)
    return Gain(stock, ours, stock_us, time_us, noise_us)


def _without_luck(shape: ShapeResult, winner: Choice, rivals: Iterable[Choice]) -> float:
    """The time that a winner can be expected to take when it is timed again.

    Configs whose times cannot be told apart may all be equally fast. The first of twenty such is then about two
    standard deviations too fast, the second less, and so on. That amount, by Blom's formula, is added back.
    """
    time_us, deviation_us = _time_us(shape, winner), _noise_us(shape, winner) / _QUARTILES_APART
    if winner is None:
        return time_us
    all_us = filter(None, (timing_of(shape, config).time_us for config in set(rivals) if config))
    tied_us = [other_us for other_us in all_us if abs(other_us - time_us) <= _TIED_WITHIN * deviation_us]
    rank = sum(other_us < time_us for other_us in tied_us) + (tied_us.count(time_us) + 1) / 2
    return time_us - deviation_us * NormalDist().inv_cdf((rank - 0.375) / (len(tied_us) + 0.25))


def _time_us(shape: ShapeResult, winner: Choice) -> float:
    time_us = timing_of(shape, winner).time_us
    assert time_us
    return time_us


def _noise_us(shape: ShapeResult, winner: Choice) -> float:
    return timing_of(shape, winner).noise_us or ASSUMED_NOISE * _time_us(shape, winner)
