"""Kernel families. Each is one folder here and one line below; no other code names one."""

from tuner.families import conv, flex, gemm, grouped, loops
from tuner.families.registry import FAMILIES, OPS, SCHEMAS, clamped, estimator_for, family_of, find_op, register

register(gemm.FAMILY)
register(loops.FAMILY)
register(flex.FAMILY)
register(grouped.FAMILY)
register(conv.FAMILY)

__all__ = ["FAMILIES", "OPS", "SCHEMAS", "clamped", "estimator_for", "family_of", "find_op", "register"]
