"""What every op of every family must do. A new family is tested here as soon as it is registered."""

import ast
import functools
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import asdict, astuple

from autotune_configs.conditions import matches
from autotune_configs.configs import knobs_of, make_config
from autotune_configs.load import load_tree
from autotune_configs.regions import Regions
from autotune_configs.sets import ConfigFile, ConfigSet, ConfigTree
from autotune_configs.traits import Choice, Flag, UndeclaredTrait
from autotune_configs.write import write_file
from roofline.gpus import find_gpu
from roofline.pruning import prune
from tests import toy_family
from tuner.families import FAMILIES, SCHEMAS, clamped, estimator_for, family_of
from tuner.legality import probes
from tuner.records import Record, columns_for, format_record, known_columns, parse_record
from tuner.results import Timing
from tuner.review.samples import sample_shapes
from tuner.table import render_table, tried_configs

ROOT = Path(__file__).resolve().parents[3]
EVERY_FAMILY = [*FAMILIES.values(), toy_family.FAMILY]
EVERY_OP = {op.name: op for family in EVERY_FAMILY for op in family.ops}
GPUS = [find_gpu("H100 SXM"), find_gpu("MI300X")]

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture(params=EVERY_OP)
def op(request):
    return EVERY_OP[request.param]


@pytest.fixture(params=GPUS, ids=lambda gpu: gpu.arch)
def gpu(request):
    return request.param


def a_set(configs=(), **keys):
    return ConfigSet(name="set", evidence="predicted", source="a test", configs=tuple(configs), **keys)


@functools.cache
def problems(op, gpu):
    """The hardest shape, and two of usual sizes."""
    return [probes(op, {}, gpu)[0], *sample_shapes(op, a_set(), gpu, 2)]


@functools.cache
def pruned(problem, gpu):
    estimator = estimator_for(problem.op, gpu, "none")
    return prune(estimator.model.space(problem, gpu), problem, estimator)


def some(configs, count=12):
    return [configs[index] for index in np.unique(np.linspace(0, len(configs) - 1, count).astype(int))]


def kept(problem, gpu, count=12):
    return some(pruned(problem, gpu).configs.take(pruned(problem, gpu).kept), count)


def test_a_problem_has_exactly_the_declared_traits(op, gpu):
    assert len(problems(op, gpu)) == 3
    for problem in problems(op, gpu):
        traits = problem.traits()
        assert isinstance(problem, family_of(op.name).problem_type)
        assert traits.keys() == op.schema.traits_by_name.keys()
        for trait in op.schema.traits:
            if isinstance(trait, Choice):
                assert traits[trait.name] in trait.possible_values
            else:
                assert type(traits[trait.name]) is (bool if isinstance(trait, Flag) else int)


def test_an_undeclared_trait_raises(op):
    undeclared = {"no_such_trait": {"min": 2}}
    regions = Regions(op.schema)
    for use in (op.schema.in_order, regions.volume, functools.partial(regions.intersect, {})):
        with pytest.raises(UndeclaredTrait):
            use(undeclared)
    with pytest.raises(UndeclaredTrait):
        regions.subtract({}, [undeclared])


def test_probes_and_samples_lie_within_their_condition(op, gpu):
    for size in op.schema.sizes_of(problems(op, gpu)[0]):
        if not size.product_of:
            when = {size.name: {"min": 100, "max": 900}}
            found = [*probes(op, when, gpu), *sample_shapes(op, a_set(when=when), gpu, 3)]
            assert found
            assert all(matches(when, problem.traits()) for problem in found)


def test_a_row_reads_back_as_it_was_written(op, gpu):
    for problem in problems(op, gpu):
        for config in [None, *kept(problem, gpu)]:
            record = Record(problem, config, Timing(12.5), line=2)
            cells = format_record(record)
            assert cells.keys() <= set(columns_for([op.name]))
            assert parse_record(cells, 2, known_columns()) == record


def test_the_space_is_clamped_and_has_no_config_twice(op, gpu):
    for problem in problems(op, gpu):
        space = pruned(problem, gpu).configs
        assert space.kind is op.config_type
        assert np.unique(space.columns, axis=1).shape[1] == len(space)
        for config in some(space):
            assert clamped(config, problem, gpu.arch) == config == make_config(op.config_type, config.knobs())
            assert config.form() == problem.form()


def test_clamping_twice_changes_nothing(op, gpu):
    for tuned_on, used_on in itertools.permutations(problems(op, gpu), 2):
        for config in kept(tuned_on, gpu):
            once = clamped(config, used_on, gpu.arch)
            assert clamped(once, used_on, gpu.arch) == once


