"""`record`: times for every config of some kernels, taken in slices. They are what a model is fitted and judged on."""

from tuner.sweeps.slices import record_slice

__all__ = ["record_slice"]
