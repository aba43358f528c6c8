"""Inductor's hard-coded config lists, read from and written to a PyTorch tree by parsing it, never running it."""

from tuner.pytorch_tree.importing import Imported, import_lists
from tuner.pytorch_tree.regenerating import Patch, regenerate

__all__ = ["Imported", "Patch", "import_lists", "regenerate"]
