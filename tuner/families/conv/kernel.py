"""Inductor's own convolution templates, rendered as its lowerings render them. Only workers import this."""

import functools
from typing import Any

import torch
from msgspec.structs import replace
from torch._inductor.codecache import PyCodeCache
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx

from autotune_configs.configs import Config
from autotune_configs.offers import MAX_AUTOTUNE, Mode
from tuner.families import clamped
from tuner.families.amd_knobs import AMD_DEFAULTS
from tuner.families.conv.geometry import CHANNELS_LAST, CONV_BWD_INPUT, CONV_BWD_WEIGHT, CONV_DEPTHWISE, CONV_GRADIENTS
from tuner.families.conv.hook import ConvOptions, conv_knobs_in, conv_options_with
from tuner.families.conv.lowering import candidates, conv_precision, layout_kept, lower
from tuner.families.conv.types import ConvProblem, config_type_of
from tuner.families.gemm.forwarding import added_by_forwarding, amd_knobs_forwarded
from tuner.inductor import setup
from tuner.inductor.baseline import Baseline
from tuner.inductor.binaries import Rejected
from tuner.inductor.codegen import Generated
from tuner.inductor.kernel import FLOAT_DTYPES, Operands, Rendered
from tuner.inductor.tracing import Traced

_CHANNELS_LAST_FORMATS = {2: torch.channels_last, 3: torch.channels_last_3d}
_TF32_TOLERANCE = 1e-2


