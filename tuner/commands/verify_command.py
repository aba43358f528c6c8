"""Show what Inductor offers and compiles with the table installed."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from autotune_configs.configs import Config, knobs_of
from autotune_configs.errors import TunerError
from autotune_configs.offers import PLAIN, USUAL_TEMPLATE
from tuner.commands import options

if TYPE_CHECKING:
    from tuner.checks.shape_check import ShapeCheck
    from tuner.workers.answers import Built


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_gpu(parser)
    add = parser.add_argument
    add("--op", default="mm", help="an op, or all (default: mm)")
    add("--workload", action="append", default=[], metavar="FILE_OR_NAME", help="where the sample shapes come from")
    options.add_layout(parser)
    add(
        "--shapes",
        type=options.positive,
        default=2,
        metavar="N",
        help="shapes to check for each op and mode (default: %(default)s)",
    )
    add("--variant", help="a variant to install, as in install(variant=...)")
    add("--replace", action="store_true", help="let measured sets replace Inductor's list, as in install(replace=True)")
    add("--unmeasured", action="store_true", help="let any set serve plain compile, as in install(unmeasured=True)")
    add("--rehearse", action="store_true", help="run torch.compile in Triton's interpreter; for tiny shapes only")
    options.add_configs(parser)


def run(arguments: argparse.Namespace) -> None:
    from tuner.checks.verify import verifying
    from tuner.formats.numbers import counted
    from tuner.legality import load_checked
    from tuner.run.settings import Settings, checked
    from tuner.workers.devices import present_gpu

    shared = {name: getattr(arguments, name) for name in ("op", "arch", "gpu", "workload", "variant", "rehearse")}
    settings = checked(Settings(**shared, layout=arguments.layout, max_shapes=arguments.shapes))
    named, checks = present_gpu(arguments.arch, arguments.gpu, arguments.configs), []
    tree = load_checked(arguments.configs)
    settings = replace(settings, configs=arguments.configs, arch=named.arch)
    with verifying(tree, named, settings, arguments.replace, arguments.unmeasured) as (gpu, pending):
        print(f"What Inductor does with the table installed, for {gpu.name} ({gpu.arch})", flush=True)
        for check in pending:
            _show(check)
            checks.append(check)
    if faults := sum(len(check.faults) for check in checks):
        raise TunerError(f"the table is not live as written: {counted(faults, 'fault')} above")
    if lost := sum(found.is_loss for check in checks for found in check.unfusable):
        raise TunerError(
            f"the table costs an epilogue fusion that Inductor has without it: {counted(lost, 'fault')} above"
        )
    if not any(check.builds or check.leaves_the_library for check in checks):
        why = "No set can be used for" if any(check.unused for check in checks) else "No set covers"
        print(f"\n{why} these shapes, so Inductor keeps its own lists.")
        return
    ran = "" if any(check.numbers is not None for check in checks) else " No kernel ran: this GPU is not present."
    print(f"\nThe table is live: its configs are offered, and compile with the knobs that they name.{ran}")


def _show(check: "ShapeCheck") -> None:
    from tuner.formats.text_table import text_table

    print(_headline(check))
    rows = []
    for config, builds in check.builds.items():
        resources = [cell for build in builds for cell in _resources(build)]
        rows.append([str(config), "-" if config.is_subgraph() else _knobs(builds[0], config), *resources])
    if rows:
        header = [
            "config",
            "the binary has",
            "shared",
            "registers",
            "spills",
            "fused shared",
            "registers",
            "fused spills",
        ]
        width = max(map(len, rows))
        print(text_table(header[:width], [row + ["-"] * (width - len(row)) for row in rows]))
    for note in _template_notes(check):
        print(note)
    if check.numbers == "" and not check.leaves_the_library:
        print("torch.compile gives the same numbers as eager")
    for found in check.unfusable:
        print(f"FAULT: {found}" if found.is_loss else found)
    for fault in check.faults:
        print(f"FAULT: {fault}")


def _template_notes(check: "ShapeCheck") -> Iterator[str]:
    from tuner.families import family_of

    switches = family_of(check.problem.op).switches
    for template in sorted({config.template() for config in check.unused} - {USUAL_TEMPLATE}):
        needed = " or ".join(str(switch) for switch in switches if template in switch.templates)
        yield f"The table's {template} configs need a torch with that template, and switching on {needed}"
    for template in sorted({config.template() for config in check.kept} if check.replaces else ()):
        yield f"Inductor keeps its {template} configs, since the set was not measured against them"


def _headline(check: "ShapeCheck") -> str:
    from tuner.families import OPS

    if check.mode == PLAIN and not (check.stock or check.offered):
        if OPS[check.problem.op].has_library:
            return "In plain compile: the library, as without the table"
        return "In plain compile: not checked, as it generates another kernel or one that always keeps its default"
    if check.mode != PLAIN and not check.stock:
        return f"\n{check.problem.op} {check.problem}: Inductor does not use this kernel for it"
    if check.leaves_the_library:
        what = "a set says that the library wins, which drops"
    elif not check.wanted:
        what = "none of the table's is offered, which leaves" if check.unused else "no set covers it, which leaves"
    else:
        what = f"the table's {len(check.wanted)} {'replace' if check.replaces else 'are added to'}"
    counts = f"{len(check.offered)} offered; {what} Inductor's {len(check.stock)}"
    if check.mode != PLAIN:
        return f"\n{check.problem.op} {check.problem}: {counts}"
    return f"In plain compile: {counts}"


def _knobs(build: "Built", config: Config) -> str:
    """The options that the compiler got for the config's own knobs."""
    declared = knobs_of(type(config))
    return " ".join(f"{declared[name].short or name}{value}" for name, value in build.knobs.items() if name in declared)


def _resources(build: "Built") -> list[str]:
    binary = build.binary
    if not binary:
        return ["-"] * 3
    spills = binary.spills if build.fused_spills is None else build.fused_spills
    return [f"{binary.shared_bytes:,}", str(binary.registers), str(spills)]
