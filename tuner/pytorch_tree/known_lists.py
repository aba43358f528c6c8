"""The lists that the registered families declare, and which ops they serve."""

from autotune_configs.names import VENDORS
from tuner.families import FAMILIES, OPS, family_of
from tuner.families.source_lists.base import SourceList


def known_lists() -> list[SourceList]:
    """Every declared list, one vendor after the other."""
    declared: list[SourceList] = []
    for family in FAMILIES.values():
        declared += family.source_lists
    return sorted(declared, key=lambda source_list: VENDORS.index(source_list.vendor))


def serves_op(source_list: SourceList, op: str) -> bool:
    """Whether Inductor takes the op's configs from this list. Several ops may share one."""
    return source_list.op in (op, family_of(op).rules.stock_list_of(op))


def ops_without_lists() -> list[str]:
    """The ops that `import` and `generate --pytorch` can do nothing for."""
    lists = known_lists()
    return [op for op in OPS if not any(serves_op(source_list, op) for source_list in lists)]


def is_all_constants(source_list: SourceList) -> bool:
    """Whether the source spells out the whole list. Otherwise Inductor computes some entries for each kernel."""
    return family_of(source_list.op).rules.stock_list_of(source_list.op) is not None
