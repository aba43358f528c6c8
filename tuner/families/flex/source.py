"""What the source of a rendered flex attention template says.

The generated table carries this file, so it imports only the standard library and other files that the table carries.
"""

import hashlib
import re

from tuner.families.flex.tiles import FLEX_BACKWARD, FLEX_DECODE, FLEX_FORWARD

_CONSTANT = re.compile(r"^ +(\w+) : tl\.constexpr = (.*)$", re.MULTILINE)
_SET_BY_A_CONFIG = re.compile(r"BLOCK_[MN][12]?|SAFE_M_BOUNDARY|kpack|matrix_instr_nonkdim|waves_per_eu|INDEX_DTYPE")
_SIZE_OR_STRIDE = re.compile(r"^    (?:Z\w*|H\w*|Q_LEN|KV_LEN|stride_q\w*, .*|stride_k\w*, .*) = .*$", re.MULTILINE)
_OF_THE_USERS_FUNCTIONS = re.compile(r"^ +(?:tmp\d+|mask_mod_output|post_mod_scores) = .*tmp.*$", re.MULTILINE)
_NUMBERED_NAME = re.compile(r"\b(tmp|ks|s|in_ptr)\d+\b")


def flex_op_of(source: str) -> str | None:
    """None for any other kernel."""
    if "@triton_heuristics.template(" not in source or "arg_KV_NUM_BLKS" not in source:
        return None
    if "arg_DELTA" in source:
        return FLEX_BACKWARD
    return FLEX_DECODE if "SPLIT_KV" in flex_constants(source) else FLEX_FORWARD


def flex_constants(source: str) -> dict[str, str]:
    """The options that the template was rendered with."""
    return dict(_CONSTANT.findall(source))


def flex_key(source: str) -> str:
    """A hash of the kernel's dtype, sizes, strides, options, and mask and score functions. Stored pins depend on it.

    It leaves out the config and any fused epilogue, so a choice that Inductor has just rendered has the key of the
    kernel that it will become.
    """
    options = sorted(item for item in flex_constants(source).items() if not _SET_BY_A_CONFIG.fullmatch(item[0]))
    _, kernel, helpers = source.rpartition("@triton_heuristics.template(")[2].split("@triton.jit", 2)
    dtype = re.findall(r"'arg_Q': '(\S+)'", source)[:1]
    lines = [*_SIZE_OR_STRIDE.findall(kernel), *_OF_THE_USERS_FUNCTIONS.findall(helpers)]
    text = _NUMBERED_NAME.sub(r"\1", "\n".join([*dtype, *map(str, options), *map(str.strip, lines)]))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
