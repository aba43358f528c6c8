"""Whether a set's `when`, `within` and `unless` cover a shape.

The generated table carries this file, so it imports only the standard library.
"""

from typing import Any

Knobs = dict[str, int]  # a config, as the YAML spells it
Traits = dict[str, Any]  # the facts about a shape that a set can test
Condition = dict[str, Any]  # a test for each of some traits


def matches(when: Condition, traits: Traits) -> bool:
    """Whether a shape passes every test. A test is a range with inclusive ends, a list of values, or a truth value."""
    for name, test in when.items():
        value = traits[name]
        if isinstance(test, dict):
            if not test.get("min", value) <= value <= test.get("max", value):
                return False
        elif value not in (test if isinstance(test, list) else [test]):
            return False
    return True


def covers(when: Condition, within: list[Condition], unless: list[Condition], traits: Traits) -> bool:
    """Whether a shape passes `when`, lies in one of the boxes of `within` if there are any, and in none of `unless`."""
    if not matches(when, traits) or any(matches(exception, traits) for exception in unless):
        return False
    return not within or any(matches(box, traits) for box in within)
