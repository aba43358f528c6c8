"""Arms the hooks of `run_hooked`, which puts this folder first on PYTHONPATH, and then runs the user's sitecustomize.

Every Python process of the user's command runs this file, on any interpreter. So it imports next to nothing, and it is
alone in its folder.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

TYPE_CHECKING = False  # importing typing would cost more than all the rest
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class ImportWatcher:
    """A finder that finds nothing itself, and calls hooks after the modules that they wait for have run."""

    def __init__(self) -> None:
        self.waiting: dict[str, list[str]] = {}
        self.known: set[tuple[str, str]] = set()

    def add_inductor_tuner_hook(self, module: str, target: str) -> None:
        if (module, target) in self.known:
            return
        self.known.add((module, target))
        self.waiting.setdefault(module, []).append(target)
        if module in sys.modules:
            self.fire(module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.waiting:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = NotifyingLoader(spec.loader, self)  # type: ignore[assignment]
                return spec
        return None

    def fire(self, module: str) -> None:
        for target in self.waiting.pop(module, []):
            path, _, function = target.rpartition(":")
            try:
                getattr(load_file(path), function)()
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                print(f"inductor-tuner: warning: the program runs on without {target} ({cause})", file=sys.stderr)


class NotifyingLoader:
    """Stands in for a module's loader until the module runs, which then sees only its own."""

    def __init__(self, loader: Any, watcher: ImportWatcher) -> None:
        self._loader = loader
        self._watcher = watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        # Python binds a submodule to its package only after we return, and a hook may want `package.module`.
        package, _, child = name.rpartition(".")
        if package in sys.modules and name in sys.modules:
            setattr(sys.modules[package], child, sys.modules[name])
        self._watcher.fire(name)


def watch(module: str, target: str) -> None:
    """Call `target`, which is "/path/file.py:function", once `module` has been imported."""
    # By its method and not its class, since a process may load this file twice.
    watchers: list[Any] = [finder for finder in sys.meta_path if hasattr(finder, "add_inductor_tuner_hook")]
    if not watchers:
        watchers = [ImportWatcher()]
        sys.meta_path.insert(0, watchers[0])
    watchers[0].add_inductor_tuner_hook(module, target)


def load_file(path: str) -> ModuleType:
    """The module in a file. It is loaded once, under a name that no import of the user's can mean."""
    name = "_inductor_tuner" + "".join(letter if letter.isalnum() else "_" for letter in path)
    if name not in sys.modules:
        spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
        spec.has_location = True
        _execute(spec)
    return sys.modules[name]


def _execute(spec: Any) -> None:
    from importlib.util import module_from_spec

    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        sys.modules.pop(spec.name, None)
        raise


def _run_hidden_sitecustomize() -> None:
    """Run the sitecustomize that this one hides. It takes our place in `sys.modules`."""
    here = __file__.rpartition(os.sep)[0]
    later = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in later if folder != here])
    if spec is not None and spec.loader is not None:
        _execute(spec)


if __name__ == "sitecustomize":
    for line in os.environ.get("INDUCTOR_TUNER_HOOKS", "").splitlines():
        module_name, _, hook = line.partition("=")
        watch(module_name, hook)
    _run_hidden_sitecustomize()
