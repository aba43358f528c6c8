"""Which of a shape's rows were timed side by side, and so can be compared with each other.

A resumed run may time a shape's final round again, on a GPU that is by then faster or slower. The log keeps both.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from autotune_configs.configs import Config
from tuner.records import Record
from tuner.results import Timings


def final_round(records: Iterable[Record]) -> list[Record]:
    """Of one shape's rows in one file, those of its latest final round.

    A round does not count against an earlier one if it was cut short, or if nothing in it got a time.
    """
    rows = [record for record in records if record.side_by_side]
    by_number = _by_number(rows)
    latest = _latest_unnumbered(by_number.pop(0, []))
    for later in by_number.values():
        is_cut_short = _stock_in(later) < _stock_in(latest)  # Inductor's list is written last
        if not latest or (_has_a_time(later) and not is_cut_short):
            latest = later
    return latest


def fresh_rounds(records: Iterable[Record]) -> list[Timings]:
    """Of one shape's rows in one file, the rounds that were timed after selection, oldest first."""
    rounds = _by_number(record for record in records if record.phase == "fresh").values()
    return [{record.config: record.timing for record in rows} for rows in rounds]


def latest_with(rounds: Sequence[Timings], wanted: Sequence[Config | None]) -> Timings:
    """The wanted configs' timings in the latest round that settled them all. Empty if none did."""
    for timings in reversed(rounds):
        if all(config in timings and not timings[config].is_passing_failure for config in wanted):
            return {config: timings[config] for config in wanted}
    return {}


def short_samples(final_rows: Sequence[Record]) -> list[Record]:
    """The rows of a final round that hold one short sample: they lack the noise that its other rows have."""
    if not any(record.timing.noise_us for record in final_rows):
        return []
    return [record for record in final_rows if record.config and record.timing.time_us and not record.timing.noise_us]


def _by_number(records: Iterable[Record]) -> dict[int, list[Record]]:
    rounds = defaultdict(list)
    for record in records:
        rounds[record.round].append(record)
    return dict(sorted(rounds.items()))


def _latest_unnumbered(rows: list[Record]) -> list[Record]:
    """The last round in a log that does not number them: adjacent rows that hold all of Inductor's list, each once.

    Rows that are not laid out so are not a run's own, and all count, as repeats.
    """
    blocks: list[list[Record]] = []
    seen: set[Config | None] = set()
    for record in rows:
        if not blocks or record.line != blocks[-1][-1].line + 1 or record.config in seen:
            blocks.append([])
            seen = set()
        blocks[-1].append(record)
        seen.add(record.config)
    stock = _stock_in(rows)
    whole = [block for block in blocks if _stock_in(block) == stock and _has_a_time(block)]
    has_rounds = len(stock) > 1 and len(whole) > 1
    return whole[-1] if has_rounds else rows


def _stock_in(rows: Iterable[Record]) -> set[Config | None]:
    return {record.config for record in rows if record.phase == "stock"}


def _has_a_time(rows: Iterable[Record]) -> bool:
    return any(record.config and record.timing.time_us for record in rows)