def test_the_table_never_drops_a_config_that_the_model_allows(op, gpu):
    rules = family_of(op.name).rules
    for problem in problems(op, gpu):
        legal = pruned(problem, gpu).configs.take(pruned(problem, gpu).legal)
        for config in some(legal, 40):
            assert rules.fits(gpu.arch, op.name, config.knobs(), problem.traits(), gpu.shared_bytes_per_block)


def test_the_model_keeps_something_and_never_beats_the_roofline(op, gpu):
    for problem in problems(op, gpu):
        found = pruned(problem, gpu)
        assert found.kept.any()
        assert np.isfinite(found.times_us[found.legal]).all()
        assert (found.times_us >= op.model.floor_us(problem, gpu)).all()
        assert op.model.counts(problem).bytes > 0
        assert family_of(op.name).autotuning.likely_fuses(found.configs, problem, gpu).shape == found.kept.shape
        assert all(found.verdict(index) != "keep" for index in np.flatnonzero(~found.kept)[:12])


def test_the_model_gives_the_inputs_that_its_physics_declares(op, gpu):
    problem = problems(op, gpu)[0]
    assert op.name in op.model.OPS
    assert family_of(op.name).name == op.model.FAMILY  # or it would be given another family's calibrations
    for physics in op.model.PHYSICS:
        estimate = op.model.estimate(pruned(problem, gpu).configs.take(np.arange(3)), problem, gpu, physics=physics)
        inputs = physics.inputs
        assert set(inputs.knobs) <= set(knobs_of(op.config_type))
        assert set(inputs.terms) <= estimate.terms_us.keys() <= {*inputs.terms, *inputs.optional_terms}
        assert estimate.features().keys() >= {*inputs.shape_features, *inputs.config_features}


def test_a_set_goes_through_yaml_to_the_table(op, gpu, tmp_path):
    problem = problems(op, gpu)[1]
    size = op.schema.sizes_of(problem)[0].name
    entry = a_set(kept(problem, gpu, 3), when={size: {"max": problem.traits()[size]}})
    write_file(tmp_path, ConfigFile(arch=gpu.arch, op=op.name, role="tuned", sets=(entry,)), SCHEMAS)
    tree = load_tree(tmp_path, SCHEMAS)
    assert [set(loaded.configs) for file in tree for loaded in file.sets] == [set(entry.configs)]
    assert set(tried_configs(tree, gpu, problem)) == set(entry.configs)

    table = {}
    exec(render_table(tree), table)
    shape = {name: value for name, value in asdict(problem).items() if name in {"dtype", *problem.traits()}}
    offered = table["candidates"](gpu.arch, op.name, **shape)
    assert {op.config_type(**knobs) for knobs in offered} == set(entry.configs)


def test_problems_and_configs_have_distinct_names_and_keys(op, gpu):
    assert len({problem.search_key() for problem in problems(op, gpu)}) == len(set(problems(op, gpu)))
    configs = kept(problems(op, gpu)[0], gpu)
    assert len(set(map(str, configs))) == len(set(map(astuple, configs)))


def test_the_table_without_sets_offers_nothing(op, gpu):
    assert tried_configs(ConfigTree(), gpu, problems(op, gpu)[0]) == []


# Triton's own launch options, which any kernel may have.
TRITON_OPTIONS = {"num_warps", "num_stages", "waves_per_eu", "matrix_instr_nonkdim", "kpack"}
MAY_NAME_A_FAMILY = {
    "autotune_configs/inductor_tables.py",  # generated from them
    "tuner/families/__init__.py",  # the registration
    "tuner/evaluation/gemm_winners.py",  # `benchmark --winners` is about GEMM tiles
    "tuner/checks/hardware_tasks.py",  # it tests the clock on a GEMM
    "tuner/commands/verify_command.py",  # `--op` defaults to mm
}


def names_used(path):
    """The modules that a file imports, and its attributes and whole strings."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute):
            yield f".{node.attr}"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_no_code_outside_a_familys_folder_names_it(family):
    knobs = {knob for op in family.ops for knob in knobs_of(op.config_type)} - TRITON_OPTIONS
    words = [
        *(op.name for op in family.ops),
        *(rf"\.?{knob}" for knob in knobs),
        rf"tuner\.families\.{family.name}\b.*",
    ]
    is_familys = re.compile("|".join(words), re.IGNORECASE).fullmatch
    folders = tuple(f"tuner/families/{name}/" for name in FAMILIES)
    found = []
    for package in ("autotune_configs", "roofline", "tuner"):
        for path in (ROOT / package).rglob("*.py"):
            place = path.relative_to(ROOT).as_posix()
            if place not in MAY_NAME_A_FAMILY and not place.startswith(folders):
                found += [f"{place}: {name}" for name in names_used(path) if is_familys(name)]
    assert found == []
