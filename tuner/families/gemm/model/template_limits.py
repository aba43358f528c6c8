"""Configs that name a template which cannot serve the problem, or that would make it give wrong numbers."""

import numpy as np

from roofline.config_array import ConfigArray, Mask
from roofline.gpus import Gpu
from roofline.model import Breach
from tuner.families.gemm.templates import (
    BLOCK_SCALINGS,
    gemm_template_of,
    least_blockwise_tile,
    why_template_cannot_serve,
)
from tuner.families.gemm.types import GemmProblem

_TEMPLATE_KNOBS = ("persistent", "epilogue_subtile", "block_scaled", "k_split")


def template_limits(configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> list[Breach]:
    limits = [_no_such_template(configs, problem, gpu)]
    if not gpu.is_amd:
        limits += [_two_warps_with_tma(configs), _subtile_too_narrow(configs)]
    if problem.scaling in BLOCK_SCALINGS:
        limits.append(_reads_wrong_scales(configs, problem))
    return limits


def _no_such_template(configs: ConfigArray, problem: GemmProblem, gpu: Gpu) -> Breach:
    """Which knobs are set tells the template, so each such mix is judged once."""
    mixes = np.zeros(len(configs), np.int64)
    for place, knob in enumerate(_TEMPLATE_KNOBS):
        mixes |= (getattr(configs, knob) > 0) << place
    reasons = {}
    for mix in np.flatnonzero(np.bincount(mixes)).tolist():
        template = gemm_template_of({knob: mix >> place & 1 for place, knob in enumerate(_TEMPLATE_KNOBS)})
        if reason := why_template_cannot_serve(template, gpu.arch, problem.op, problem.traits()):
            reasons[mix] = reason
    return Breach(np.isin(mixes, list(reasons)), lambda i: reasons[mixes[i]])


def _two_warps_with_tma(configs: ConfigArray) -> Breach:
    """Inductor calls that unsafe, and comes to it only where a tile has no room for more."""
    has_room = configs.block_m * configs.block_n >= 4 * 256
    broken: Mask = ((configs.persistent + configs.block_scaled) > 0) & (configs.num_warps == 2) & has_room
    return Breach(broken, lambda _: "Inductor gives no TMA template 2 warps")


def _subtile_too_narrow(configs: ConfigArray) -> Breach:
    columns, subtile = configs.block_n, configs.epilogue_subtile
    return Breach(subtile > columns, lambda i: f"{columns[i]} columns cannot be stored in {subtile[i]} parts")


def _reads_wrong_scales(configs: ConfigArray, problem: GemmProblem) -> Breach:
    least = np.minimum(least_blockwise_tile(problem.scaling), problem.extent())
    broken = (configs.block_m < least[0]) | (configs.block_n < least[1]) | (configs.block_k < least[2])
    blocks = "x".join(map(str, least_blockwise_tile(problem.scaling)))
    return Breach(broken, lambda _: f"with a tile smaller than {blocks}, Inductor's template reads the wrong scales")
