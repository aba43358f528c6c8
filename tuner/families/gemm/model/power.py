"""The time lost when a GPU at its power limit lowers its clock. On an MI300X that is nearly half the peak."""

from roofline.config_array import Floats
from tuner.families.gemm.model.overlap import overlapped
from tuner.families.gemm.model.step import Step
from tuner.families.gemm.model.tiling import Tiling
from tuner.families.gemm.model.traffic import Traffic


def energy_us(tiling: Tiling, step: Step, traffic: Traffic) -> Floats:
    """The time in which the matrix units, flat out, would use as much energy as this kernel."""
    arch = tiling.arch
    gpu, steps = tiling.gpu, tiling.blocks * tiling.steps
    matrix = steps * step.matrix * (1 + arch.wide_mfma_cost * (tiling.instruction_side > 16))
    shared_flops = arch.shared_energy_flops * steps * step.shared * arch.shared_bytes_per_cycle
    load_flops = traffic.loaded_bytes * (arch.l2_energy_flops + arch.miss_energy_flops * traffic.miss_rate)
    return matrix / (gpu.cus * gpu.peak_clock_mhz) + (shared_flops + load_flops) / gpu.peak_tflops("fp16") / 1e6


def throttled_us(run_us: Floats, energy: Floats, throttle: float) -> Floats:
    """The time that the lower clock adds to `run_us`. Power is taken to go with the square of the clock."""
    return run_us * (overlapped((1.0, throttle * energy / run_us), 4) ** 0.5 - 1)
