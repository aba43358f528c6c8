"""The config lists of Inductor's Triton templates, which are attributes of its `*ConfigHeuristic` classes."""

import ast
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import fields

from autotune_configs.configs import Config
from autotune_configs.errors import InputError
from tuner.families.source_lists.base import EntryCode, Fragment, SourceList
from tuner.families.source_lists.branches import fragments_in, reached_statements, variable_changed_by
from tuner.families.source_lists.config_calls import (
    COMPUTED,
    Signature,
    bind_arguments,
    call_code,
    callee,
    config_from_values,
    constant_value,
    dataclass_signature,
)
from tuner.families.source_lists.files import InductorSource, SourceFile

_ROCM_DEFAULT_STAGES = 2  # what Inductor's `get_backend_num_stages()` gives


@dataclass(frozen=True)
class TemplateList(SourceList):
    """A list that `BaseConfigHeuristic.__init__` assigns, and that a vendor's subclass may replace or add to.

    Each entry constructs a dataclass. Its fields must have our knobs' names, and start with the required knobs.
    """

    attribute: str  # of the heuristic
    class_name: str  # of the dataclass. ROCm has its own, with `ROCm` before this name
    config_type: type[Config]

    FILES = (
        "heuristics/template/triton.py",  # from torch 2.14
        "template_heuristics/triton.py",
        "template_heuristics.py",  # torch 2.8
    )

    @property
    def name_in_source(self) -> str:
        return self.attribute

    @cached_property
    def required_knobs(self) -> tuple[str, ...]:
        return tuple(knob.name for knob in fields(self.config_type) if knob.required)

    def find(self, source: InductorSource) -> list[Fragment]:
        variable = f"self.{self.attribute}"
        fragments: list[Fragment] = []
        for heuristic in ("BaseConfigHeuristic", f"{self.vendor_name}ConfigHeuristic"):
            found = source.method(heuristic, "__init__")
            if found is None:
                continue
            file, constructor = found
            for reached in reached_statements(file, constructor.body, self):
                if variable_changed_by(reached.statement) != variable:
                    continue
                if not reached.conditions and _discards_old_value(reached.statement, variable):
                    fragments.clear()
                fragments += fragments_in(reached, self)
        return fragments

    def is_config_call(self, node: ast.AST) -> bool:
        return callee(node) in (self.class_name, f"ROCm{self.class_name}")

    def substitute(self, node: ast.expr, source: InductorSource) -> ast.expr | None:
        if self.vendor == "rocm" and isinstance(node, ast.Attribute) and node.attr == "default_num_stages":
            return ast.Constant(_ROCM_DEFAULT_STAGES)
        return None

    def read(self, node: ast.expr, file: SourceFile, source: InductorSource) -> Config:
        if not isinstance(node, ast.Call) or not self.is_config_call(node):
            raise InputError(COMPUTED)
        signature = self._signature(callee(node), source)
        arguments = bind_arguments(node, signature)
        values = {name: constant_value(argument, self, source) for name, argument in arguments.items()}
        return config_from_values(self.config_type, values, signature)

    def write(self, config: Config, into: Fragment, source: InductorSource) -> EntryCode:
        """Give the required knobs by position, and name each other knob that differs from this tree's default."""
        name = f"ROCm{self.class_name}" if self.vendor == "rocm" else self.class_name
        if not source.definition(name):
            raise self.unknown_layout(source)
        signature = self._signature(name, source)
        positional = []
        keywords = {}
        for knob in fields(self.config_type):
            value = getattr(config, knob.name)
            if knob.required:
                positional.append(value)
            elif value != signature.defaults.get(knob.name, knob.default):
                keywords[knob.name] = value
        return call_code(name, signature, positional, keywords, config, into.file)

    def assumed_signature(self, class_name: str) -> Signature:
        """The signature to assume where a tree does not define the dataclass in a way that can be read."""
        return Signature(self.required_knobs)

    def _signature(self, class_name: str, source: InductorSource) -> Signature:
        found = source.definition(class_name)
        if found and isinstance(found[1], ast.ClassDef):
            signature = dataclass_signature(found[1], source)
            required = self.required_knobs
            if signature.positional[: len(required)] == required:
                return signature
        return self.assumed_signature(class_name)


def _discards_old_value(statement: ast.stmt, variable: str) -> bool:
    """Whether a statement assigns the variable a value that does not build on its old one."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    return variable not in ast.unparse(statement.value)
