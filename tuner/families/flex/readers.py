"""Flex attention in AUTOTUNE logs, which give its tensors and options, and never its mask or score function."""

from collections.abc import Sequence

from msgspec.structs import replace

from autotune_configs.configs import Config, make_config
from autotune_configs.errors import InputError
from autotune_configs.problems import Problem
from tuner.families.flex.shapes import checked
from tuner.families.flex.tiles import FLEX_DECODE, FLEX_OPS, common_mask_block
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem
from tuner.families.reading import AutotuneChoice, CallReader, LoggedTensors, Readers, logged_dtype
from tuner.formats.tally import Skipped, Tally


class FlexCalls(CallReader):
    NOUN = "flex attention call"
    OP_NAMES = FLEX_OPS
    ASSUMPTION = "a log does not give flex attention's mask or score function, so it is read as dense with none"

    def problem(self, op_name: str, tensors: LoggedTensors) -> FlexProblem:
        """In decode, the query is split by KV heads."""
        if [len(tensor.sizes) for tensor in tensors[:3]] != [5 if op_name == FLEX_DECODE else 4, 4, 4]:
            raise Skipped("flex attention with tensors of other dimensions than Inductor's")
        query, (_, kv_heads, kv_len, v_dim) = tensors[0].sizes, tensors[2].sizes
        q_heads = query[1] * query[2] if op_name == FLEX_DECODE else query[1]
        dtype = logged_dtype(tensors[0].dtype)
        return _checked(FlexProblem(op_name, dtype, query[0], q_heads, kv_heads, query[-2], kv_len, query[-1], v_dim))

    def autotuned_problem(self, op_name: str, tensors: LoggedTensors, choices: Sequence[AutotuneChoice]) -> Problem:
        problem = self.problem(op_name, tensors)
        settings = choices[0].settings() if choices else {}
        # The block of a call without a mask has too many digits to be among the settings.
        kv_block = settings.get("sparse_kv_block_size", problem.mask_block)
        q_block = kv_block if op_name == FLEX_DECODE else settings.get("sparse_q_block_size", kv_block)
        uses_tf32 = problem.dtype == "fp32" and "tf32" in _text(choices)
        dtype = "tf32" if uses_tf32 else problem.dtype
        return _checked(replace(problem, dtype=dtype, mask_block=common_mask_block(q_block, kv_block)))

    def choice_config(self, problem: Problem, choice: AutotuneChoice, tally: Tally) -> Config | None:
        config_type, settings = CONFIG_TYPES[problem.op], choice.settings()
        knobs = {name: settings[name] for name in config_type.__struct_fields__ if name in settings}
        if problem.op == FLEX_DECODE:
            knobs.pop("block_m", None)  # which is all the rows
        if not knobs:
            raise Skipped("a choice without its config, which older versions do not print")
        tally.warn("Inductor times flex attention with every block both partial and full, which misranks configs")
        return make_config(config_type, knobs)


def _text(choices: Sequence[AutotuneChoice]) -> str:
    return choices[0].description if choices else ""


def _checked(problem: FlexProblem) -> FlexProblem:
    try:
        return checked(problem)
    except InputError as error:
        raise Skipped(f"flex attention that is not tuned: {error.cause}") from None


READERS = Readers(calls=FlexCalls())
