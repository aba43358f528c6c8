"""Convolutions in CSV rows, traces and logs: what is read, and what is refused."""

import json

import pytest
from msgspec.structs import replace

from autotune_configs.errors import InputError
from autotune_configs.sets import Pin
from roofline.gpus import find_gpu
from tests.tuner.families.conv.conv_cases import DEPTHWISE, FORWARD, INPUT_GRADIENT, VOLUME, conv
from tests.workload_files import save
from tuner.families.conv import model
from tuner.families.conv.shapes import ConvShapes
from tuner.families.gemm.tile_config import TileConfig
from tuner.families.gemm.types import GemmProblem
from tuner.workloads import load_workload, only_op, read_timed_rows

HEADER = "op,dtype,batch,in_channels,out_channels,height,width,kernel_size,stride,padding,dilation,groups,layout\n"
LAYER = conv("convolution", (8, 32, 14, 14), (64, 32, 3, 3), 2, 1, layout="channels_last", dtype="bf16")
GRADIENTS = [replace(LAYER, op=op) for op in ("convolution_bwd_input", "convolution_bwd_weight")]
IMAGE, WEIGHT = ([8, 32, 14, 14], [6272, 1, 448, 32]), ([64, 32, 3, 3], [288, 1, 96, 32])
OUTPUT = [8, 64, 7, 7], [3136, 1, 448, 64]


def test_one_value_stands_for_every_side_unless_a_side_has_its_own(tmp_path):
    row = "convolution,bfloat16,8,32,64,14,14,3,2,1,,,NHWC"
    assert load_workload([save(tmp_path, f"{HEADER}{row}\n")]) == {LAYER: 1}
    assert load_workload([save(tmp_path, f"{HEADER[:-1]},kernel_h\n{row},1\n")]) == {replace(LAYER, kernel_h=1): 1}


def test_a_missing_layout_is_said_and_a_depthwise_row_needs_its_channels_once(tmp_path, caplog):
    rows = "depthwise_conv1d,fp32,3,6,,,40,4,2,3,,,\nconvolution,bf16,8,32,64,14,14,3,2,1,,,\n"
    assert list(load_workload([save(tmp_path, HEADER + rows)])) == [DEPTHWISE, replace(LAYER, layout="contiguous")]
    assert "assuming that a convolution is contiguous" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("convolution,bf16,8,32,64,14,14,,1,1,1,1,", "lacks kernel_h, kernel_w"),
        ("convolution,bf16,8,32,64,14,14,3,1,1,1,5,", "does not divide"),
        ("convolution,bf16,8,32,64,2,2,5,1,1,1,1,", "larger than the padded input"),
        ("convolution,bf16,8,32,64,14,14,3,0,1,1,1,", "stride_h is 0"),
        ("convolution,bf16,8,32,64,14,14,3,1,1,2,1,", "dilated"),
        ("convolution,bf16,8,32,64,14,14,3,1,1,1,1,nt", "layout"),
        ("convolution,int8,8,32,64,14,14,3,1,1,1,1,", "int8"),
        ("depthwise_conv1d,bf16,8,32,64,,14,3,1,1,1,1,", "only if it is depthwise"),
        ("depthwise_conv1d,bf16,8,32,32,14,14,3,1,1,1,32,", "further dimension"),
    ],
)
def test_a_row_that_no_template_computes_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(InputError, match=f":2: .*{cause}"):
        load_workload([save(tmp_path, f"{HEADER}{row}\n")])


def event(name, start, tensors, others):
    """As the profiler writes it. A scalar has no sizes, and a tensor no text."""
    types = ["ScalarList" if text.startswith("[") else "Scalar" if text else "" for text in others]
    arguments = {
        "Input Dims": [sizes for sizes, _ in tensors] + [[]] * len(others),
        "Input Strides": [strides for _, strides in tensors] + [[]] * len(others),
        "Input type": ["c10::BFloat16"] * len(tensors) + types,
        "Concrete Inputs": [""] * len(tensors) + others,
    }
    return {"ph": "X", "cat": "cpu_op", "name": f"aten::{name}", "ts": start, "dur": 10 - start % 10, "args": arguments}


