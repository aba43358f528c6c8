"""Step 1: how a config is fitted to a shape. The generated table carries this file."""

from autotune_configs.offers import Rules
from autotune_configs.targets import DTYPE_BYTES, next_power_of_two


def scan_traits(dtype, rows, length, direction="forward", exclusive=False):
    return {"dtype": dtype, "rows": rows, "length": length, "direction": direction, "exclusive": exclusive}


class ScanRules(Rules):
    OPS = ("scan",)

    def traits(self, op, dtype, **shape):
        return scan_traits(dtype, **shape)

    def clamp(self, arch, op, knobs, traits):
        return knobs | {"chunk": min(knobs["chunk"], next_power_of_two(traits["length"]))}

    def fits(self, arch, op, knobs, traits, shared_bytes):
        return knobs["chunk"] * knobs["lanes"] * DTYPE_BYTES[traits["dtype"]] <= shared_bytes
