"""Step 3: reading problems, and making them up for checks."""

from autotune_configs.names import one_of
from tests.toy_family.types import DIRECTIONS, ScanProblem
from tuner.families.base import Shapes, size_within
from tuner.formats.cells import MAX_ELEMENTS, check_sizes, complete_cells


class ScanShapes(Shapes):
    def parse(self, op, dtype, cells):
        values = complete_cells(ScanProblem, cells, direction="forward") | {"op": op, "dtype": dtype}
        check_sizes({name: values[name] for name in ("rows", "length")}, MAX_ELEMENTS)
        return ScanProblem(**values | {"direction": one_of("direction", values["direction"], DIRECTIONS)})

    def probes(self, op, when, gpu, configs):
        sizes = size_within(when, "rows", 1024), size_within(when, "length", 4096)
        others = when.get("direction", DIRECTIONS)[0], when.get("exclusive", False)
        widest_first = [dtype for dtype in ("fp32", "fp16") if dtype in when.get("dtype", op.dtypes)]
        return [ScanProblem(op.name, dtype, *sizes, *others) for dtype in widest_first]

    def usual_sizes(self, problem):
        return {"rows": (16, 1 << 14), "length": (64, 1 << 16)}
