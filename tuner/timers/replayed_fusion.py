"""`--cross-compile`: judge a replay's configs by compiling them with a fused epilogue."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future

from msgspec.structs import replace

from autotune_configs.configs import Config, knobs_of
from autotune_configs.problems import Problem
from roofline.config_array import ConfigArray
from tuner.families import OPS, family_of
from tuner.results import ShapeResult, Timings
from tuner.timers.cross_compiling import StandIns, compile_fused, fastest, near_the_best
from tuner.workers.compilers import Compilers, installed_versions

MOST_KERNELS = 150  # for each op; a doubtful one takes a core a few seconds

_Kernel = tuple[Problem, Config]  # a config on the problem that stands in for all that compile alike


class ReplayedFusion:
    """Compiles the configs that may enter a set, and Inductor's fastest, once for all shapes that compile alike."""

    def __init__(self, compilers: Compilers) -> None:
        self._compilers = compilers
        self._stand_ins = StandIns()
        self._allowed: dict[str, set[_Kernel]] = {}  # for an op with too many to compile them all

    def plan(self, problems: Sequence[Problem], stock: Sequence[list[Config]], recorded: Sequence[Timings]) -> None:
        """Choose the stand-ins for one op's problems. Of too many kernels, keep those where a compile tells most."""
        self._stand_ins.choose_among(problems)
        shapes_served: Counter[_Kernel] = Counter()
        for problem, listed, timings in zip(problems, stock, recorded, strict=True):
            if OPS[problem.op].fuses_epilogue:
                shapes_served.update((self._stand_ins[problem], config) for config in _worth_compiling(listed, timings))
        if len(shapes_served) > MOST_KERNELS:
            most_used_first = [kernel for kernel, _ in shapes_served.most_common()]
            doubtful_first = sorted(most_used_first, key=self._is_beyond_doubt)
            self._allowed[problems[0].op] = set(doubtful_first[:MOST_KERNELS])

    def with_fused_spills(self, shape: ShapeResult, timings: Timings) -> Future[Timings]:
        stand_in, allowed = self._stand_ins[shape.problem], self._allowed.get(shape.problem.op)
        configs = _worth_compiling(shape.stock, timings)
        if allowed is not None:
            configs = [config for config in timings if config and (stand_in, config) in allowed]
        return compile_fused(self._compilers, stand_in, configs, timings)

    def note(self, op: str) -> str:
        which = "those near a shape's best and for Inductor's fastest"
        if op in self._allowed:
            which = f"the {MOST_KERNELS} doubtful kernels that are near the best, or Inductor's fastest, most often"
        return (
            "Whether a config takes a fused epilogue comes from cross-compiling it with Triton "
            f"{installed_versions()['triton']}, for {which}. For the others it is estimated."
        )

    def _is_beyond_doubt(self, kernel: _Kernel) -> bool:
        """Whether the estimate gives the same verdict for a tile half as large and for one twice as large."""
        problem, config = kernel
        side = next(name for name, knob in knobs_of(type(config)).items() if knob.is_tile)
        size = getattr(config, side)
        resized = ConfigArray.of(type(config), [replace(config, **{side: other}) for other in (size // 2, size * 2)])
        halved, doubled = family_of(problem.op).autotuning.likely_fuses(resized, problem, self._compilers.gpu)
        return bool(halved == doubled)


def _worth_compiling(stock: list[Config], timings: Timings) -> list[Config]:
    return list(dict.fromkeys([*near_the_best(timings), *fastest(stock, timings, 1)]))
