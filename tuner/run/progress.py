"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LINE_EVERY_S = 15.0


@contextlib.contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[float], object]]:
    """Show a step's progress, and yield the function that advances it."""
    if sys.stderr.isatty():
        columns = (TextColumn(title), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left"))
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total)
            yield lambda amount: bar.advance(task, amount)
        return
    started = last_line = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if 0.02 * total < done < total and (now := time.monotonic()) > last_line + _LINE_EVERY_S:
            last_line = now
            left_s = (now - started) * (total - done) / done
            print(f"{title}: {done / total:.0%}, about {left_s:.0f} s left", file=sys.stderr)

    yield advance
