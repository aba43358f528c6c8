"""The shipped flex attention sets, and the report of a run."""

import csv

import pytest

from autotune_configs import inductor_tables
from autotune_configs.conditions import matches
from autotune_configs.load import SHIPPED_TREE, load_tree
from roofline.gpus import all_archs, find_gpu
from roofline.pruning import prune
from tools.flex.defaults import problems_for
from tuner.families import OPS, SCHEMAS, estimator_for, family_of
from tuner.families.flex import model
from tuner.families.flex.defaults import default_config, fits
from tuner.families.flex.types import CONFIG_TYPES, FlexProblem, ForwardConfig
from tuner.legality import probes
from tuner.records import Record, columns_for, format_record
from tuner.results import Timing

TREE = load_tree(SHIPPED_TREE, SCHEMAS)
SIZES = ("batch", "q_heads", "kv_heads", "q_len", "kv_len", "qk_dim", "v_dim")


def plain_offer(problem, gpu, **choices):
    shape = {name: getattr(problem, name) for name in ("dtype", *SIZES)}
    offered = inductor_tables.candidates(gpu.arch, problem.op, mode="plain", **choices, **shape)
    return [CONFIG_TYPES[problem.op](**knobs) for knobs in offered]


@pytest.mark.parametrize("arch", all_archs())
def test_wherever_a_default_overflows_a_config_that_fits_is_shipped(arch):
    """Where the compiler showed the model to be wrong, the sets say so in `unless`."""
    gpu = find_gpu(arch)
    runs_after_all = [
        (file.op, box) for file in TREE if file.arch == arch for entry in file.sets for box in entry.unless
    ]
    for problem in problems_for(gpu):
        is_excepted = any(op == problem.op and matches(box, problem.traits()) for op, box in runs_after_all)
        if not fits(default_config(problem, gpu), problem, gpu) and not is_excepted:
            assert fits(plain_offer(problem, gpu, unmeasured=True)[0], problem, gpu), problem


@pytest.mark.parametrize("arch", ["sm_86", "sm_89", "sm_120"])
def test_the_reported_backward_is_known_not_to_launch_and_its_neighbour_is_left_alone(arch):
    gpu, autotuning = find_gpu(arch), family_of("flex_attention").autotuning
    wide, usual = (FlexProblem("flex_attention_backward", "bf16", 2, 8, 8, 2048, 2048, n, n) for n in (256, 64))
    assert autotuning.default_cannot_launch(wide, gpu)
    assert not autotuning.default_cannot_launch(usual, gpu)
    assert plain_offer(usual, gpu) == []


def test_each_published_winner_cites_its_thread_and_is_not_pruned():
    sets = [(file, entry) for file in TREE if file.role == "published" for entry in file.sets]
    assert sets
    for file, entry in sets:
        assert (entry.evidence, entry.source[:27]) == ("imported", "https://github.com/pytorch/")
        gpu = find_gpu(file.arch)
        for problem in probes(OPS[file.op], entry.when, gpu):
            pruned = prune(model.space(problem, gpu), problem, estimator_for(file.op, gpu))
            assert set(entry.configs) <= set(pruned.configs.take(pruned.kept)), (file.path, entry.name)


def test_sdpa_is_reported_beside_the_gain_and_is_no_part_of_it(tmp_path, cli):
    problem = FlexProblem("flex_attention", "bf16", 2, 8, 8, 4096, 4096, 128, 128, "causal")
    times = {None: 400.0, ForwardConfig(128, 64, 3, 8): 1000.0, ForwardConfig(64, 64, 2, 4): 800.0}
    with (tmp_path / "times.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns_for([problem.op]))
        writer.writeheader()
        writer.writerows(format_record(Record(problem, config, Timing(time))) for config, time in times.items())
    cli("init", tmp_path / "tree")
    flags = ("--replay", tmp_path / "times.csv", "--configs", tmp_path / "tree", "--out", tmp_path / "run")
    tuned = cli("tune", "--gpu", "H100 SXM", "--op", problem.op, *flags)
    assert tuned.status == 0, tuned.err
    (line,) = (line for line in tuned.out.splitlines() if "against SDPA" in line)
    assert "0.500x" in line
    assert "1.250x" in tuned.out
