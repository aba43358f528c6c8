"""An outcome as Markdown."""

import dataclasses
import statistics
from collections import Counter
from pathlib import Path
from typing import Any

from roofline.physics import Physics
from tools.fit_physics.outcome import TOLERANCE, FitOutcome
from tools.fit_physics.plans import Plan
from tuner.evaluation import scores_table
from tuner.formats import markdown


def report(outcome: FitOutcome) -> str:
    plan = outcome.plan
    versions = _distinct_versions(plan)
    sections = [f"## {plan.name}", _constants_table(outcome, versions), _given(plan)]
    for source, shapes in Counter(case.source for case, _ in outcome.held_out).items():
        scores = {name: outcome.scores(source, physics) for name, physics in versions.items()}
        sections.append(f"{Path(source.file).name}, on shapes held out of the fit ({shapes:,}):")
        sections.append(scores_table(scores | {"Fitted": outcome.scores(source)}))
    sections += [_comparison(outcome, name, physics) for name, physics in versions.items()]
    return "\n\n".join(sections)


def _distinct_versions(plan: Plan) -> dict[str, Physics[Any]]:
    """The released versions that changed one of the plan's constants, by heading. The last has the shipped values."""
    versions, earlier = [], None
    for physics in plan.model.PHYSICS:
        values = plan.values_in(physics)
        if values != earlier:
            versions.append(physics)
        earlier = values
    *older, shipped = versions
    return {f"Version {physics.version}": physics for physics in older} | {
        f"Version {shipped.version} (shipped)": shipped
    }


def _constants_table(outcome: FitOutcome, versions: dict[str, Physics[Any]]) -> str:
    plan = outcome.plan
    columns = [plan.starts, *map(plan.values_in, versions.values()), outcome.fitted]
    rows = []
    for name in plan.starts:
        rows.append([name, *(f"{column[name]:g}" for column in columns)])
    header = ["Constant", "Start", *versions, "Fitted"]
    return markdown.table(header, rows, numeric=header[1:])


def _given(plan: Plan) -> str:
    """The numbers that were not fitted here. The version's file says of each whether it is assumed."""
    record = plan.record_in(plan.model.PHYSICS[-1])
    numbers = [field.name for field in dataclasses.fields(record) if field.type is float]
    given = [f"{name} {getattr(record, name):g}" for name in numbers if name not in plan.starts]
    return f"Taken as given: {', '.join(given)}."


def _comparison(outcome: FitOutcome, name: str, physics: Physics[Any]) -> str:
    differences = outcome.differences(physics)
    matching = sum(difference <= TOLERANCE for difference in differences)
    return (
        f"{name}: {matching} of {len(differences)} constants are within {TOLERANCE:.0%} of the fit, "
        f"and the median difference is {statistics.median(differences):.0%}."
    )
