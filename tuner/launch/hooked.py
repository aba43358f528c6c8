"""Starts a command whose Python processes call our hooks, and waits for it."""

import os
import signal
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from autotune_configs.errors import InputError
from tuner.launch.signals import wait_forwarding_signals

STARTUP_FOLDER = Path(__file__).absolute().with_name("startup")
HOOKS_VARIABLE = "INDUCTOR_TUNER_HOOKS"  # read by startup/sitecustomize.py


class CommandError(InputError):
    """The command could not be started. `status` is what a shell would exit with."""

    status = 126


class CommandNotFound(CommandError):
    status = 127


def run_hooked(command: Sequence[str], hooks: Mapping[str, str], env: Mapping[str, str | None] | None = None) -> int:
    """Run a command on our own standard streams, and return its exit status, which is negative for a signal.

    `hooks` maps a module's name to "/path/file.py:function". Each Python process of the command calls the function
    once, with no arguments, as soon as it has imported that module. The import that asked for the module may be
    unfinished then. A file is loaded once in each process, however many hooks it has.

    `env` is added to our environment, and None removes a variable.
    """
    if not command:
        raise InputError("no command to run; put it after --, as in: -- python train.py")
    wanted = {**os.environ, **(env or {})}
    environment = {name: value for name, value in wanted.items() if value is not None}
    _add_hooks(environment, hooks)
    return wait_forwarding_signals(lambda blocked: _spawn(command, environment, blocked))


def _add_hooks(environment: dict[str, str], hooks: Mapping[str, str]) -> None:
    """Add to the hooks that are there already, since one launcher may run inside another."""
    inherited = environment.get(HOOKS_VARIABLE, "").splitlines()
    added = [f"{module}={target}" for module, target in hooks.items()]
    environment[HOOKS_VARIABLE] = "\n".join(dict.fromkeys(inherited + added))

    folders = [str(STARTUP_FOLDER)]
    if environment.get("PYTHONPATH"):
        folders += [folder for folder in environment["PYTHONPATH"].split(os.pathsep) if folder != folders[0]]
    environment["PYTHONPATH"] = os.pathsep.join(folders)


def _spawn(command: Sequence[str], environment: dict[str, str], blocked: Iterable[int]) -> int:
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        return os.posix_spawnp(command[0], list(command), environment, setsigmask=blocked, setsigdef=ignored_by_python)
    except (FileNotFoundError, ValueError):  # the second is for an empty name
        if command[0].endswith(".py") and Path(command[0]).is_file():
            raise CommandNotFound(f"command not found; try: -- python {command[0]}", command[0]) from None
        raise CommandNotFound("command not found", command[0] or "''") from None
    except OSError as error:
        raise CommandError(f"cannot be run: {error.strerror}", command[0]) from None
