"""A tuned shape keeps Inductor's list if its set would leave it worse off."""

from collections.abc import Sequence

from autotune_configs.configs import Config
from tuner.results import RunResult, ShapeResult
from tuner.selection.contest import fastest, lost_any, max_autotune_contest
from tuner.selection.fusion import stock_fuses
from tuner.selection.gains import gain_of

_MOST_SLOWDOWN = 1.05
_DOUBT = 2  # in units of the noise: a slowdown this near the limit may fall on either side of it in the next run


def lacks_baseline(shape: ShapeResult) -> bool:
    """Whether a fault of the machine cost the time of something that Inductor runs without us."""
    return lost_any(shape, [None, *shape.stock, *shape.baseline.essential])


def surely_harms(run: RunResult, shape: ShapeResult, offered: Sequence[Config]) -> bool:
    return harm_of(run, shape, offered, allowance=_DOUBT) is not None


def may_harm(run: RunResult, shape: ShapeResult, offered: Sequence[Config]) -> bool:
    return harm_of(run, shape, offered, allowance=-_DOUBT) is not None


def harm_of(run: RunResult, shape: ShapeResult, offered: Sequence[Config], allowance: float = 0) -> str | None:
    """How a set would harm a shape, or None. Only a measured set takes configs away, so only it can slow one down.

    `allowance` moves the limit on its slowdown, in units of the noise.
    """
    winner = fastest(shape, shape.eligible.intersection(offered))
    if winner is None:
        return "none of the set's configs is known to work"
    if run.evidence != "measured":
        return None
    if winner in shape.unfusable and shape.times[winner].fused_spills is not None and stock_fuses(shape):
        return "the set's fastest config would cost an epilogue fusion"
    gain = gain_of(max_autotune_contest(shape, run.gpu, offered, replaces=True), measured=True)
    if gain and gain.time_us > _MOST_SLOWDOWN * gain.stock_us + allowance * gain.noise_us:
        return f"the set would be over {_MOST_SLOWDOWN - 1:.0%} slower"
    return None
