"""The library or Triton for a GEMM, and if Triton, with its real epilogue fused in or not."""

from autotune_configs.configs import Config
from autotune_configs.targets import DTYPE_BYTES
from roofline.gpus import Gpu
from tuner.families.choices import Answer, Choices, Site, Standing
from tuner.families.gemm.autotuning import GemmAutotuning
from tuner.families.gemm.templates import BLOCK_SCALINGS
from tuner.families.gemm.types import GemmProblem

_UNFUSED = (("fuse", 0),)
_MOST_FUSED = 3  # configs, each with another tile
_LAUNCH_US = 5.0
# Fusion spares writing the product and reading it again. The epilogue's own reads and writes may hide behind the GEMM.
_MOST_PASSES_SAVED = 5
_OUTPUT_BYTES = {"fp8": 2, "int8": 4}


class GemmChoices(Choices):
    def stage(self, site: Site) -> int:
        """First, since fusing an epilogue changes the kernels around it."""
        return 0

    def is_benchmarked(self, site: Site) -> bool:
        return True

    def alternatives(self, site: Site, standing: Standing | None, gpu: Gpu) -> list[Answer]:
        """Unfused goes first, so that a GEMM with no epilogue here is not pinned to fuse one in another program."""
        if standing is None or _stays_with_the_library(standing.problem, gpu):
            return []
        unfused = [Answer(config, _UNFUSED) for config in _clear_winner(standing)]
        within_reach_us = standing.library_us + _most_saved_us(standing.problem, gpu)
        close = [config for config, time_us in standing.triton_us.items() if time_us < within_reach_us]
        close = [config for config in close if not config.is_subgraph()]  # decompose-K takes no epilogue
        # What spills with a typical epilogue may not with this one, so it only goes last.
        close.sort(key=lambda config: config in standing.unfusable)
        by_tile: dict[tuple[int, ...], Config] = {}
        for config in close:
            by_tile.setdefault(config.tile(), config)
        return unfused + [Answer(config) for config in list(by_tile.values())[:_MOST_FUSED]]

    def changes_other_kernels(self, answer: Answer) -> bool:
        return answer.config is not None and answer.choices != _UNFUSED

    def unseen(self, standing: Standing, is_static: bool, gpu: Gpu) -> Answer | None:
        """The library where no fusion could let Triton win, and Triton unfused where it wins even so.

        In between, only the real epilogue can tell, and a pin could cost max-autotune a fusion that pays.
        """
        fastest_us = min(standing.triton_us.values(), default=None)
        if fastest_us is None or fastest_us >= standing.library_us + _most_saved_us(standing.problem, gpu):
            return Answer()
        winners = _clear_winner(standing) if is_static and not _stays_with_the_library(standing.problem, gpu) else []
        return Answer(winners[0], _UNFUSED) if winners else None


def _stays_with_the_library(problem: GemmProblem, gpu: Gpu) -> bool:
    """The block-wise template misreads scales that lie as the library needs them, so no pin sends a program there."""
    return problem.scaling in BLOCK_SCALINGS or bool(GemmAutotuning().why_unused(gpu))


def _clear_winner(standing: Standing) -> list[Config]:
    return [config for config in standing.triton_us if config in standing.beating_the_library][:1]


def _most_saved_us(problem: GemmProblem, gpu: Gpu) -> float:
    """A generous bound on what fusing an epilogue saves."""
    element_bytes = _OUTPUT_BYTES.get(problem.dtype, DTYPE_BYTES[problem.dtype])
    output_bytes = problem.batch * problem.m * problem.n * element_bytes
    return _LAUNCH_US + _MOST_PASSES_SAVED * output_bytes / (1e3 * gpu.mem_gb_s)
