"""A GPU at its power limit lowers its clock, so energy costs time. On an MI300X it costs nearly half the peak."""

from roofline.config_array import Floats
from tuner.families.gemm.model.overlap import overlapped
from tuner.families.gemm.model.step import Step
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.model.traffic import Traffic

# The energy of moving a byte, in 16-bit matrix FLOPs.
_SHARED_FLOPS = 5
_L2_FLOPS = 25
_MISS_FLOPS = 75
_WIDE_MFMA_COST = 0.11  # the 32x32 instruction draws this much more than the 16x16 one


def energy_us(tiling: Tiling, step: Step, traffic: Traffic) -> Floats:
    """The time in which the matrix units, flat out, would use as much energy as this kernel."""
    gpu, steps = tiling.gpu, tiling.blocks * tiling.steps
    matrix = steps * step.matrix * (1 + _WIDE_MFMA_COST * (tiling.instruction_side > 16))
    shared_flops = _SHARED_FLOPS * steps * step.shared * tiling.arch.shared_bytes_per_cycle
    load_flops = traffic.loaded_bytes * (_L2_FLOPS + _MISS_FLOPS * traffic.miss_rate)
    return matrix / (gpu.cus * gpu.peak_clock_mhz) + (shared_flops + load_flops) / gpu.peak_tflops("fp16") / 1e6


def throttled_us(run_us: Floats, energy: Floats, throttle: float) -> Floats:
    """The time added. Power is taken to go with the square of the clock."""
    return run_us * (overlapped((1.0, throttle * energy / run_us), 4) ** 0.5 - 1)
