"""`on_made_up_gpu.py SCRIPT` runs a script as on an H100, with its Triton kernels in the interpreter.

Each launch says on standard error how many configs Inductor had for the kernel.
"""

import importlib
import os
import runpy
import sys
from types import SimpleNamespace
from unittest import mock

os.environ |= {"TRITON_INTERPRET": "1", "TORCHINDUCTOR_FORCE_DISABLE_CACHES": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}


def main(script):
    import torch

    from roofline.gpus import find_gpu
    from tuner.inductor import setup

    gpu = find_gpu("H100 SXM")
    setup.as_interpreter(gpu)

    from torch._inductor import compile_fx
    from torch._inductor.graph import GraphLowering

    from tuner.inductor.binaries import launcher
    from tuner.inductor.kernel import Rendered
    from tuner.inductor.output_code import OutputCode
    from tuner.inductor.recorder.fake_cuda import fake_cuda
    from tuner.inductor.recorder.moving import move_to_cuda

    def interpreted(graph):
        code = OutputCode(graph.codegen()[0].value, graph.constants)

        def launch(index, args):
            autotuner = code.autotuner(index)
            print(f"configs: {len(autotuner.configs)}", file=sys.stderr)
            launcher(Rendered(autotuner, autotuner.configs[0]), None)(args)

        return SimpleNamespace(call=lambda inputs: code.run(inputs, torch.device("cpu"), launch))

    def for_the_gpu(gm, example_inputs, *args, **kwargs):
        with (
            fake_cuda(gpu),
            torch._inductor.config.patch(shape_padding=False),
            torch._functorch.config.patch(force_non_lazy_backward_lowering=True),
            mock.patch.object(GraphLowering, "compile_to_module", interpreted),
        ):
            return compile_main(gm, move_to_cuda(gm, example_inputs), *args, **kwargs)

    compile_main, compile_fx._compile_fx_main = compile_fx._compile_fx_main, for_the_gpu
    vars(importlib.import_module("torch.nn.attention.flex_attention"))["_validate_device"] = lambda *operands: None
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1])
