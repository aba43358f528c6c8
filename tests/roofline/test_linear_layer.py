import pytest

from autotune_configs.errors import InputError
from roofline.gpus import all_gpus, find_gpu
from roofline.linear_layer.linear import Linear, Shape
from roofline.linear_layer.rates import rates_of, torchao_rates
from roofline.linear_layer.recipes import RECIPES
from roofline.linear_layer.shapes import generate_shapes

B200 = torchao_rates("NVIDIA B200")
BANDWIDTH = 7672.32e9 * 0.92
M, K, N = SHAPE = Shape(16384, 8192, 4096)


@pytest.mark.parametrize(
    ("recipe", "fused", "activation", "weight", "empty_kernels"),
    [
        ("tensorwise", False, 6, 8, 3),
        ("tensorwise", True, 4, 8, 5),
        ("rowwise", False, 8, 10, 0),
        ("rowwise_with_gw_hp", True, 1, 6, 1),
        ("blockwise", False, 6 + 8 / 128, 6 + 8 / 16384, 0),
        ("mxfp8_cublas", False, 6, 6, 0),
        ("mxfp8_32x32_weight", False, 6, 5, 0),
        ("mxfp4_cutlass", False, 5, 5, 0),
    ],
)
def test_training_casts_three_tensors(recipe, fused, activation, weight, empty_kernels):
    moved = activation * (M * K + M * N) + weight * K * N
    times = Linear(B200, RECIPES[recipe], True, fused).times(SHAPE)
    assert times.low_overhead_s == pytest.approx(moved / BANDWIDTH + empty_kernels * 2e-6, rel=1e-12)


@pytest.mark.parametrize(
    ("recipe", "moved"),
    [
        ("tensorwise", 5 * M * K),
        ("rowwise", 3 * M * K + 4 * M),
        ("mxfp8_emulated", 3 * M * K + M * K / 32),
        ("mxfp4", 2.5 * M * K + M * K / 32),
        ("nvfp4", 4.5 * M * K + M * K / 16),
        ("nvfp4_static", 2.5 * M * K + M * K / 16),
    ],
)
def test_inference_casts_the_input_and_fusion_slows_only_bf16(recipe, moved):
    times = Linear(B200, RECIPES[recipe], False, True).times(SHAPE)
    assert times.low_overhead_s == pytest.approx(moved / BANDWIDTH, rel=1e-12)
    assert times.bf16_overhead_s == pytest.approx(4 * M * K / BANDWIDTH, rel=1e-12)


@pytest.mark.parametrize(("recipe", "share"), [("rowwise", 1 / 2), ("rowwise_with_gw_hp", 2 / 3), ("mxfp4", 1 / 4)])
def test_large_gemms_follow_the_peaks(recipe, share):
    times = Linear(B200, RECIPES[recipe], True, False).times(SHAPE)
    assert times.bf16_gemm_s == pytest.approx(6 * M * K * N / (2250e12 * 0.78))
    assert times.low_gemm_s == pytest.approx(share * times.bf16_gemm_s)


def test_a_skinny_gemm_follows_the_bandwidth_and_reads_its_scales():
    read = 8192 + 8192 * 8192
    times = Linear(B200, RECIPES["nvfp4"], False, False).times(Shape(1, 8192, 8192))
    assert times.low_gemm_s == pytest.approx(((read + read // 16) / 2 + 2 * 8192) / BANDWIDTH, rel=1e-12)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("training", [True, False])
def test_the_printed_formulas_give_the_same_numbers(recipe, training):
    layer = Linear(B200, RECIPES[recipe], training, True)
    names = {"M": 64, "K": 7168, "N": 18432, "floor": int}
    for name, formula in layer.formulas().items():
        function, _, parameters = name.removesuffix(")").partition("(")
        formula = formula.partition(", where")[0].replace("R", "(m*k + k*n)")
        names[function] = eval(f"lambda {parameters}: {formula}" if parameters else formula, names)
    assert names["speedup"] == pytest.approx(layer.times(Shape(64, 7168, 18432)).speedup, rel=1e-3)


def test_break_even_is_the_first_size_that_pays():
    layer = Linear(B200, RECIPES["rowwise"], True, False)
    side = layer.break_even(lambda size: Shape(size, size, size))
    assert layer.times(Shape(*[side - 1] * 3)).speedup <= 1 < layer.times(Shape(*[side] * 3)).speedup
    assert layer.break_even(lambda m: Shape(m, 256, 256)) is None


def test_our_rates_are_the_published_ones():
    mi300x = rates_of(find_gpu("MI300X"))
    assert mi300x.gemm["bf16"].reached == pytest.approx(668.4e12)
    assert mi300x.gemm["fp8"].reached == pytest.approx(1273e12)
    assert rates_of(find_gpu("NVIDIA H100")).memory.peak == 3350e9
    assert "assumed" in rates_of(find_gpu("MI350X")).gemm["fp4"].source


@pytest.mark.parametrize("gpu", [gpu for gpu in all_gpus() if gpu.matrix_tflops], ids=lambda gpu: gpu.name)
def test_no_rate_exceeds_its_peak(gpu):
    rates = rates_of(gpu)
    assert all(0.4 < rate.efficiency <= 1 for rate in (*rates.gemm.values(), rates.memory))


def test_the_shape_generators():
    counts = {"pow2": 5, "pow2_extended": 10, "sweep": 512, "llama": 4, "dsv3-671b": 11, "dsv3-16b-671b": 3}
    assert {name: len(generate_shapes(name)) for name in counts} == counts
    assert generate_shapes("pow2_extended")[-1] == (24576,) * 3
    assert generate_shapes("sweep")[1] == (256, 256, 512)
    assert generate_shapes("dsv3-671b", m=8)[3] == (8, 7168, 576)
    assert generate_shapes(None, 1, 2, 3) == [(1, 2, 3)]
    with pytest.raises(InputError, match="do not take --K"):
        generate_shapes("pow2", k=8)
