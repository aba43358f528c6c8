"""The program that a worker process runs."""

import ctypes
import os
import pkgutil
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

_PR_SET_PDEATHSIG = 1


def _die_with(parent_pid: int) -> None:
    """End this process when its parent ends.

    The kernel's signal works even inside a hung native call; the thread serves other systems.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.5)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def _serve(connection: Connection) -> None:
    from autotune_configs.errors import TunerError
    from tuner.workers.process import TaskFailed

    while True:
        try:
            function, args = connection.recv()
        except EOFError:
            return
        try:
            connection.send((pkgutil.resolve_name(function)(*args), None, False))
        except TunerError as error:
            connection.send((None, error, False))
        except Exception as error:  # anything else may have left a GPU context unusable, so ask to be replaced
            reason = " ".join(f"{type(error).__name__}: {error}".split())
            failure = TaskFailed(reason if len(reason) <= 400 else f"{reason[:200]} ... {reason[-200:]}")
            failure.__notes__ = [traceback.format_exc()]
            connection.send((None, failure, True))


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])  # the parent's own copy of the packages
    _die_with(int(sys.argv[2]))
    _serve(Connection(int(sys.argv[1])))
