"""Measuring a linear layer in a worker. What the GPU cannot run costs a note, not the run."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from autotune_configs.errors import InputError
from autotune_configs.files import read_text, write_atomically
from roofline.gpus import Gpu
from roofline.linear_layer.linear import Linear, Shape
from roofline.linear_layer.recipes import RECIPES, Recipe
from tuner.linear_layer.results import MeasuredTimes
from tuner.workers.process import Task, TaskFailed, Worker

_MODULE = "tuner.linear_layer.kernel"
_ALIGNMENT = {"tensorwise": 16, "rowwise": 16, "blockwise": 128, "mx": 128, "nv": 128}
# The casts of the other recipes are kernels of torchao's own, and a plain one would not time them.
_PLAIN_CASTS = ("tensorwise", "rowwise", "rowwise_with_gw_hp", "blockwise", "mxfp8")

log = logging.getLogger(__name__)


class GemmCache:
    """GEMM times that an earlier run measured, as JSON."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.times_s: dict[str, float] = {}
        if path and path.exists():
            try:
                self.times_s = msgspec.json.decode(read_text(path, 64 << 20), type=dict[str, float])
            except msgspec.DecodeError as error:
                raise InputError(f"not a cache that this command wrote: {error}", path) from None

    def put(self, key: str, time_s: float) -> None:
        self.times_s[key] = time_s
        if self.path:
            write_atomically(self.path, json.dumps(self.times_s, indent=1))


class Benchmark:
    def __init__(self, worker: Worker, gpu: Gpu, layer: Linear, dtype: str, cache: GemmCache) -> None:
        self._worker, self._gpu, self._layer, self._dtype, self._cache = worker, gpu, layer, dtype, cache
        self._notes: set[str] = set()

    def measure(self, shapes: Sequence[Shape]) -> Iterator[tuple[Shape, MeasuredTimes]]:
        distinct = list(dict.fromkeys(shapes))
        for number, shape in enumerate(distinct, 1):
            log.info("measuring M %d, K %d, N %d (%d of %d)", *shape, number, len(distinct))
            measured = MeasuredTimes(
                bf16_gemm_s=self._gemms_s(shape, low=False), bf16_layer_s=self._layer_s(shape, None)
            )
            recipe = self._layer.recipe
            if obstacle := self._obstacle(shape):
                self._note(f"{recipe.precision} is not measured: {obstacle}")
            else:
                measured.low_gemm_s = self._gemms_s(shape, low=True)
                if any(recipe == RECIPES[name] for name in _PLAIN_CASTS):
                    measured.low_layer_s = self._layer_s(shape, recipe)
                else:
                    self._note("the whole layer is not measured: this recipe's casts need torchao's own kernels")
            yield shape, measured

    def _obstacle(self, shape: Shape) -> str | None:
        recipe, gpu = self._layer.recipe, self._gpu
        if recipe.is_microscaled and "fp4" not in gpu.matrix_tflops:
            return f"{gpu.name} has no microscaled matrix instructions"
        if recipe.scaling == "nv" and gpu.is_amd:
            return "nvfp4 needs an NVIDIA GPU"
        step = _ALIGNMENT[recipe.scaling]
        if any(size % step for size in (shape if self._layer.training else shape[1:])):
            return f"torch._scaled_mm needs {'M, ' * self._layer.training}K and N to be multiples of {step}"
        return None

    def _gemms_s(self, shape: Shape, low: bool) -> float:
        total_s = 0.0
        for role, (letters, precision) in enumerate(self._layer.gemms()):
            sizes = Shape(*(shape["MKN".index(letter)] for letter in letters))
            recipe = self._layer.recipe if low and precision != "bf16" else None
            kind = f"{recipe.scaling} {precision}" if recipe else "plain"
            key = f"{self._gpu.name}, {self._dtype}, {kind}, GEMM {role}, {sizes.m}x{sizes.k}x{sizes.n}"
            if key not in self._cache.times_s:
                if not (time_s := self._run(f"the {kind} GEMM", "gemm_time_s", sizes, role, recipe, self._dtype)):
                    return 0
                self._cache.put(key, time_s)
            total_s += self._cache.times_s[key]
        return total_s

    def _layer_s(self, shape: Shape, recipe: Recipe | None) -> float:
        what = f"the {recipe.precision if recipe else self._dtype} layer"
        return self._run(what, "layer_time_s", shape, recipe, self._dtype, self._layer.training, self._layer.fused)

    def _run(self, what: str, function: str, *arguments: Any) -> float:
        try:
            return self._worker.run(Task(f"{_MODULE}:{function}", arguments))
        except TaskFailed as error:
            self._note(f"{what} is not measured: {error}")
            return 0

    def _note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            log.warning("%s", text)
