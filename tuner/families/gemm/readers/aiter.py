"""The GEMMs in the tables of ROCm's aiter, tuned or not, and in its log. Each is `x @ weight.T`.

aiter has a table for each kind of GEMM, and often only the table's name, such as `a8w8_blockscale_tuned_gemm.csv`,
tells the dtype and the scaling. Its log names the table that it looked in.
"""

import re
from collections.abc import Collection, Mapping

from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from tuner.families.gemm.assumptions import completed_row
from tuner.families.gemm.parsing import TRANSPOSE_COLUMNS, parse_gemm
from tuner.families.gemm.readers.aten import ROCM_BLOCK_SCALING, skip_batched_8_bit
from tuner.families.reading import logged_dtype
from tuner.formats.cells import TRUTH
from tuner.formats.log_scan import LineFormat, skip_comment
from tuner.formats.numbers import to_int
from tuner.formats.tally import Skipped, Tally

_OWN_COLUMNS = {"scaleab", "bpreshuffle", "q_dtype_w", "w_scale_block", "cu_num", "solidx", "kernelid"}
_FOREIGN_COLUMNS = {"op", "layout", *TRANSPOSE_COLUMNS}  # a file with these has been rewritten, whatever its name
_TABLE_NAME = re.compile(r"(?<![a-z\d])a\d{1,2}w\d{1,2}|untuned_(batched_)?gemm|bf16_tuned_(batched_)?gemm")
_OPERAND_BITS = re.compile(r"(?<![a-z\d])a(\d{1,2})w(\d{1,2})")
_BLOCK_SCALED = re.compile(r"block_?scale|mxscale|mxfp8")
_SIXTEEN_BIT = re.compile(r"a16w16|bf16_(un)?tuned|(^|[^a-z\d_])bf16")
_EIGHT_BIT = ("fp8", "int8")

# Its wordings begin with `shape is M:8`, `shape M:8` or `using torch solution:0 for M=8`.
_LINE_START = re.compile(r"\bshape (?:is )?(?=[bm]: ?-?\d)|\b(?:solution|solidx)\b[^ ]{0,20} for (?=m=-?\d)")
_SETTING = re.compile(r"\b(b|m|n|k|dtype|otype|q_dtype_w|bias|scaleab|bpreshuffle)(?:: ?|=| is )['\"]?([-\w.]+)")
_NAMED_TABLE = re.compile(r"\bin (?:\S*[/\\])?([^\s/\\]+\.csv|ckgemm or asmgemm|ckgemm|asmgemm)")
_UNNAMED_TABLES = {"ckgemm": "a8w8", "asmgemm": "a8w8", "ckgemm or asmgemm": "a4w4"}  # as older versions call them
_RENAMED = {"b": "batch", "otype": "outdtype"}


class AiterLog(LineFormat):
    """Lines such as `[aiter] shape is M:20, N:300, K:100, not found tuned config in a8w8_tuned_gemm.csv`."""

    NAME = "an aiter log"
    MARKERS = ("shape is ", "shape m:", "shape b:", " for m=")
    SIGNATURE = "[aiter"

    def read(self, text: str, line: int) -> bool:
        lowered = text.lower()
        if "aiter" not in lowered and "tuned" not in lowered and "scaleab" not in lowered:
            return False
        start = _LINE_START.search(lowered)
        if not start:
            return False
        skip_comment(text)
        call = lowered[start.end() :]
        values: dict[str, str] = {}
        for name, value in _SETTING.findall(call):
            values.setdefault(_RENAMED.get(name, name), value)  # the sizes of the nearest tuned shape may follow
        table = _NAMED_TABLE.search(call)
        states_dtype = "dtype" in values or "q_dtype_w" in values
        if not (values.keys() >= {"m", "n", "k"} and (states_dtype or "tuned" in call)):
            raise Skipped("it is cut short: a size or the kind of GEMM is missing")
        table_name = _UNNAMED_TABLES.get(table[1], table[1]) if table else ""
        cells = aiter_cells(values, table_name, self.tally)
        if "outdtype" in cells:
            self.tally.ignore("otype")
        self.tally.add(completed_row(parse_gemm(None, cells["dtype"], cells), cells, self.tally))
        return True


