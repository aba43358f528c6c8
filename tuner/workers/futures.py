"""Small ways to make futures."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def finished(value: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(value)
    return future


def mapped(source: Future[Any], function: Callable[[Any], T]) -> Future[T]:
    """A future for `function` of the result. It is called in the thread that delivers the result."""
    future: Future[T] = Future()

    def deliver(done: Future[Any]) -> None:
        try:
            future.set_result(function(done.result()))
        except Exception as error:  # the waiting thread must hear of it, whatever it is
            future.set_exception(error)

    source.add_done_callback(deliver)
    return future


def chained(source: Future[Any], function: Callable[[Any], Future[T]]) -> Future[T]:
    """Like `mapped`, for a function that starts more work and returns its future."""
    future: Future[T] = Future()

    def deliver(done: Future[Any]) -> None:
        if error := done.exception():
            future.set_exception(error)
        else:
            future.set_result(done.result())

    def follow(started: Future[Future[T]]) -> None:
        last: Future[Any] = started if started.exception() else started.result()
        last.add_done_callback(deliver)

    mapped(source, function).add_done_callback(follow)
    return future


def gathered(sources: list[Future[Any]]) -> Future[None]:
    """A future that is done when all are, whether or not they failed."""
    future: Future[None] = Future()
    turns = iter(range(len(sources), -1, -1))

    def count(_: object) -> None:
        if next(turns) == 0:
            future.set_result(None)

    for source in sources:
        source.add_done_callback(count)
    count(None)
    return future
