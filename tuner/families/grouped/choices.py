"""The library or Triton for a grouped matmul, decided by their times alone."""

from roofline.gpus import Gpu
from tuner.families.choices import Answer, Choices, Site, Standing


class GroupedChoices(Choices):
    """No other answer is tried in the graph, whose made-up offsets could leave every group empty."""

    SETTLED_ALONE = True

    def stage(self, site: Site) -> int:
        return 0

    def is_benchmarked(self, site: Site) -> bool:
        return True

    def unseen(self, standing: Standing, is_static: bool, gpu: Gpu) -> Answer | None:
        """The fastest config that beats the library by more than the noise, or else the library."""
        winners = [config for config in standing.triton_us if config in standing.beating_the_library]
        if not winners:
            return Answer()
        return Answer(winners[0]) if is_static else None
