"""Find a flex attention problem in a captured launch. Only workers import this."""

from autotune_configs.errors import InputError
from autotune_configs.targets import TORCH_DTYPES
from tuner.captures.model import TensorSpec
from tuner.families.flex.shapes import checked
from tuner.families.flex.source import flex_constants, flex_key, flex_op_of
from tuner.families.flex.template import stated_size
from tuner.families.flex.tiles import FLEX_DECODE, common_mask_block
from tuner.families.flex.types import FlexProblem
from tuner.inductor.observing import Launch, LibraryCall

_COUNTS = ("arg_KV_NUM_BLKS", "arg_FULL_KV_NUM_BLKS")


def flex_in(call: Launch | LibraryCall, reference: str) -> FlexProblem | str | None:
    """The problem of a launch; or why it cannot be tuned; or None if it is of another family."""
    if not isinstance(call, Launch) or not (op := flex_op_of(call.source)):
        return None
    constants = flex_constants(call.source)
    if constants.get("USE_TMA") == "True" or "num_consumer_groups=" in call.source:
        return "flex attention with TMA or warp specialisation is not tuned"
    if call.args["arg_KV_NUM_BLKS"].dim() != 3 or call.args["arg_KV_IDX"].dim() != 4:
        return "its block mask is a view that cannot be made up"
    dtype = TORCH_DTYPES.get(str(call.args["arg_Q"].dtype), "")
    group, is_decode = int(constants["GQA_SHARED_HEADS"]), op == FLEX_DECODE
    batch, heads, q_len, kv_len = (
        stated_size(call.source, name, call.args)
        for name in (*(("Z", "HKV") if is_decode else ("ZQ", "HQ")), "Q_LEN", "KV_LEN")
    )
    kv_heads = heads if is_decode else heads // group
    kv_block = int(constants["SPARSE_KV_BLOCK_SIZE"])
    density = _density(call, -(-kv_len // kv_block))
    if density is None:
        return "the values of its block mask were not seen; make the mask outside the compiled function"
    problem = FlexProblem(
        op=op,
        dtype="tf32" if dtype == "fp32" and "tf32" in constants["FLOAT32_PRECISION"] else dtype,
        batch=batch,
        q_heads=kv_heads * group,
        kv_heads=kv_heads,
        q_len=q_len,
        kv_len=kv_len,
        qk_dim=int(constants["QK_HEAD_DIM"]),
        v_dim=int(constants["V_HEAD_DIM"]),
        mask_block=common_mask_block(kv_block if is_decode else int(constants["SPARSE_Q_BLOCK_SIZE"]), kv_block),
        kernel=reference,
        density=density,
        pin_key=flex_key(call.source),
    )
    try:
        return checked(problem)
    except InputError as error:
        return error.cause


def _density(launch: Launch, columns: int) -> float | None:
    """The share of blocks that are computed, to two digits so that it is the same from one capture to the next."""
    if columns == 1:
        return 1.0
    specs = dict(zip(launch.args, launch.described, strict=False))
    means = [spec.mean for name in _COUNTS if isinstance(spec := specs[name], TensorSpec) and all(spec.size)]
    if None in means:
        return None
    return min(max(float(f"{sum(filter(None, means)) / columns:.2g}"), 1e-6), 1.0)
