"""Run a command with the table live in all its processes. It stands before the user's program, so it imports little."""

import argparse
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from autotune_configs.errors import InputError
from tuner.launch import CommandError, live_table, run_hooked
from tuner.launch.pin_summary import read_reports, summary
from tuner.launch.signals import end_like
from tuner.launch.table_checks import check_table, newer_yaml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] -- COMMAND..."
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--table", metavar="FILE", help=f"a generated table (default: ${live_table.TABLE_VARIABLE}, or the shipped one)"
    )
    add("--configs", metavar="DIR", help="use the table of this config tree")
    add = parser.add_argument
    add("--variant", help="also use this variant's sets")
    add("--replace", action="store_true", help="let measured sets replace Inductor's configs on any GPU of their arch")
    add("--unmeasured", action="store_true", help="let any set replace plain compile's default")
    add("--ops", action="append", metavar="OP,...", help="leave every other op to Inductor")
    add("--verbose", action="store_true", help="print what the table does for each kernel, and every missed pin")
    add("words", nargs=argparse.REMAINDER, metavar="COMMAND", help="the command and its arguments, after --")


def run(arguments: argparse.Namespace) -> int:
    command = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    table, variables = _table(arguments), _choices(arguments)
    choices = live_table.install_arguments(variables)
    check_table(table, choices)
    if arguments.configs and (changed := newer_yaml(table)):
        _tell(f"warning: {changed} is newer than the table; `inductor-tuner generate --configs DIR` updates it")
    with _reports_folder() as reports:
        variables |= {live_table.TABLE_VARIABLE: str(table), live_table.REPORTS_VARIABLE: str(reports)}
        try:
            status = run_hooked(command, live_table.hooks(), variables)
        except CommandError as error:
            print(f"error: {error}", file=sys.stderr)
            return error.status
        for line in summary(read_reports(reports), "verbose" in choices):
            _tell(line)
    return end_like(status)


def _table(arguments: argparse.Namespace) -> Path:
    if "" in (arguments.table, arguments.configs):  # as from an unset shell variable
        raise InputError("--table and --configs need a path, and this one is empty")
    if arguments.configs:
        return Path(arguments.configs, "inductor_tables.py").absolute()
    name = arguments.table or os.environ.get(live_table.TABLE_VARIABLE) or live_table.SHIPPED
    return Path(live_table.table_path(name))


def _choices(arguments: argparse.Namespace) -> dict[str, str]:
    """The environment's variables for `install`, with the flags on top."""
    options = live_table.listed(os.environ.get(live_table.OPTIONS_VARIABLE, ""))
    options += [name for name in live_table.OPTIONS if getattr(arguments, name)]
    variant = os.environ.get(live_table.VARIANT_VARIABLE, "") if arguments.variant is None else arguments.variant
    return {
        live_table.VARIANT_VARIABLE: variant,
        live_table.OPS_VARIABLE: ",".join(arguments.ops or [os.environ.get(live_table.OPS_VARIABLE, "")]),
        live_table.OPTIONS_VARIABLE: ",".join(options),
    }


@contextlib.contextmanager
def _reports_folder() -> Iterator[Path]:
    """A private temporary folder. Importing `tempfile` would cost a tenth of this command's start-up."""
    folder = Path(os.environ.get("TMPDIR") or "/tmp", f"inductor-tuner-run-{os.urandom(8).hex()}").absolute()
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # a process that outlives the command may still be writing there


def _tell(line: str) -> None:
    with contextlib.suppress(OSError):  # a closed terminal or pipe must not change the command's status
        print(f"inductor-tuner: {line}", file=sys.stderr, flush=True)
