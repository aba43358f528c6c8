"""Passes signals on to a child, so that it gets each one exactly once."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterable

FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
WITNESS_SECONDS = 0.1  # the longest that a signalled witness is given to end


def wait_forwarding_signals(spawn: Callable[[Iterable[int]], int]) -> int:
    """Start a child and return its exit status. `spawn` gets the signals to block in it, and returns its pid."""
    with contextlib.ExitStack() as stack:
        # Signals wait until there is a child to take them.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED)
        try:
            witness = stack.enter_context(contextlib.closing(_GroupWitness()))
            child = spawn(blocked)
            _forward_to(child, witness, stack)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def end_like(status: int) -> int:
    """Die of the signal that killed the child, so that our parent sees the same. Any other status is returned."""
    if status >= 0:
        return status
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # our core file would replace the child's
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    signal.raise_signal(-status)
    return 128 - status  # a container's first process survives its own signal


def _forward_to(child: int, witness: "_GroupWitness", stack: contextlib.ExitStack) -> None:
    def forward(number: int, _frame: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            child_has_it = witness.was_signalled() and os.getpgid(child) == os.getpgrp()
            if not child_has_it:
                os.kill(child, number)

    for number in FORWARDED:
        with contextlib.suppress(ValueError):  # only the main thread may handle signals
            stack.callback(signal.signal, number, signal.signal(number, forward))


class _GroupWitness:
    """An idle shell in our process group, which ends when the whole group is signalled.

    Ctrl-C, `timeout` and job schedulers signal the group, and so reach the child without our help. `kill PID` reaches
    only us. Nothing in the signal itself tells the two apart.
    """

    def __init__(self) -> None:
        self._read_end, self._write_end = os.pipe()
        self._pid = self._start()

    def _start(self) -> int:
        return os.posix_spawn(
            "/bin/sh",
            ["sh", "-c", "trap exit QUIT; read line"],  # the pipe closes, and it ends, even if we are killed
            {},
            file_actions=[(os.POSIX_SPAWN_DUP2, self._read_end, 0)],
            setsigmask=(),
            setsigdef=FORWARDED,
        )

    def was_signalled(self) -> bool:
        deadline = time.monotonic() + WITNESS_SECONDS
        while time.monotonic() < deadline:
            if os.waitpid(self._pid, os.WNOHANG)[0]:
                self._pid = self._start()
                return True
            time.sleep(0.002)
        return False

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._read_end)
        os.close(self._write_end)
