"""Runs the user's command unchanged, with our hooks in each of its Python processes.

The command may use any interpreter, so everything here needs only the standard library.
"""

from tuner.launch.hooked import CommandError, run_hooked

__all__ = ["CommandError", "run_hooked"]
