"""A user's program on a stood-in GPU. It prints whether a table's offer is in what each of torch's compilers generates.

Each compile is stopped where it would first need the GPU.
"""

import json
import sys
from unittest import mock

import torch

from roofline.gpus import find_gpu
from tuner.inductor.standin import stand_in


class Generated(BaseException):
    pass


class Scale(torch.nn.Module):
    def forward(self, x):
        return (x * 2,)


def offered(compile):
    try:
        compile()
    except Generated as generated:
        return "@_offering(" in str(generated)
    raise AssertionError("no kernel was generated")


def stop(self, name, source, *args, **kwargs):
    raise Generated(source)


def main():
    stand_in(find_gpu("gfx942"))
    import torch._inductor.async_compile  # as Inductor's compile workers do

    found = {"before compiling": hasattr(torch, "_inductor_tables_undo")}
    config = torch._inductor.config
    config.max_autotune_pointwise = config.force_disable_caches = True
    config.cpu_backend, config.compile_threads = "triton", 1
    with mock.patch.object(torch._inductor.async_compile.AsyncCompile, "triton", stop):
        x = torch.ones(2**20)
        found["torch.compile"] = offered(lambda: torch.compile(Scale())(x))
        graph = torch.fx.symbolic_trace(Scale())
        found["standalone_compile"] = offered(
            lambda: torch._inductor.standalone_compile(graph, [x], dynamic_shapes="from_example_inputs")
        )
        with torch._subclasses.FakeTensorMode():
            on_gpu = torch.empty(2**20, device="cuda")
        exported = torch.export.export(Scale(), (on_gpu,))
        found["AOTInductor"] = offered(lambda: torch._inductor.aoti_compile_and_package(exported))
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
