"""Fit the constants of the physical models, and print them and their held-out scores beside the released ones."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from autotune_configs.errors import InputError
from tools.fit_physics.cases import load_cases
from tools.fit_physics.outcome import carry_out
from tools.fit_physics.plans import PLANS
from tools.fit_physics.report import report


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.fit_physics", description=__doc__)
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="the folder with the public recordings")
    parser.add_argument("--only", nargs="+", choices=PLANS, default=list(PLANS), help="the fits to run")
    parser.add_argument(
        "--check", action="store_true", help="exit with 1 if a shipped fit no longer gives its constants"
    )
    arguments = parser.parse_args(words)
    try:
        cases = {name: load_cases(PLANS[name], arguments.recordings) for name in arguments.only}
        outcomes = [carry_out(PLANS[name], cases[name]) for name in cases]
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print("\n\n".join(map(report, outcomes)))
    if not arguments.check:
        return 0

    status = 0
    for outcome in outcomes:
        if not outcome.plan.is_shipped:
            verdict = "not checked, since its shipped constants do not come from this fit"
        elif outcome.reproduces_shipped:
            verdict = "the fit gives the shipped constants"
        else:
            verdict, status = "the fit does not give the shipped constants", 1
        print(f"{outcome.plan.name}: {verdict}", file=sys.stderr)
    return status


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    sys.exit(main())
