"""Follows a wrapper's buffers and symbolic sizes to the calls that use them."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

from tuner.families.reading import LoggedTemplate, LoggedTensor, LoggedTensors
from tuner.formats.numbers import shown
from tuner.formats.tally import Skipped
from tuner.workloads.output_code.module_text import KernelText, ModuleText
from tuner.workloads.output_code.values import Value, dotted_name, parsed, tensor_of, value_of

# The benchmark comes last and a graph's partitions come first, so inputs, symbols and buffers each take a pass.
_PASSES = 3
_LIBRARY_CALL = re.compile(r"(?:\w+ = )?(?:(extern_kernels)|(?:torch\.ops\.)?aten)\.(\w+)")
_LAUNCH = re.compile(r"(\w+)\.run\(")
_SYMBOL = re.compile(r"s\d+")
_TRITON_DTYPES = {"i8": "int8", "fp8e4nv": "fp8", "fp8e5": "fp8", "fp8e4b8": "fp8", "fp8e5b16": "fp8"}


class LibraryCall(NamedTuple):
    op_name: str  # without a leading underscore
    tensors: LoggedTensors  # a dtype that the code does not state is empty
    output_dtype: str
    arguments: tuple[str, ...]  # the text of each, with its keyword if it has one


class Wrapper:
    """`calls` are the statements that launch a template, or call the library. `op_names` are the ops that are tuned."""

    def __init__(self, text: ModuleText, op_names: Collection[str]) -> None:
        self._templates = text.templates
        self._op_names = op_names
        self._names: dict[str, Value] = {}
        self.calls = [(line, statement) for line, statement in text.statements if self._is_call(statement)]
        if self.calls:
            nodes = [parsed(statement) for _, statement in text.statements if ".run(" not in statement]
            for node in nodes * _PASSES:
                self._learn(node)
        self.has_symbolic_sizes = any(map(_SYMBOL.fullmatch, self._names))

    def described(self, statement: str) -> LibraryCall | LoggedTemplate:
        """What one of `calls` is given."""
        call = getattr(parsed(statement), "value", None)
        if not isinstance(call, ast.Call):
            raise Skipped("a call that is cut short, or mixed with other output")
        library = _LIBRARY_CALL.match(statement)
        if library:
            return self._library_call(library[2].lstrip("_"), call)
        kernel = self._templates.get(statement.partition(".")[0])
        if kernel is None:
            raise Skipped("a Triton template whose source is not in the file")
        return self._template(kernel, call)

    def _is_call(self, statement: str) -> bool:
        if library := _LIBRARY_CALL.match(statement):
            return bool(library[1]) or library[2].lstrip("_") in self._op_names
        launch = _LAUNCH.match(statement)
        return launch is not None and (launch[1] in self._templates or launch[1].startswith("triton_tem_"))

    def _learn(self, node: ast.stmt | None) -> None:
        match node:
            case ast.Assign([ast.Name(name)], expression):
                if (value := value_of(expression, self._names)) is not None:
                    self._names[name] = value
            case ast.Expr(ast.Call(function, [tensors, sizes, strides, *rest])):
                if not dotted_name(function).startswith("assert_"):
                    return
                dtype = value_of(rest[0], self._names) if rest else None
                if isinstance(tensors, ast.Tuple):  # several are checked in one call
                    for checked in zip(tensors.elts, _items(sizes), _items(strides), strict=False):
                        self._learn_checked(*checked, None)
                else:
                    self._learn_checked(tensors, sizes, strides, dtype)

    def _learn_checked(self, tensor: ast.expr, sizes: ast.expr, strides: ast.expr, dtype: Value) -> None:
        """A check of sizes describes a tensor. Where the benchmark has done that, it gives the symbols their values."""
        name = dotted_name(tensor)
        known = self._names.get(name)
        if isinstance(known, LoggedTensor):
            for formulas, numbers in ((sizes, known.sizes), (strides, known.strides)):
                for formula, number in zip(_items(formulas), numbers, strict=False):
                    if isinstance(formula, ast.Name) and number is not None:
                        self._names.setdefault(formula.id, number)
            if None not in known.sizes:
                return
            dtype = known.dtype
        self._names[name] = tensor_of(value_of(sizes, self._names), value_of(strides, self._names), dtype)

    def _library_call(self, op_name: str, call: ast.Call) -> LibraryCall:
        if op_name not in self._op_names:
            raise Skipped(f"{shown(op_name)} is not an op that is tuned")
        tensors = []
        for argument in call.args:
            for item in _items(argument) or [argument]:
                value = value_of(item, self._names)
                if value is None and isinstance(item, ast.Name | ast.Call):
                    raise Skipped("the sizes of an operand are not in the file")
                if isinstance(value, LoggedTensor):
                    tensors.append(value)
        if any(None in tensor.sizes for tensor in tensors):
            raise Skipped(LoggedTemplate.UNKNOWN_SIZES)
        if any(0 in tensor.sizes for tensor in tensors):
            raise Skipped("an empty operand")
        outputs = [value_of(keyword.value, self._names) for keyword in call.keywords if keyword.arg == "out"]
        texts = tuple(map(ast.unparse, [*call.args, *call.keywords]))
        return LibraryCall(op_name, tuple(tensors), getattr(outputs[0], "dtype", "") if outputs else "", texts)

    def _template(self, kernel: KernelText, call: ast.Call) -> LoggedTemplate:
        buffers: dict[str, LoggedTensor] = {}
        constants: dict[str, Value] = {}
        for parameter, kind, argument in zip(kernel.parameters or [], kernel.types, call.args, strict=False):
            value = value_of(argument, self._names)
            if parameter.startswith("ks"):  # Inductor's name for a symbolic size
                constants[parameter] = value
            else:
                is_known = isinstance(value, LoggedTensor) and None not in value.sizes
                buffers[parameter] = LoggedTensor(value.sizes if is_known else (), (), _TRITON_DTYPES.get(kind, kind))
        for name, formula in kernel.constants.items():
            node = parsed(formula)
            constants[name] = value_of(node.value, constants) if isinstance(node, ast.Expr) else None
        numbers = {name: value if isinstance(value, int) else None for name, value in constants.items()}
        return LoggedTemplate(kernel.name, buffers, numbers)


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else []
