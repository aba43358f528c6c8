"""What a config is expected to spill with an epilogue fused in. No time depends on this, so it has no versions."""

import numpy as np

from roofline.config_array import Floats, Mask
from tuner.families.gemm.model.resources import accumulator_registers, register_budget, registers_needed
from tuner.families.gemm.model.tiling import Tiling

# The registers of a GELU and a residual for each accumulator, by vendor and the bytes of an output element.
# `python -m tools.check_fusion` fits them.
_EPILOGUE_REGISTERS = {("nvidia", 2): 2.7, ("nvidia", 4): 3.3, ("amd", 2): 3.7, ("amd", 4): 4.3}


def expected_fused_spills(tiling: Tiling) -> Floats:
    """The epilogue runs when the K loop's registers are free again, so the larger need of the two counts."""
    needed = np.maximum(registers_needed(tiling), _epilogue_registers(tiling))
    return np.maximum(needed - register_budget(tiling), 0)


def has_room_for_epilogue(tiling: Tiling, registers: int) -> Mask:
    """Whether the epilogue would fit even if none of a compiled kernel's `registers` became free for it."""
    return registers + _epilogue_registers(tiling) <= register_budget(tiling)


def _epilogue_registers(tiling: Tiling) -> Floats:
    for_each = _EPILOGUE_REGISTERS["amd" if tiling.gpu.is_amd else "nvidia", output_bytes(tiling)]
    return accumulator_registers(tiling) * for_each


def output_bytes(tiling: Tiling) -> int:
    return 4 if tiling.problem.dtype in ("fp32", "tf32", "int8") else 2
