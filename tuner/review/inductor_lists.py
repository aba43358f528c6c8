"""All that Inductor tries on a shape, as far as that can be told without torch."""

from typing import NamedTuple

from autotune_configs import offers
from autotune_configs.conditions import Traits
from autotune_configs.configs import Config
from autotune_configs.problems import Problem
from autotune_configs.sets import ConfigTree
from roofline.gpus import Gpu
from tuner.families import OPS, family_of
from tuner.results import templates_of
from tuner.review.set_index import SetIndex
from tuner.table import stock_configs
from tuner.table.data import table_of


class Candidates(NamedTuple):
    configs: list[Config]
    of_sets: list[Config]  # those that the tree's sets offer; the others are Inductor's own
    is_library: bool = False  # a set leaves only the library


class Lists:
    """What one tree makes Inductor try on one GPU, for one op."""

    def __init__(self, tree: ConfigTree, gpu: Gpu, op: str, variant: str | None) -> None:
        self.tree, self._gpu, self._variant, self._table = tree, gpu, variant, table_of(tree)
        self._indexes = {
            place: SetIndex([(entry.get("when", {}), entry.get("within", [])) for entry in entries], OPS[op].schema)
            for place, entries in self._table.sets.items()
            if place[0] in (gpu.arch, gpu.vendor) and place[1] == op
        }

    def of_max_autotune(self, problem: Problem) -> Candidates:
        gpu, traits = self._gpu, problem.traits()
        machine = offers.Machine(gpu.arch, gpu.name, gpu.triton or None)
        offer = offers.offer(self._table_near(traits), machine, problem.op, traits, self._variant, symbolic=False)
        own = self._own_that_fit(problem)
        # A template that needs a switch is taken to be on where a set has configs for it.
        rules = family_of(problem.op).rules
        switched_on = {rules.template_of(knobs) for knobs in offer.configs} - {offers.USUAL_TEMPLATE}
        offer = offer.among(templates_of(own) | switched_on, rules)
        ours = [OPS[problem.op].config_type.from_knobs(knobs) for knobs in offer.configs]
        kept = [config for config in own if not offer.replaces_list_of(config.template())]
        return Candidates(list(dict.fromkeys([*kept, *ours])), ours, offer.is_library)

    def _own_that_fit(self, problem: Problem) -> list[Config]:
        gpu, family, traits = self._gpu, family_of(problem.op), problem.traits()
        own = inductors_own(self.tree, gpu, problem)
        if family.computed_stock:
            return own
        listed = family.rules.with_other_templates(gpu.arch, problem.op, [config.knobs() for config in own], traits)
        here = {**traits, "triton": gpu.triton}
        fitting = [knobs for knobs in listed if offers.fits(self._table, gpu.arch, problem.op, knobs, here)]
        return list(map(OPS[problem.op].config_type.from_knobs, fitting))

    def of_plain_compile(self, problem: Problem, default: list[Config]) -> Candidates:
        """What is tried for a user who lets unmeasured sets replace the `default` too."""
        if OPS[problem.op].has_library:
            return Candidates([], [])
        gpu, traits = self._gpu, problem.traits()
        machine = offers.Machine(gpu.arch, gpu.name, gpu.triton or None, unmeasured=True)
        offered = offers.tried(self._table_near(traits), machine, problem.op, traits, self._variant, offers.PLAIN)
        if default:  # the hook never offers more configs than Inductor had
            offered = offered[: len(default)]
        ours = [OPS[problem.op].config_type.from_knobs(knobs) for knobs in offered]
        return Candidates(ours or default, ours)

    def _table_near(self, traits: Traits) -> offers.Table:
        """The table without the sets that are sure to miss this shape, so that a large tree costs no more."""
        sets = self._table.sets
        near = {place: [sets[place][at] for at in index.near(traits)] for place, index in self._indexes.items()}
        return self._table._replace(sets=near)


def inductors_own(tree: ConfigTree, gpu: Gpu, problem: Problem) -> list[Config]:
    """Inductor's own list. Where that is code, this is the stock file's constants and an approximation of the rest."""
    computed = family_of(problem.op).computed_stock
    if not computed or family_of(problem.op).computed_stock_is_whole:
        return stock_configs(tree, gpu, problem)
    file = tree.find(gpu.vendor, problem.op, "stock")
    if file is None:
        return []
    constants = [config for entry in file.sets if entry.covers(problem) for config in entry.configs]
    listed = [computed.as_listed(config, problem, gpu) for config in (*computed.entries(problem, gpu), *constants)]
    return list(dict.fromkeys(config for config in listed if config))


def as_listed(config: Config, problem: Problem, gpu: Gpu) -> Config | None:
    """What Inductor makes of an entry of its own list; None if it drops it."""
    family = family_of(problem.op)
    if family.computed_stock:
        return family.computed_stock.as_listed(config, problem, gpu)
    knobs = family.rules.as_inductor_lists(gpu.arch, problem.op, config.knobs(), problem.traits())
    return config.from_knobs(knobs) if knobs else None