class ConvKernel:
    def __init__(self, problem: ConvProblem) -> None:
        self.problem, self._gpu = problem, setup.role.gpu
        self._stock = candidates(self._alone, problem, MAX_AUTOTUNE)

    def stock_configs(self) -> list[Config]:
        return list(dict.fromkeys(self._config_in(candidate.options) for candidate in self._stock))

    def baseline(self) -> Baseline[Config]:
        """Plain compile calls the library, so all there is to add is the list with the AMD knobs that it names."""
        if not (self._gpu.is_amd and self._stock) or self.problem.op == CONV_DEPTHWISE:
            return Baseline()
        named = []
        for candidate in self._stock:
            amd = {name: candidate.options.get(name, default) for name, default in AMD_DEFAULTS.items()}
            named.append(clamped(replace(self._config_in(candidate.options), **amd), self.problem, self._gpu.arch))
        return Baseline(forwarded=added_by_forwarding(named, self.stock_configs(), self.problem, self._gpu))

    def render(self, config: Config) -> Rendered:
        self._require_a_template()
        first = self._stock[0]
        request = first.rendered_with(conv_options_with(self.problem.op, first.options, config.knobs())).bmreq
        autotuner = getattr(
            PyCodeCache.load_by_key_path(request.module_cache_key, request.module_path), request.kernel_name
        )
        return Rendered(autotuner, autotuner.configs[0], tuple(request.extra_args))

    def render_fused(self, config: Config) -> Rendered:
        self._require_a_template()
        with_our_knobs = functools.partial(conv_options_with, self.problem.op, knobs=config.knobs())
        with amd_knobs_forwarded():
            rendered = _template_in(lower(self._fused, self.problem, MAX_AUTOTUNE, with_our_knobs))
        if "maximum(" not in rendered.autotuner.fn.src:
            raise Rejected("Inductor did not fuse the epilogue")
        return rendered

    def operands(self, device: torch.device) -> Operands:
        """The kernel gets the strides that Inductor rendered it for. The library runs with PyTorch's own switches."""
        self._require_a_template()
        options, tensors = self._stock[0].options, self._tensors(device)
        with conv_precision("fp32"):
            expected = self._eager(*(tensor.float() for tensor in tensors))
        pairs = zip(options["input_nodes"], self._read_by_template(tensors), strict=True)
        inputs = [_with_strides(tensor, node.get_stride()) for node, tensor in pairs]
        output = _with_strides(torch.empty_like(expected, dtype=tensors[0].dtype), options["layout"].stride)

        def library() -> torch.Tensor:
            with layout_kept(self.problem):
                return self._eager(*tensors)

        return Operands(
            args=[*inputs, output],
            outputs=[output],
            expected=[expected],
            reset=lambda: output.fill_(float("nan")),
            tolerance=_TF32_TOLERANCE if self.problem.dtype == "tf32" else 0.0,
            library=library,
            check_types=True,
        )

    def offered_by_inductor(self, mode: Mode = MAX_AUTOTUNE) -> list[Config]:
        return [self._config_in(candidate.options) for candidate in candidates(self._alone, self.problem, mode)]

    def as_emitted(self, config: Config, fused: bool, mode: Mode = MAX_AUTOTUNE) -> Rendered:
        """An epilogue that stays apart is no fault of the config: Inductor fuses none into a channels-last kernel."""

        def if_it_is_the_config(options: ConvOptions) -> ConvOptions | None:
            return options if self._config_in(options) == config else None

        return _template_in(lower(self._fused if fused else self._alone, self.problem, mode, if_it_is_the_config))

    def program(self, device: torch.device) -> None:
        """`verify` checks each config's numbers instead, since the library would mostly win a real compile."""
        return None

    def _tensors(self, device: torch.device) -> list[torch.Tensor]:
        """The input and the weight; and for a backward kernel, the output's gradient."""
        problem, geometry = self.problem, self.problem.geometry
        shapes = [geometry.input_shape, geometry.weight_shape]
        if problem.op in CONV_GRADIENTS:
            shapes.append(geometry.output_shape)
        return [self._empty(shape, device).normal_() for shape in shapes]

    def _empty(self, shape: tuple[int, ...], device: torch.device) -> torch.Tensor:
        is_channels_last = self.problem.layout == CHANNELS_LAST
        layout = _CHANNELS_LAST_FORMATS[self.problem.dims] if is_channels_last else torch.contiguous_format
        return torch.empty(shape, dtype=FLOAT_DTYPES[self.problem.dtype], device=device, memory_format=layout)

    def _read_by_template(self, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
        if self.problem.op == CONV_BWD_INPUT:
            return [tensors[2], tensors[1]]
        return [tensors[0], tensors[2]] if self.problem.op == CONV_BWD_WEIGHT else tensors

    def _eager(self, image: torch.Tensor, weight: torch.Tensor, gradient: torch.Tensor | None = None) -> torch.Tensor:
        geometry = self.problem.geometry
        settings = geometry.stride, geometry.padding, geometry.dilation, False, [0] * self.problem.dims, geometry.groups
        if gradient is None:
            return torch.convolution(image, weight, None, *settings)
        mask = [self.problem.op == CONV_BWD_INPUT, self.problem.op == CONV_BWD_WEIGHT, False]
        return torch.ops.aten.convolution_backward(gradient, image, weight, None, *settings, mask)[mask.index(True)]

    @functools.cached_property
    def _alone(self) -> Traced:
        return _traced(lambda *tensors: (self._eager(*tensors),), self._tensors)

    @functools.cached_property
    def _fused(self) -> Traced:
        """With what follows a convolution in a ResNet: a scale and a shift for each channel, a residual, a ReLU."""
        shape = self.problem.result_shape
        for_each_channel = (1, shape[1], *[1] * self.problem.dims)

        def inputs(device: torch.device) -> list[torch.Tensor]:
            others = [self._empty(each, device) for each in (for_each_channel, for_each_channel, shape)]
            return [*others, *self._tensors(device)]

        def function(scale: Any, shift: Any, residual: Any, *tensors: Any) -> tuple[torch.Tensor]:
            return (torch.relu(self._eager(*tensors) * scale + shift + residual),)

        return _traced(function, inputs)

    def _config_in(self, options: ConvOptions) -> Config:
        config = config_type_of(self.problem.op)(**conv_knobs_in(self.problem.op, options))
        return config.without_ignored_knobs(self._gpu.arch)

    def _require_a_template(self) -> None:
        if not self._stock:
            raise Rejected(
                f"torch {torch.__version__} offers no {self.problem.op} template here, and calls the library"
            )


def _traced(function: Any, inputs: Any) -> Traced:
    with FakeTensorMode():
        return Traced(make_fx(function)(*inputs(torch.device("cpu"))), inputs)


def _with_strides(tensor: torch.Tensor, strides: list[Any]) -> torch.Tensor:
    wanted = tuple(map(int, strides))
    return tensor if tensor.stride() == wanted else tensor.new_empty_strided(tensor.shape, wanted).copy_(tensor)


def _template_in(code: Generated) -> Rendered:
    for index, source in enumerate(code.sources):
        if "heuristics.template(" in source:
            autotuner = code.autotuner(index)
            return Rendered(autotuner, autotuner.configs[0])
    raise Rejected("Inductor uses no template for this shape")
