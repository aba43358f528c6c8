"""The estimate and any measurements, as torchao's CSV and as text."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from roofline.linear_layer.linear import LARGEST_BREAK_EVEN, Linear, Shape
from tuner.formats.text_table import text_table


@dataclass
class MeasuredTimes:
    """One shape's measured times. As in torchao's CSV, 0 means not measured."""

    bf16_gemm_s: float = 0
    low_gemm_s: float = 0
    bf16_layer_s: float = 0
    low_layer_s: float = 0

    @property
    def speedup(self) -> float:
        return self.bf16_layer_s / self.low_layer_s if self.low_layer_s else 0


def as_csv(layer: Linear, shapes: Sequence[Shape], measured: Mapping[Shape, MeasuredTimes]) -> str:
    rows = [
        {"": index, **_row(layer, shape, measured.get(shape, MeasuredTimes()))} for index, shape in enumerate(shapes)
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(layer: Linear, shape: Shape, measured: MeasuredTimes) -> dict[str, float | None]:
    """One row of the CSV. Inference has torchao's columns for convolutions too, which stay empty."""
    times = layer.times(shape)
    return {
        "fwd_M": shape.m,
        "fwd_K": shape.k,
        "fwd_N": shape.n,
        **({} if layer.training else dict.fromkeys(("D", "H", "W", "kernel_size"))),
        "r_bf16_gemm_s": times.bf16_gemm_s,
        "r_fp8_gemm_s": times.low_gemm_s,
        **({} if layer.training else {"r_bf16_ovhd_s": times.bf16_overhead_s}),
        "r_fp8_ovhd_s": times.low_overhead_s,
        "r_fp8_gemm_and_ovhd_s": times.low_s,
        "r_fp8_gemm_and_ovhd_spdp": times.speedup,
        "b_bf16_gemm_s": measured.bf16_gemm_s,
        "b_fp8_gemm_s": measured.low_gemm_s,
        "b_bf16_e2e_s": measured.bf16_layer_s,
        "b_fp8_e2e_s": measured.low_layer_s,
        "b_fp8_e2e_spdp": measured.speedup,
        "rb_bf16_gemm_ratio": times.bf16_gemm_s / measured.bf16_gemm_s if measured.bf16_gemm_s else -1,
        "rb_fp8_gemm_ratio": times.low_gemm_s / measured.low_gemm_s if measured.low_gemm_s else -1,
    }


def model_text(layer: Linear) -> str:
    """The rates and formulas behind the estimate."""
    rates = layer.rates
    used = [(f"{name} GEMM", rates.gemm[name], 1e12, "TFLOP/s") for name in ("bf16", layer.recipe.precision)]
    rows = [
        [name, f"{rate.peak / scale:,.0f}", unit, f"{rate.efficiency:.0%}", rate.source]
        for name, rate, scale, unit in [*used, ("memory", rates.memory, 1e9, "GB/s")]
    ]
    formulas = text_table(None, [[name, "=", formula] for name, formula in layer.formulas().items()])
    return f"{text_table(['', 'peak', '', 'efficiency', ''], rows)}\n\n{formulas}"


def results_text(layer: Linear, shapes: Sequence[Shape], measured: Mapping[Shape, MeasuredTimes]) -> str:
    low = layer.recipe.precision
    header = ["M", "K", "N", "bf16 GEMM", f"{low} GEMM", "casts", "speedup", "pays from M"]
    pays = {(k, n): _pays_from_m(layer, k, n) for k, n in {shape[1:] for shape in shapes}}
    rows = []
    for shape in shapes:
        times = layer.times(shape)
        modelled = map(_microseconds, (times.bf16_gemm_s, times.low_gemm_s, times.low_overhead_s))
        rows.append([*map(str, shape), *modelled, f"{times.speedup:.2f}x", pays[shape.k, shape.n]])
    parts = [f"Predicted, in microseconds:\n{text_table(header, rows)}"]
    if measured:
        header = [*header[:5], "bf16 layer", f"{low} layer", "speedup"]
        rows = [[*map(str, shape), *_measured_cells(found)] for shape, found in measured.items()]
        parts.append(f"MeasuredTimes, in microseconds:\n{text_table(header, rows)}")
    if cube := layer.break_even(lambda side: Shape(side, side, side)):
        return "\n\n".join([*parts, f"By the model, {low} starts to pay at M = K = N = {cube:,} (break-even)."])
    return "\n\n".join([*parts, f"By the model, {low} does not pay at any M = K = N up to {LARGEST_BREAK_EVEN:,}."])


def _pays_from_m(layer: Linear, k: int, n: int) -> str:
    m = layer.break_even(lambda rows: Shape(rows, k, n))
    return f"{m:,}" if m else "-"


def _measured_cells(found: MeasuredTimes) -> list[str]:
    times = (found.bf16_gemm_s, found.low_gemm_s, found.bf16_layer_s, found.low_layer_s)
    return [*map(_microseconds, times), f"{found.speedup:.2f}x" if found.speedup else "-"]


def _microseconds(time_s: float) -> str:
    return f"{time_s * 1e6:,.1f}" if time_s else "-"
