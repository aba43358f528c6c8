"""The named workloads, joined from what each family declares under a name."""

from collections import Counter

from autotune_configs.problems import Problem, Workload
from tuner.families import FAMILIES, family_of


def workload_name(spec: str) -> str:
    return spec.strip().lower().replace("_", "-")


def listed_names() -> list[str]:
    """The workloads with problems that can be listed without torch."""
    return list(dict.fromkeys(name for family in FAMILIES.values() for name in family.workloads))


def listed_problems(name: str) -> Workload:
    calls: Counter[Problem] = Counter()
    for family in FAMILIES.values():
        if name in family.workloads:
            for problem, count in family.workloads[name]():
                calls[problem] += count
    return {problem: float(count) for problem, count in calls.items()}


def programs_named(name: str, op: str = "all") -> list[str]:
    """The programs from which Inductor generates a workload's other problems, for the family of `op` or for all."""
    families = FAMILIES.values() if op == "all" else [family_of(op)]
    return [program for family in families for program in family.programs.get(name, ())]
