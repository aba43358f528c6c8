"""A worker's task: what Inductor's own heuristics offer pointwise and reduction kernels."""

import torch
from torch._inductor.runtime import triton_heuristics
from torch._inductor.runtime.hints import DeviceProperties, ReductionHint


def loop_lists():
    triton_meta = {"device": DeviceProperties.create(torch.device("cuda", 0)), "signature": {}}

    def offered(heuristic, size_hints, **options):
        meta = {"max_autotune": True, "max_autotune_pointwise": True}
        configs = heuristic(size_hints, triton_meta=triton_meta, inductor_meta=meta, return_configs=True, **options)
        return [{**config.kwargs, "num_warps": config.num_warps} for config in configs]

    lists = {axes: offered(triton_heuristics.pointwise, dict.fromkeys(axes, 1024)) for axes in ("x", "xy", "xyz")}
    for name in ("reduction", "persistent_reduction"):
        lists[name] = offered(
            getattr(triton_heuristics, name), {"x": 1024, "r0_": 512}, reduction_hint=ReductionHint.INNER
        )
    return lists
