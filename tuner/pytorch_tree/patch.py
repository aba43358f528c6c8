"""A config tree as a patch to Inductor's own lists, for an upstream PR."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from autotune_configs.configs import Config
from autotune_configs.errors import InputError, unknown
from autotune_configs.files import write_atomically
from autotune_configs.load import canonical_variant
from autotune_configs.sets import ConfigTree
from autotune_configs.targets import vendor_of
from roofline.gpus import gpu_for_arch
from tuner.families.gemm.rules import AMD_DEFAULTS
from tuner.families.gemm.types import GemmConfig
from tuner.families.loops.types import LoopConfig
from tuner.pytorch_tree.caveats import Addition, caveats
from tuner.pytorch_tree.entries import Entry, comment_for, configs_of, digest, read_entries
from tuner.pytorch_tree.flat_list import Member, flatten
from tuner.pytorch_tree.list_edits import add_configs, home_of, remove_entries
from tuner.pytorch_tree.slots import SLOTS, Slot
from tuner.pytorch_tree.sources import Source, Sources, read_sources


@dataclass(frozen=True)
class Patch:
    before: Sources
    after: Sources
    warnings: list[str]

    @property
    def text(self) -> str:
        """For `git apply` in the folder that was named."""
        lines: list[str] = []
        for old, new in self._changed():
            name = old.path.relative_to(self.before.root).as_posix()
            lines += difflib.unified_diff(old.lines, new.lines, f"a/{name}", f"b/{name}")
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def write(self) -> None:
        for _, new in self._changed():
            write_atomically(new.path, new.text.encode(errors="surrogateescape"))

    def _changed(self) -> list[tuple[Source, Source]]:
        return [(old, new) for old, new in zip(self.before, self.after, strict=True) if old.text != new.text]


def regenerate(
    tree: ConfigTree,
    root: Path,
    *,
    arch: str | None = None,
    variant: str | None = None,
    include_predicted: bool = False,
) -> Patch:
    """Nothing is written until the patch's `write` is called."""
    gpu = gpu_for_arch(arch) if arch else None
    variant = variant and canonical_variant(variant)
    if variant and variant not in tree.variants:
        raise unknown("variant", variant, tree.variants) if tree.variants else InputError("the tree has no variants")
    before = after = read_sources(root)
    if not any(read_entries(before, slot) for slot in SLOTS):
        raise InputError(
            "unknown layout: none of the config lists of torch 2.11 to 2.16 is there; nothing changed", root
        )
    files = [file for file in tree if file.variant in (None, variant) and (not gpu or file.serves(gpu.arch))]
    members = [Member(file, entry) for file in files if file.role != "stock" or file.variant for entry in file.sets]
    used = [member for member in members if include_predicted or member.entry.evidence != "predicted"]
    warnings = []
    if predicted := len(members) - len(used):
        warnings.append(f"left out {predicted} predicted sets, which no GPU has timed; --include-predicted uses them")
    for slot in SLOTS:
        if not gpu or gpu.vendor == slot.vendor:
            after = _with_stock_edits(after, slot, tree)
    for slot in SLOTS:
        after = _with_sets(after, slot, _members_of(slot, used), variant)
    return Patch(before, after, [*warnings, *_consequences(before, after, used)])


def _members_of(slot: Slot, members: list[Member]) -> list[Member]:
    found = []
    for member in members:
        atomic = member.entry.when.get("atomic", False) and replace(slot, atomic=True) in SLOTS
        configs = tuple(config for config in member.entry.configs if (config.form() or 1) == slot.dims)
        if (
            vendor_of(member.file.arch) == slot.vendor
            and member.file.op in slot.ops
            and atomic == slot.atomic
            and configs
        ):
            found.append(Member(member.file, replace(member.entry, configs=configs)))
    return found


def _with_stock_edits(sources: Sources, slot: Slot, tree: ConfigTree) -> Sources:
    """A stock file speaks only for the very list that it was imported from, so another release's is left alone."""
    file = tree.find(slot.vendor, slot.op, "stock")
    for entry in file.sets if file else ():
        if entry.when == slot.when and digest(read_entries(sources, slot)) in entry.source:
            return _set_entries(sources, slot, _is_stock, dict.fromkeys(entry.configs, ""))
    return sources


