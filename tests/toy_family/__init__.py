"""A made-up third family, a cumulative sum along rows, built by the recipe in docs/architecture.md.

It shares no size, knob or trait but `dtype` with a real family, so code that mistakes it for one fails.
"""

from tests.toy_family import model
from tests.toy_family.hook import scan_patches
from tests.toy_family.rules import ScanRules
from tests.toy_family.shapes import ScanShapes
from tests.toy_family.types import SCAN_SCHEMA, ScanProblem
from tuner.families.base import Family, Op

FAMILY = Family(
    name="toy",
    title="scan",
    problem_type=ScanProblem,
    ops=(Op(name="scan", dtypes=("fp16", "fp32"), schema=SCAN_SCHEMA, model=model),),
    shapes=ScanShapes(),
    rules=ScanRules(),
    hook=scan_patches,
)
