"""Where PyTorch's source lists the convolution configs. Both vendors share the lists, and the gradients share one."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from autotune_configs.configs import Config
from autotune_configs.names import VENDORS
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.conv.geometry import CONV_DEPTHWISE, CONV_FORWARD
from tuner.families.conv.rules import MOST_WARPS_OVER_TAPS
from tuner.families.conv.types import DepthwiseConfig
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.source_lists.base import EntryCode, Fragment
from tuner.families.source_lists.files import InductorSource
from tuner.families.source_lists.template_heuristics import ROCM_DEFAULT_STAGES, TemplateList


class ConvList(TemplateList):
    """Entries are written as the shared `ConvConfig`, which has no AMD knobs."""

    def write(self, config: Config, into: Fragment, source: InductorSource) -> EntryCode:
        """`ConvConfig` is only another name for a class, so the list's own entries show that it exists."""
        if not any(self.is_config_call(entry) for fragment in self.find(source) for entry in fragment.elements):
            raise self.unknown_layout(source)
        return EntryCode(self.class_name, [str(getattr(config, name)) for name in self.required_knobs])

    def writable(self, config: Config) -> Config:
        return replace(config, **AMD_DEFAULTS) if isinstance(config, TileConfig) else config

    def as_entry(self, config: Config, source: InductorSource) -> Config:
        return self.as_compiled(self.writable(config), source)

    def as_compiled(self, config: Config, source: InductorSource, node: object = None) -> Config:
        if self.vendor == "rocm" and self.op == CONV_FORWARD:
            config = replace(config, num_stages=ROCM_DEFAULT_STAGES)
        return super().as_compiled(config, source)

    def caveats(self, added: Sequence[Config], source: InductorSource) -> Iterator[str]:
        if self.op != CONV_FORWARD:
            return
        yield from self.dropped_knob_caveats(source)
        yield "Inductor cuts every tile to the forward kernel's sizes, for the two gradients too"
        if any(config.knobs()["num_warps"] > MOST_WARPS_OVER_TAPS for config in added):
            yield f"Inductor will cap num_warps at {MOST_WARPS_OVER_TAPS} in a forward kernel larger than 1x1"


def conv_lists() -> Iterator[ConvList]:
    for vendor in VENDORS:
        yield ConvList(vendor, CONV_FORWARD, "conv_configs", "ConvConfig", TileConfig)
        yield ConvList(vendor, CONV_DEPTHWISE, "depthwise_conv_configs", "DepthwiseConvConfig", DepthwiseConfig)