def test_a_trace_gives_each_call_once_and_each_gradient_and_a_1x1_as_its_gemm(tmp_path, caplog):
    caplog.set_level("INFO")
    settings = ["[2, 2]", "[1, 1]", "[1, 1]", "False", "[0, 0]", "1"]
    pointwise, bias = ([64, 32, 1, 1], [32, 1, 32, 32]), ([64], [1])
    events = [
        event("convolution", 0, [IMAGE, WEIGHT], ["", *settings]),
        event("_convolution", 1, [IMAGE, WEIGHT], ["", *settings, "False", "False", "True", "True"]),
        event("convolution_backward", 20, [OUTPUT, IMAGE, WEIGHT], ["[0]", *settings, "[True, True, False]"]),
        event("convolution", 40, [IMAGE, pointwise, bias], ["[1, 1]", "[0, 0]", *settings[2:]]),
        event("convolution", 60, [IMAGE, WEIGHT], ["", *settings[:2], "[2, 2]", *settings[3:]]),
    ]
    as_gemm = GemmProblem("addmm", "bf16", 8 * 14 * 14, 64, 32, "nt", bias="broadcast")
    found = load_workload([save(tmp_path, json.dumps({"traceEvents": events}))])
    assert found == dict.fromkeys([LAYER, *GRADIENTS, as_gemm], 1)
    assert "no template for a dilated forward convolution" in caplog.text


def test_operator_counts_give_the_settings_by_position(tmp_path):
    tensors = "T([8, 32, 14, 14], bf16, stride=(6272, 1, 448, 32)), T([64, 32, 3, 3], bf16)"
    call = f"cnt: 3, (({tensors}, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 1), {{}})"
    assert load_workload([save(tmp_path, f"Operator: aten.convolution.default\n{call}\n")]) == {LAYER: 3}


@pytest.mark.parametrize(
    ("problem", "tensors", "template", "library"),
    [
        (LAYER, (IMAGE, WEIGHT), "convolution2d", "convolution"),
        (GRADIENTS[0], (OUTPUT, WEIGHT), "convolution2d_bwd_input", "call_aten_dx"),
        (GRADIENTS[1], (IMAGE, OUTPUT), "convolution2d_bwd_weight", "call_aten_dw"),
    ],
)
def test_an_autotune_log_gives_the_problem_and_each_choices_time(tmp_path, caplog, problem, tensors, template, library):
    sizes = ", ".join("x".join(map(str, sizes)) for sizes, _ in tensors)
    log = (
        f"AUTOTUNE {problem.op}({sizes})\nstrides: {tensors[0][1]}, {tensors[1][1]}\n"
        f"dtypes: torch.bfloat16, torch.bfloat16\n  {library} 0.0100 ms 100.0% \n"
        f"  triton_{template}_3 0.0200 ms 50.0% ALLOW_TF32=False, BLOCK_K=32, BLOCK_M=64, BLOCK_N=16, GROUPS=1, "
        "KERNEL_H=3, KERNEL_W=3, PADDING_H=1, PADDING_W=1, STRIDE_H=2, STRIDE_W=2, num_stages=2, num_warps=4\n"
    )
    rows = [(row.problem, row.config, row.timing.time_us) for row in read_timed_rows(save(tmp_path, log))]
    assert rows == [(problem, None, 10.0), (problem, TileConfig(64, 16, 32, 2, 4), 20.0)]
    assert ("the stride divides the image" in caplog.text) == (problem == GRADIENTS[0])


def test_resnet_50_has_its_23_shapes_and_its_flops_and_one_op_selects_its_gradients():
    workload = only_op(load_workload(["resnet-nchw"]), "convolution")
    forward = {problem: count for problem, count in workload.items() if problem.op == "convolution"}
    assert (len(forward), sum(forward.values()), len(workload)) == (23, 53, 23 + 22 + 23)
    multiply_adds = sum(count * model.counts(problem).flops / 2 for problem, count in forward.items()) / 32
    assert multiply_adds == pytest.approx(4.09e9, rel=0.002)


def test_a_pins_key_gives_its_problem_back_and_a_wrong_pin_has_a_reason():
    shapes, gpu = ConvShapes(), find_gpu("MI300X")

    def pin(key, config=None):
        return Pin(key, key, gpu.name, "3.8", "test", 1.0, config=config)

    for problem in (FORWARD, VOLUME, INPUT_GRADIENT, DEPTHWISE):
        assert shapes.problem_of_pin(pin(shapes.pin_key(problem))) == problem
    key = shapes.pin_key(LAYER)
    assert key == "convolution 8x32x14x14 to 64 k3x3 s2x2 p1x1 channels_last bf16"
    assert "is written like" in shapes.why_pin_is_void(LAYER.op, pin(key.replace("k3x3", "k3")), gpu)
    assert "more warps" in shapes.why_pin_is_void(LAYER.op, pin(key, TileConfig(128, 64, 32, 2, 8)), gpu)
