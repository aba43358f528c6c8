"""Which configs may cost an epilogue fusion that Inductor has without us.

Inductor fuses an epilogue only into its fastest unfused choice. So one config that wins and then spills loses the
fusion, whatever else its set holds.
"""

from autotune_configs.configs import Config
from roofline.gpus import Gpu
from tuner.families import family_of
from tuner.results import ShapeResult
from tuner.selection.contest import by_speed, fastest


def stock_fuses(shape: ShapeResult) -> bool:
    """Whether the fastest of Inductor's own configs takes an epilogue."""
    winner = fastest(shape, shape.stock)
    return winner is not None and winner not in shape.unfusable


def barred_for_fusion(shape: ShapeResult, gpu: Gpu) -> set[Config]:
    """The configs that take no epilogue, and that no set may add.

    That Inductor's own winner spills too is no excuse: a set also serves other shapes and versions of torch, where
    the winner differs. It excuses only one of Inductor's own configs with AMD's knobs set.
    """
    added = shape.unfusable.difference(shape.stock)
    if not added or shape.unfusable.issuperset(by_speed(shape, shape.stock)):
        return set()
    barred = added - _excused_by_doubt(shape, added)
    return barred if stock_fuses(shape) else barred - unfusable_twins(shape, gpu)


def unfusable_twins(shape: ShapeResult, gpu: Gpu) -> set[Config]:
    """Those of the configs that take no epilogue which are one of Inductor's own with AMD's knobs set."""
    added = shape.unfusable.difference(shape.stock)
    return {config for config in added if config.as_stock_compiles(gpu.arch) in shape.stock}


def _excused_by_doubt(shape: ShapeResult, configs: set[Config]) -> set[Config]:
    """An estimate alone does not bar a config whose epilogue is that of one of Inductor's own."""
    key_of = family_of(shape.problem.op).autotuning.fusion_key
    stock_keys = set(map(key_of, shape.unfusable.intersection(shape.stock)))
    return {config for config in configs if shape.times[config].fused_spills is None and key_of(config) in stock_keys}
