"""Each flat list that Inductor has, and which branches of its code are taken for one."""

import ast
import re
from dataclasses import dataclass, replace

from autotune_configs.conditions import Condition
from autotune_configs.names import VENDORS
from tuner.families.gemm.rules import GEMM_OPS

GEMM_LISTS = {"mm": "mm_configs", "scaled_mm": "scaled_mm_configs", "int_mm": "int8_mm_configs"}

_HIP = re.compile(r"torch\.version\.hip|IS_ROCM|is_hip|is_rocm|inductor_meta\.get\('is_hip'.*")
_ATOMIC = re.compile(r"inductor_meta\.get\('atomic_add_found'.*")
# The lists that matter are those of max-autotune, for ordinary kernels.
_ALWAYS = re.compile(
    r"inductor_meta\.get\('(max_autotune|autotune_pointwise)'.*"
    r"|max_autotune_enabled|len\(configs\) > 1|'x' in size_hints"
)
_NEVER = re.compile(
    r"torch\.(xpu\.\w+\(\)|version\.xpu)|disable_pointwise_autotuning\(.*|triton_meta\.get\('native_matmul'.*"
)


@dataclass(frozen=True)
class Slot:
    """An `atomic` slot holds only what kernels with atomics get on top of the plain slot."""

    vendor: str
    op: str
    dims: int = 1
    atomic: bool = False

    @property
    def is_gemm(self) -> bool:
        return self.op in GEMM_OPS

    @property
    def ops(self) -> tuple[str, ...]:
        return ("mm", "addmm", "bmm") if self.op == "mm" else (self.op,)

    @property
    def when(self) -> Condition:
        dims: Condition = {"dims": {"min": self.dims, "max": self.dims}} if self.op == "pointwise" else {}
        return dims | ({"atomic": True} if self.atomic else {})

    @property
    def suffix(self) -> str:
        return (f"-{self.dims}d" if self.op == "pointwise" else "") + ("-atomic" if self.atomic else "")

    @property
    def plain(self) -> "Slot":
        return replace(self, atomic=False)

    @property
    def of_other_vendor(self) -> "Slot":
        return replace(self, vendor="cuda" if self.vendor == "rocm" else "rocm")

    @property
    def name(self) -> str:
        return self.op + self.suffix

    @property
    def vendor_name(self) -> str:
        return "ROCm" if self.vendor == "rocm" else "CUDA"

    def __str__(self) -> str:
        return f"the {self.vendor_name} {self.name} list"

    def passes(self, test: ast.expr) -> bool | None:
        """None where it depends on something that is not known of the slot."""
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=inner) | ast.Compare(inner, [ast.Is()], [ast.Constant(None)]):
                verdict = self.passes(inner)
                return None if verdict is None else not verdict
            case ast.Compare(inner, [ast.IsNot()], [ast.Constant(None)]):
                return self.passes(inner)
            case ast.BoolOp(op=operator, values=values):
                deciding, verdicts = isinstance(operator, ast.Or), [self.passes(value) for value in values]
                return deciding if deciding in verdicts else None if None in verdicts else not deciding
        return self._passes_plain(ast.unparse(test))

    def _passes_plain(self, test: str) -> bool | None:
        known = ((_HIP, self.vendor == "rocm"), (_ATOMIC, self.atomic), (_ALWAYS, True), (_NEVER, False))
        if self.op == "pointwise" and (dims := re.fullmatch(r"len\(size_hints\) == (\d)", test)):
            return int(dims[1]) == self.dims
        if axis := re.fullmatch(r"'([yz])' (not )?in size_hints", test):
            return ("xyz".index(axis[1]) < self.dims) != bool(axis[2])
        return next((verdict for pattern, verdict in known if pattern.fullmatch(test)), None)


SLOTS = tuple(
    slot
    for vendor in VENDORS
    for slot in (
        *(Slot(vendor, op) for op in GEMM_LISTS),
        *(Slot(vendor, "pointwise", dims, atomic) for dims in (1, 2, 3) for atomic in (False, True)),
        *(Slot(vendor, "reduction", 1, atomic) for atomic in (False, True)),
        Slot(vendor, "persistent_reduction"),
    )
)
