"""Built-in convolutions: the layers of ResNet-50 and ConvNeXt-T on a batch of 32 images of 224x224, in bf16."""

import functools
from collections.abc import Callable, Iterable, Iterator

from tuner.families.base import Calls
from tuner.families.conv.calls import problem_of
from tuner.families.conv.geometry import (
    CHANNELS_LAST,
    CONTIGUOUS,
    CONV_BWD_INPUT,
    CONV_BWD_WEIGHT,
    CONV_DEPTHWISE,
    CONV_FORWARD,
    ConvGeometry,
    conv_geometry,
)

_BATCH, _IMAGE_SIDE, _COLOURS = 32, 224, 3
_RESNET_STAGES = ((64, 3), (128, 4), (256, 6), (512, 3))  # the channels inside a bottleneck, and how many follow
_CONVNEXT_STAGES = ((96, 3), (192, 3), (384, 9), (768, 3))


def _layer(side: int, inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> ConvGeometry:
    """An odd kernel is padded to keep the image's size; an even one cuts it into patches."""
    padding = kernel // 2 if kernel % 2 else 0
    weight_shape = outputs, inputs // groups, kernel, kernel
    return conv_geometry((_BATCH, inputs, side, side), weight_shape, [stride], [padding], [1], CONTIGUOUS)


def _resnet_layers() -> Iterator[ConvGeometry]:
    """Version 1.5, which has the stride in the 3x3 convolution."""
    yield _layer(_IMAGE_SIDE, _COLOURS, 64, 7, 2)
    side, channels = _IMAGE_SIDE // 4, 64
    for stage, (inner, blocks) in enumerate(_RESNET_STAGES):
        for block in range(blocks):
            stride = 2 if stage and not block else 1
            if not block:
                yield _layer(side, channels, 4 * inner, 1, stride)  # the shortcut
            yield _layer(side, channels, inner, 1)
            yield _layer(side, inner, inner, 3, stride)
            side, channels = side // stride, 4 * inner
            yield _layer(side, inner, channels, 1)


def _convnext_layers() -> Iterator[ConvGeometry]:
    """Its pointwise layers are nn.Linear, and so are not here."""
    side, channels = _IMAGE_SIDE, _COLOURS
    for stage, (width, blocks) in enumerate(_CONVNEXT_STAGES):
        patch = 2 if stage else 4
        yield _layer(side, channels, width, patch, patch)
        side, channels = side // patch, width
        yield from [_layer(side, width, width, 7, groups=width)] * blocks


def _training_step(layers: Iterable[ConvGeometry], layout: str, dtype: str = "bf16") -> Calls:
    """The images need no gradient."""
    for layer in layers:
        ops = [CONV_FORWARD, CONV_BWD_WEIGHT] + [CONV_BWD_INPUT] * (layer.in_channels != _COLOURS)
        for op in ops:
            yield problem_of(op, dtype, layer._replace(layout=layout)), 1


def _model(layers: Callable[[], Iterable[ConvGeometry]], layout: str) -> Calls:
    return _training_step(layers(), layout)


def _causal_1d(batch: int, channels: int, length: int, dtype: str) -> Calls:
    """The short depthwise convolution of a state-space model's block."""
    geometry = conv_geometry((batch, channels, length), (channels, 1, 4), [1], [3], [1], CONTIGUOUS)
    yield problem_of(CONV_DEPTHWISE, dtype, geometry), 1


def _default() -> Calls:
    layers = [_layer(56, 64, 64, 3), _layer(14, 256, 256, 3)]
    for layout in (CONTIGUOUS, CHANNELS_LAST):
        yield from _training_step(layers, layout)
    yield from _causal_1d(8, 1536, 2048, "bf16")


def _smoke() -> Calls:
    yield from _training_step([_layer(28, 128, 128, 3)], CHANNELS_LAST)
    yield from _causal_1d(8, 1536, 2048, "bf16")


def _tiny() -> Calls:
    yield from _training_step([_layer(4, 16, 16, 3)._replace(batch=1)], CHANNELS_LAST, "fp16")
    yield from _causal_1d(2, 16, 24, "fp16")


WORKLOADS_BY_OP: dict[str, Callable[[], Calls]] = {"default": _default, "smoke": _smoke, "tiny": _tiny}
WORKLOADS: dict[str, Callable[[], Calls]] = {
    "resnet": functools.partial(_model, _resnet_layers, CHANNELS_LAST),
    "resnet-nchw": functools.partial(_model, _resnet_layers, CONTIGUOUS),
    "convnext": functools.partial(_model, _convnext_layers, CHANNELS_LAST),
    "convnext-nchw": functools.partial(_model, _convnext_layers, CONTIGUOUS),
}
