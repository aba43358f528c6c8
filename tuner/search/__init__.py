"""Which config to time next."""

from tuner.search.searcher import SAMPLERS, Searcher
from tuner.search.study import Study

__all__ = ["SAMPLERS", "Searcher", "Study"]