def is_aiter_table(names: Collection[str], file_name: str) -> bool:
    """Whether a table is aiter's, by its columns or by its file's name. Many have no column but the sizes."""
    if not _FOREIGN_COLUMNS.isdisjoint(names):
        return False
    return not _OWN_COLUMNS.isdisjoint(names) or bool(_TABLE_NAME.search(file_name))


def aiter_cells(values: Mapping[str, str], table_name: str, tally: Tally) -> dict[str, str]:
    """A row of one of aiter's tables, named as our columns. What has no bearing on them is passed on as it is."""
    cells = dict(values)
    weight_dtype = cells.pop("q_dtype_w", "")
    stated_dtype = weight_dtype or cells.get("dtype")
    if not stated_dtype and ("dtype" in values or "q_dtype_w" in values):
        raise InputError("dtype is missing")
    kind = f"{table_name} {cells.get('kernelname', '')}"
    if not _SIXTEEN_BIT.search(table_name):  # such a table may be named after a model whose other layers are fp4
        _skip_untuned_kind(kind)
    dtype = logged_dtype(stated_dtype) if stated_dtype else _implied_dtype(kind, tally)
    if dtype in _EIGHT_BIT:
        if cells.get("w_scale_block"):
            raise Skipped(ROCM_BLOCK_SCALING)
        batch = to_int("B", cells.get("batch") or "1")
        skip_batched_8_bit(dtype, None if batch == 1 else batch)
        if weight_dtype or not stated_dtype:  # the a8w8 kernels scale each token and each channel
            cells.setdefault("scaling", "rowwise")
    if _take_switch(cells, "bpreshuffle") or "preshuffle" in table_name:
        tally.warn("aiter's preshuffling of weights is ignored, since Inductor has none")
    if _take_switch(cells, "scaleab") and dtype != "fp8":
        tally.ignore("scaleAB")
    if cells.get("outdtype") == stated_dtype:
        cells.pop("outdtype", None)
    layout = "nt" if dtype == "fp8" else tally.unstated_layout("nt", "as aiter keeps its weights")
    return cells | {"dtype": dtype, "layout": layout}


def _implied_dtype(kind: str, tally: Tally) -> str:
    """The dtype that a table's name implies. Between dtypes of that width, the user's choice decides."""
    if "a8w8" in kind:
        # The plain kernels were for int8 alone until their tables gained a column for the dtype.
        usual, other = ("fp8", "int8") if "preshuffle" in kind or "fp8" in kind else ("int8", "fp8")
    elif _SIXTEEN_BIT.search(kind):
        usual, other = "bf16", "fp16"
    elif "fp4" in kind:
        raise Skipped("fp4 with block scaling is not tuned")
    else:
        return tally.unstated_dtype()
    if tally.dtype in (usual, other):
        return tally.dtype
    tally.warn(f"assuming {usual} from the name of aiter's table, which has no dtype; `shapes --dtype` sets it")
    return usual


def _skip_untuned_kind(kind: str) -> None:
    """Raise `Skipped` for block scaling, or for other bits of activations and weights, as in `a4w4` or `a16w8`."""
    found = _OPERAND_BITS.search(kind)
    widths = {int(bits) for bits in found.groups()} if found else {8}
    if min(widths) < 8:
        raise Skipped(f"fp{min(widths)} with block scaling is not tuned")
    if len(widths) > 1:
        raise Skipped("the operands' dtypes differ")
    if _BLOCK_SCALED.search(kind):
        raise Skipped(ROCM_BLOCK_SCALING)


def _take_switch(cells: dict[str, str], name: str) -> bool:
    return TRUTH[one_of(name, cells.pop(name, "") or "false", tuple(TRUTH))]
