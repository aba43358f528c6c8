"""Inductor's autotuning with and without a set, played out on a run's times."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autotune_configs.configs import Config
from roofline.gpus import Gpu
from tuner.families import family_of
from tuner.families.switches import Switch
from tuner.results import ShapeResult, Timing

Choice = Config | None  # None is the vendor library


@dataclass(frozen=True)
class Contest:
    """What Inductor chooses among for one shape: without the table, and with it."""

    shape: ShapeResult
    stock: list[Choice]
    ours: list[Choice]

    @property
    def winners(self) -> tuple[Choice, Choice] | None:
        """Each side's fastest choice. None unless both sides have a time, and no choice of stock's was lost."""
        stock, ours = by_speed(self.shape, self.stock), by_speed(self.shape, self.ours)
        if not stock or not ours or lost_any(self.shape, self.stock):
            return None
        return stock[0], ours[0]


def timing_of(shape: ShapeResult, choice: Choice) -> Timing:
    if choice is None:
        return shape.library or Timing()
    return shape.times.get(choice) or shape.switched_off.get(choice) or Timing()


def by_speed(shape: ShapeResult, choices: Iterable[Choice]) -> list[Choice]:
    """The choices that have a time, the fastest first."""
    timed = {choice: time_us for choice in choices if (time_us := timing_of(shape, choice).time_us)}
    return sorted(timed, key=timed.__getitem__)


def fastest(shape: ShapeResult, configs: Iterable[Config]) -> Config | None:
    return next(iter(by_speed(shape, configs)), None)


def lost_any(shape: ShapeResult, choices: Iterable[Choice]) -> bool:
    """Whether one of the choices has no time through a fault of the machine. It might have been the fastest."""
    return any(timing_of(shape, choice).is_passing_failure for choice in choices)


def max_autotune_contest(shape: ShapeResult, gpu: Gpu, offered: Sequence[Config], replaces: bool) -> Contest:
    """The library is a choice on both sides.

    Coordinate descent counts for stock alone. It would follow our winner too, but can only improve on it. Where it
    was not run, plain compile's configs stand in for it, so that a gap in Inductor's list is not taken for a gain.
    """
    baseline = shape.baseline
    descended = [baseline.descended] if baseline.descended else baseline.plain
    stock = [None, *_not_skipped(shape, gpu, [*shape.stock, *baseline.rivals]), *descended]
    return Contest(shape, stock, [None, *offered] if offered and replaces else [*stock, *offered])


def library_contest(shape: ShapeResult, gpu: Gpu) -> Contest:
    """Max-autotune against a set that leaves only the library."""
    return Contest(shape, max_autotune_contest(shape, gpu, [], replaces=False).stock, [None])


def plain_contest(shape: ShapeResult, gpu: Gpu, offered: Sequence[Config]) -> Contest:
    stock: list[Choice] = [*_not_skipped(shape, gpu, shape.baseline.plain)]
    return Contest(shape, stock, [*offered] or stock)


def triton_contest(shape: ShapeResult, offered: Sequence[Config]) -> Contest:
    """The set alone against max-autotune's list alone."""
    return Contest(shape, [*shape.stock], [*(offered or shape.stock)])


def knobs_contest(shape: ShapeResult, gpu: Gpu) -> Contest | None:
    """Stock against itself with the knobs that Inductor keeps from the compiler. None where none such was timed."""
    forwarded = shape.baseline.forwarded or _stock_with_knobs(shape, gpu)
    return max_autotune_contest(shape, gpu, forwarded, replaces=False) if by_speed(shape, forwarded) else None


def switch_contest(with_table: Contest, switch: Switch) -> Contest | None:
    """The table's choices against those and Inductor's list for the templates of a switch. None if none was timed."""
    shape = with_table.shape
    added = by_speed(shape, [config for config in shape.switched_off if config.template() in switch.templates])
    return Contest(shape, with_table.ours, [*with_table.ours, *added]) if added else None


def _stock_with_knobs(shape: ShapeResult, gpu: Gpu) -> list[Config]:
    """For a recording that does not name them: the configs that differ from one of Inductor's in those knobs alone."""
    stock = set(shape.stock)
    return [config for config in shape.times if config not in stock and config.as_stock_compiles(gpu.arch) in stock]


def _not_skipped(shape: ShapeResult, gpu: Gpu, configs: Sequence[Config]) -> list[Config]:
    """Inductor passes over a config that spills too much, unless they all do."""
    most_spills = family_of(shape.problem.op).autotuning.most_spills(gpu)
    if most_spills is None:
        return list(configs)
    binaries = {config: timing_of(shape, config).binary for config in configs}
    return [config for config, binary in binaries.items() if not binary or binary.spills <= most_spills] or list(
        configs
    )
