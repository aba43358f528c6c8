"""Sends the packages' log lines to standard error."""

import logging
import sys


class _StderrHandler(logging.Handler):
    """Prints log lines. It looks `sys.stderr` up each time, since a progress bar replaces it while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def log_to_stderr() -> None:
    handler = _StderrHandler()
    for package in ("tuner", "roofline", "autotune_configs"):
        logger = logging.getLogger(package)
        logger.handlers = [handler]
        logger.setLevel(logging.INFO)
