"""What a config spills with an epilogue fused in, which decides whether Inductor keeps the fusion."""

import re
from typing import cast

from autotune_configs.configs import Config
from autotune_configs.errors import InputError, TunerError
from autotune_configs.problems import Problem
from tuner.inductor import setup
from tuner.inductor.binaries import Compiled, check_binary, compile_kernel
from tuner.inductor.kernel import FusingKernel
from tuner.workers.tasks.compiling import kernel_for


def fused_spills(problem: Problem, config: Config) -> int | None:
    """Compile the config with a typical epilogue. None if Inductor gives no such kernel, or it does not compile."""
    kernel = cast(FusingKernel, kernel_for(problem))
    try:
        compiled = compile_kernel(kernel.render_fused(config))
        check_binary(compiled, config, setup.role.gpu)
    except InputError:
        raise
    except TunerError:
        return None
    return spills_at_launch(compiled)


def spills_at_launch(compiled: Compiled) -> int:
    """The count that Triton's driver gives Inductor: a thread's scratch memory, in 32-bit words.

    AMD's compiler has a count of its own, which includes values that it only moved to accumulation registers.
    """
    assembly = compiled.result.kernel.asm
    if "amdgcn" not in assembly:
        return compiled.binary().spills
    return int(re.findall(r"\.private_segment_fixed_size:\s+(\d+)", assembly["amdgcn"])[0]) // 4
