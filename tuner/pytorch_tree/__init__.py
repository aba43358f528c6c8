"""Inductor's hard-coded config lists, read from and written to a PyTorch tree by parsing it, never running it."""

from tuner.pytorch_tree.patch import Patch, regenerate
from tuner.pytorch_tree.read_lists import Imported, import_lists

__all__ = ["Imported", "Patch", "import_lists", "regenerate"]