def _with_sets(sources: Sources, slot: Slot, members: list[Member], variant: str | None) -> Sources:
    layers = [(name, [m for m in members if m.file.variant == name]) for name in dict.fromkeys((None, variant))]
    layers = [(name, of_layer) for name, of_layer in layers if of_layer]
    # Each layer skips what the other holds, so one's removals can leave the other with more to add.
    for name, of_layer in layers * len(layers):
        sources = _with_layer(sources, slot, of_layer, name)
    return sources


def _with_layer(sources: Sources, slot: Slot, members: list[Member], variant: str | None) -> Sources:
    """GEMM sets displace the list's entries. Loop lists are mostly code, so sets add to them, as variants do."""
    replaces = slot.is_gemm and not variant

    def is_owned(entry: Entry) -> bool:
        return variant in entry.variants if variant else _is_stock(entry) and (replaces or entry.is_ours)

    entries = _visible(sources, slot)
    if not entries:
        home_of(sources, slot)  # refuses the layout
    owned = list(dict.fromkeys(configs_of(filter(is_owned, read_entries(sources, slot)))))
    fixed = set(configs_of(entries)) - set(owned)
    comments: dict[Config, str] = {}
    contending = []
    for member in sorted(members, key=lambda member: member.entry.evidence != "measured"):
        spelt = [c if c in owned or c in fixed else _as_listed(c, slot) for c in member.entry.configs]
        configs = tuple(config for config in spelt if config not in fixed)
        comments = dict.fromkeys(configs, comment_for(variant, member.entry.evidence)) | comments
        contending.append(Member(member.file, replace(member.entry, configs=configs)))
    if replaces:
        wanted = flatten(contending, len(owned), owned)
    else:
        stock_length = sum(_is_stock(entry) and not entry.is_ours for entry in entries)
        wanted = flatten(contending, max(stock_length, len(owned)))
    return _set_entries(sources, slot, is_owned, {config: comments.get(config, "") for config in wanted})


def _set_entries(sources: Sources, slot: Slot, is_owned: Callable[[Entry], bool], wanted: dict[Config, str]) -> Sources:
    """Add first, since an emptied list could no longer be recognised."""
    present = set(configs_of(_visible(sources, slot)))
    missing = {config: text for config, text in wanted.items() if not {config, _as_listed(config, slot)} & present}
    sources = add_configs(sources, slot, {_as_listed(config, slot): text for config, text in missing.items()})
    kept = {*wanted, *(_as_listed(config, slot) for config in missing)}
    sources = remove_entries(
        sources, slot, lambda entry: bool(entry.config) and is_owned(entry) and entry.config not in kept
    )
    if {_as_listed(config, slot) for config in missing} - set(configs_of(_visible(sources, slot))):
        raise InputError(f"unknown layout: {slot} does not read back as it was written; nothing changed", sources.root)
    return sources


def _visible(sources: Sources, slot: Slot) -> list[Entry]:
    return [entry for layer in dict.fromkeys((slot.plain, slot)) for entry in read_entries(sources, layer)]


def _is_stock(entry: Entry) -> bool:
    return not entry.variants


def _as_listed(config: Config, slot: Slot) -> Config:
    """Without the knobs that the list has no way to say."""
    if isinstance(config, LoopConfig) and slot.op == "persistent_reduction":
        return LoopConfig(config.xblock)
    if slot.vendor == "rocm":
        return config
    return structs.replace(config, **(AMD_DEFAULTS if isinstance(config, GemmConfig) else {"waves_per_eu": 0}))


def _consequences(before: Sources, after: Sources, members: list[Member]) -> Iterator[str]:
    additions = []
    for slot in SLOTS if after is not before else ():
        old, new = read_entries(before, slot), set(configs_of(read_entries(after, slot)))
        if added := sorted(new - set(configs_of(old))):
            origins = sorted({member.file.arch for member in _members_of(slot, members)} - {slot.vendor})
            additions.append(Addition(slot, added, origins, home_of(after, slot).conditions))
        if lost := set(configs_of(entry for entry in old if entry.variants and not entry.is_ours)) - new:
            yield f"{slot} loses {len(lost)} tagged entries that the variant lacks; `inductor-tuner import` keeps them"
    yield from caveats(additions)
