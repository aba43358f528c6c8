"""Small convolutions, one for each template."""

from tuner.families.conv.geometry import CHANNELS_LAST, CONTIGUOUS, conv_geometry
from tuner.families.conv.types import ConvProblem


def conv(op, image, weight, stride=1, padding=0, dilation=1, layout=CONTIGUOUS, dtype="fp16"):
    return ConvProblem.of(op, dtype, conv_geometry(image, weight, [stride], [padding], [dilation], layout))


FORWARD = conv("convolution", (2, 20, 5, 6), (24, 20, 3, 3), 2, 1, layout=CHANNELS_LAST, dtype="bf16")
VOLUME = conv("convolution", (1, 6, 3, 4, 3), (4, 3, 2, 2, 2))
INPUT_GRADIENT = conv("convolution_bwd_input", (1, 20, 6, 5), (6, 20, 2, 2), 2, 1, 2, CHANNELS_LAST, "tf32")
WEIGHT_GRADIENT = conv("convolution_bwd_weight", (2, 8, 5, 4), (20, 4, 3, 3), padding=1)
DEPTHWISE = conv("depthwise_conv1d", (3, 6, 40), (6, 1, 4), 2, 3, dtype="fp32")
