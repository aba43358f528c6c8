"""Score the model, pruning, search and sets on a recording, as Markdown."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from autotune_configs.errors import InputError
from tuner.commands import options

if TYPE_CHECKING:
    from roofline.gpus import Gpu
    from tuner.evaluation import TimedShapes

_HELD_OUT = ("rank", "prune", "search", "sets")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording, or a run's measurements.csv")
    options.add_gpu(parser)
    parser.add_argument(
        "--op", help="where the file holds several kinds of kernel, any op of the kind to score, such as mm"
    )
    parser.add_argument(
        "--only",
        nargs="+",
        type=str.lower,
        choices=(*_HELD_OUT, "library"),
        help="default: every figure that the recording supports",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    fitting = parser.add_argument_group("the calibration (default: fitted on the shapes that are not judged)")
    source = fitting.add_mutually_exclusive_group()
    source.add_argument("--also-fit", nargs="+", type=Path, default=[], metavar="FILE", help="more of this GPU's times")
    source.add_argument("--calibration", metavar="shipped|FILE", help="use this one, say from another GPU")
    figures = parser.add_argument_group("search and sets")
    figures.add_argument(
        "--trials", type=options.positive, metavar="N", help="default: a third of the configs, up to 30"
    )
    figures.add_argument("--plot", type=Path, metavar="FILE", help="draw speed against trials: PNG, SVG or PDF")
    figures.add_argument("--max-candidates", type=options.positive, default=4, metavar="K", help="default: 4")
    known = parser.add_argument_group("a file of winning GEMM configs, without times")
    known.add_argument("--winners", action="store_true", help="say where the physics places each row's tile")
    known.add_argument(
        "--tiles", nargs="+", default=[], metavar="MxNxK", help="those it beat (default: 16 to 256 a side)"
    )
    known.add_argument("--warps", nargs="+", type=options.positive, default=[4, 8], metavar="N", help="default: 4 8")


def run(arguments: argparse.Namespace) -> None:
    from tuner.evaluation import load_timed_shapes
    from tuner.evaluation.gemm_winners import winners

    if arguments.winners:
        print(winners(arguments.file, options.chosen_gpu(arguments), arguments.tiles, arguments.warps))
        return
    if arguments.plot:
        from tuner.reports.plots.canvas import image_format

        image_format(arguments.plot)
    gpu: Gpu | None = options.chosen_gpu(arguments) if arguments.gpu or arguments.arch else None
    recording = load_timed_shapes([arguments.file], gpu, arguments.op)
    try:
        for index, (title, table) in enumerate(_sections(recording, arguments)):
            if index:
                print()
            print(f"## {title}\n\n{table}", flush=True)
    except InputError as error:
        raise error.at(arguments.file) from None


def _supported(recording: "TimedShapes") -> list[str]:
    figures: list[str] = []
    if recording.shapes:
        figures += _HELD_OUT
    if recording.library_us:
        figures.append("library")
    return figures


def _sections(recording: "TimedShapes", arguments: argparse.Namespace) -> Iterator[tuple[str, str]]:
    from tuner.evaluation import library, ranking, search_curves, sets
    from tuner.evaluation.held_out_split import held_out_split

    wanted = arguments.only or _supported(recording)
    if "library" in wanted and not recording.library_us:
        raise InputError("no row times the vendor library")
    if arguments.plot or set(wanted) & set(_HELD_OUT):
        split = held_out_split(recording, arguments.also_fit, arguments.calibration, arguments.seed)
        where = f"on {sum(len(fold.test) for fold in split.folds):,} shapes held out, {recording.gpu.name}"
    if "rank" in wanted:
        yield f"Ranking {where}", ranking.rank(split)
    if "prune" in wanted:
        yield f"Pruning {where}", ranking.pruning(split)
    if "search" in wanted or arguments.plot:
        curves = search_curves.search_curves(split, arguments.trials)
        if arguments.plot:
            search_curves.save_plot(curves, arguments.plot)
        yield f"Search on up to {search_curves.MOST_SHAPES} of the shapes held out", search_curves.curves_table(curves)
    if "sets" in wanted:
        yield f"Sets {where}", sets.sets(split, arguments.max_candidates)
    if "library" in wanted:
        yield "The physics' best time over the vendor library's measured one", library.library(recording)
