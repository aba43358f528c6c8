"""Worker tasks that check flex attention kernels, and lower them under a table."""

import re

import torch
from torch.nn.attention.flex_attention import create_block_mask

from tuner.captures.model import TensorSpec
from tuner.families.flex import operands
from tuner.families.flex.lowering import lower
from tuner.families.flex.masks import block_ranges, visible_keys
from tuner.families.flex.programs import traced_program
from tuner.families.flex.source import flex_key
from tuner.families.flex.template import config_in
from tuner.inductor import setup
from tuner.inductor.arguments import describe_arguments
from tuner.inductor.binaries import Rejected
from tuner.inductor.codegen import Stop
from tuner.workers.tasks import measuring
from tuner.workers.tasks.compiling import kernel_for
from tuner.workers.tasks.verifying import installed


def errors(problem, configs):
    return [timing.error for timing in measuring.measure(problem, configs, None).timings.values()]


def errors_with_one_result_spoilt(problem, config):
    """For each of the kernel's results in turn, what the check says if its reference is a tenth too large."""
    found = []
    for expected in measuring._operands_for(problem).expected:
        expected *= 1.1
        try:
            measuring.checked_launch(problem, config)
            found.append("")
        except Rejected as error:
            found.append(str(error))
        expected /= 1.1
    return found


def counts_of_blocks(problem):
    """The partial and full blocks of each row: ours, torch's, and those made up from a capture of torch's."""

    def mask_mod(batch, head, query, key):
        first, last = visible_keys(problem, query)
        return (first <= key) & (key <= last)

    mask = create_block_mask(mask_mod, None, None, problem.q_len, problem.kv_len, "cpu", problem.mask_block)
    counts = [mask.kv_num_blocks, mask.full_kv_num_blocks]
    specs = describe_arguments(counts, with_bounds=True)
    assert all(isinstance(spec, TensorSpec) for spec in specs)
    made_up = [operands._counts(spec, mask.kv_indices.shape[-1]) for spec in specs]
    ranges = block_ranges(problem)
    full = ranges.end_full - ranges.first_full
    ours = [torch.tensor(ranges.end - ranges.first - full), torch.tensor(full)]
    return [[part.flatten().tolist() for part in parts] for parts in (ours, counts, made_up)]


def rewritten_and_emitted(installation, problem, config):
    """The kernel's code as the tuner times it, and as Inductor writes it under the table."""
    kernel = kernel_for(problem)
    with installed(installation):
        emitted = kernel.as_emitted(config, False)
    codes = []
    for rendered in (kernel.render(config), emitted):
        code = rendered.autotuner.fn.src
        codes.append(re.sub(r"def \w+\(", "def (", code, count=1))
        options = rendered.autotuner.triton_meta.get("backend_options")
        codes[-1] += f"{rendered.config.num_stages} {rendered.config.num_warps} {options}"
    return codes


def key_of(problem):
    return flex_key(kernel_for(problem)._template.source)


def offered(installation, problem, mode, kernel_options=None):
    found = []

    def note_and_stop(sources):
        found.extend(config_in(source, problem, setup.role.gpu.arch) for source in sources)
        raise Stop("", {})

    traced = traced_program(problem, kernel_options)
    with installed(installation):
        lower(traced, problem, mode, note_and_stop)
    return found


def plain_defaults(problems):
    from tuner.families.flex.lowering import inductors_entries

    return [inductors_entries(problem, "plain")[0] for problem in problems]
