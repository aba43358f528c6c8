"""Which of a kernel's inputs decide where it reads and writes, and the values that keep it within its buffers."""

import ast
import re
from collections.abc import Iterator, Mapping

_INDEX_ASSERTION = re.compile(r"index out of bounds: (?:0 <= )?(?P<index>.+?)(?: < (?P<size>.+))?")
_ACCESS = re.compile(r"tl\.(load|store|atomic_\w+)")


class Indices:
    """Follows each address and each of Inductor's bounds checks back to the buffers that it was loaded from."""

    def __init__(self, source: str) -> None:
        function = ast.parse(source.rpartition("@triton.jit")[2]).body[0]
        self._values: dict[str, list[ast.expr]] = {}
        for node in ast.walk(function):
            if isinstance(node, ast.Assign):
                for name in _names_in(node.targets[0]):
                    self._values.setdefault(name, []).append(node.value)
        self.buffers: set[str] = set()  # whose values enter an address
        self.has_other_assertion = False  # the program's own, of which nothing is known
        self._sizes: dict[str, list[str]] = {}  # for a buffer of plain indices: what each use checks them against
        self.computed_from: set[str] = set()  # buffers whose values are changed before a check
        for call in ast.walk(function):
            if isinstance(call, ast.Call):
                self._note(call)

    def limit(self, buffer: str, symbols: Mapping[str, object]) -> int | None:
        """Every value from 0 to below this is a valid index. None if the kernel's checks do not tell."""
        if buffer in self.computed_from or not self._sizes.get(buffer):
            return None
        try:
            return min(int(eval(size, {}, dict(symbols))) for size in self._sizes[buffer])
        except NameError:  # the size is a formula of Triton's
            return None

    def _note(self, call: ast.Call) -> None:
        function = ast.unparse(call.func)
        if _ACCESS.fullmatch(function):
            for name in _names_in(call.args[0]):
                if "_ptr" not in name:
                    self.buffers |= self._loaded_into(ast.Name(name), set())
        elif function == "tl.device_assert":
            message = ast.unparse(call.args[-1]).strip("'\"")
            if not (found := _INDEX_ASSERTION.fullmatch(message)):
                self.has_other_assertion = True
                return
            index = ast.parse(found["index"], mode="eval").body
            self.buffers |= self._loaded_into(index, set())
            for buffer in self._passed_unchanged(index):
                self._sizes.setdefault(buffer, []).extend([found["size"]] if found["size"] else [])

    def _loaded_into(self, node: ast.AST, seen: set[str]) -> set[str]:
        """The buffers that an expression is computed from. A comparison yields no index, so it ends the trail."""
        if isinstance(node, ast.Compare):
            return set()
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "tl.load":
            return {_buffer_of(node.args[0])}
        if not isinstance(node, ast.Name):
            return set().union(*(self._loaded_into(child, seen) for child in ast.iter_child_nodes(node)))
        if "_ptr" in node.id:  # given to a helper, such as a binary search
            return {node.id}
        if node.id in seen:
            return set()
        seen.add(node.id)
        return set().union(*(self._loaded_into(value, seen) for value in self._values.get(node.id, ())))

    def _passed_unchanged(self, node: ast.expr) -> Iterator[str]:
        """The buffers whose values become this index as they are. Any others are noted as computed from."""
        node = self._resolved(node)
        function = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if not isinstance(node, ast.Call):
            self.computed_from |= self._loaded_into(node, set())
        elif function == "tl.load":
            yield _buffer_of(node.args[0])
        elif function == "tl.broadcast_to":
            yield from self._passed_unchanged(node.args[0])
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "to":
            yield from self._passed_unchanged(node.func.value)
        elif function == "tl.where":
            condition, if_true, if_false = node.args
            wraps_negatives = ast.unparse(self._resolved(condition)) == f"{ast.unparse(if_false)} < 0"
            for branch in [if_false] if wraps_negatives else [if_true, if_false]:
                yield from self._passed_unchanged(branch)
        else:
            self.computed_from |= self._loaded_into(node, set())

    def _resolved(self, node: ast.expr) -> ast.expr:
        """The expression that a name stands for, unless a loop assigns it again."""
        while isinstance(node, ast.Name) and len(self._values.get(node.id, ())) == 1:
            node = self._values[node.id][0]
        return node


def _names_in(node: ast.AST) -> list[str]:
    return [name.id for name in ast.walk(node) if isinstance(name, ast.Name)]


def _buffer_of(address: ast.expr) -> str:
    return next((name for name in _names_in(address) if "_ptr" in name), "")
