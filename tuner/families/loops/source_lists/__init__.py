"""Where PyTorch's source lists the pointwise and reduction configs."""

from tuner.families.loops.source_lists.lists import loop_lists

__all__ = ["loop_lists"]
