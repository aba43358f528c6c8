"""Every kernel and library call of a wrapper gets a row, whatever else the wrapper does."""

import textwrap

import pytest

from tuner.captures.model import CapturedGraph, GraphCall, TensorSpec
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.workers.process import Task

pytestmark = pytest.mark.contract

X = TensorSpec("bfloat16", (8, 64), (64, 1))
ADD = "triton_poi_fused_add_0"


@pytest.fixture
def inventory(worker):
    def take(function, *args):
        return worker("compiler", "gfx942").run(Task(f"tests.tuner.workers.inventory_tasks:{function}", args))

    return take


@pytest.fixture
def rows(inventory):
    """The rows of a wrapper that is called twice, by name."""

    def of(body, inputs=(X,), header="", tf32=False):
        body = textwrap.indent(textwrap.dedent(body), "    ")
        return {row.name: row for row in inventory("of_wrapper", body, inputs, textwrap.dedent(header), tf32).rows}

    return of


def test_a_kernel_is_followed_through_partitions_streams_and_another_gpu(rows):
    header = """
        def partition_0(args):
            x, = args
            with torch.cuda._DeviceGuard(3):
                torch.cuda.set_device(3)
                stream1 = _get_stream_by_index(0)
                with stream1:
                    out = empty_strided_cuda((8, 64), (64, 1), torch.bfloat16)
                    add.run(x, _tensor_constant0, out, 512, stream=get_raw_stream(3))
            return (out,)

        _tensor_constant0 = None
        def get_args():
            global _tensor_constant0
            _tensor_constant0 = rand_strided((8, 64), (64, 1), device='cuda:3', dtype=torch.bfloat16)
    """
    found = rows("(y,) = partition_0(args)\npartition_0([y])", header=header)
    assert list(found) == [ADD]
    row = found[ADD]
    assert (row.count, row.pass_, row.bytes, row.problem.x) == (4, "backward", 3 * 512 * 2, 512)
    assert row.problem.kernel == f"triton_poi_fused_add@{row.key}"


def test_what_an_unknown_op_returns_is_known_from_the_check_that_follows_it(rows):
    found = rows("""
        x, = args
        both = torch.ops.not_installed.rotate.default(x)
        y = both[0]
        assert_size_stride(y, (8, 64), (64, 1), 'rotate')
        torch.ops._c10d_functional.all_reduce_.default(y, 'sum', '0')
        torch.ops._c10d_functional.wait_tensor.default(y)
        add.run(x, y, x, 512, stream=0)
        out = empty_strided_cuda((8, 8), (8, 1), torch.bfloat16)
        extern_kernels.mm(y, reinterpret_tensor(x, (64, 8), (1, 64), 0), out=out)
    """)
    assert found[ADD].problem.moved_bytes == 3 * 512 * 2
    assert found["extern_kernels.mm"].problem == GemmProblem("mm", "bf16", 8, 8, 64, "nt")
    assert {name: row.skipped for name, row in found.items() if row.skipped} == {
        "torch.ops.not_installed.rotate.default": "Inductor has no Triton kernel for this op",
        "torch.ops._c10d_functional.all_reduce_.default": "a collective has no config",
    }


def test_a_size_that_depends_on_the_data_skips_only_what_needs_it(rows):
    found = rows(
        """
        x, scalar = args
        u0 = x.item()
        if not (u0 >= 0):
            raise RuntimeError('u0 >= 0')
        some = empty_strided_cuda((u0, 64), (64, 1), torch.bfloat16)
        extern_kernels.mm(some, reinterpret_tensor(x, (64, 8), (1, 64), 0), out=some)
        while True:
            if not x.item():
                break
        cpp_fused_0(scalar)
        add.run(x, x, x, scalar.item(), stream=0)
        """,
        inputs=(X, TensorSpec("int64", (), (), on_cpu=True, bounds=(512, 512))),
        header="cpp_fused_0 = async_compile.cpp_pybinding(['int64_t*'], 'not compiled')",
    )
    assert "depend on the data" in found["extern_kernels.mm"].skipped
    assert (found["cpp_fused_0"].skipped, found["cpp_fused_0"].count) == ("it runs on the CPU", 2)
    assert found[ADD].problem.x == 512


def test_calls_that_no_family_tunes_have_their_flops(rows):
    found = rows(
        """
        x, = args
        q = reinterpret_tensor(x, (1, 2, 8, 32), (512, 32, 64, 1), 0)
        torch.ops.aten._scaled_dot_product_flash_attention.default(q, q, q)
        w = empty_strided_cuda((4, 2, 1, 1), (2, 1, 1, 1), torch.bfloat16)
        extern_kernels.convolution(
            q, w, stride=(1, 1), padding=(0, 0), dilation=(2, 2), transposed=False, output_padding=(0, 0), groups=1,
            bias=None,
        )
        experts = empty_strided_cuda((3, 64, 16), (1024, 1, 64), torch.float16)
        tokens = empty_strided_cuda((8, 64), (64, 1), torch.float16)
        torch.ops.aten._grouped_mm.default(tokens, experts, empty_strided_cuda((3,), (1,), torch.int32))
        own_0.run(x, 1, 1, 1, stream=0)
        """,
        header="own_0 = async_compile.triton('own', '@triton_heuristics.user_autotune(')",
    )
    assert [
        (row.skipped.removeprefix("the library's ").split()[0], row.flops)
        for name, row in found.items()
        if name not in (ADD, "own")
    ] == [
        ("attention", 4 * 2 * 8 * 8 * 32),
        ("Inductor", 2 * 4 * 2 * 8 * 32),
        ("grouped", 2 * 8 * 64 * 16),
    ]
    assert "dilated" in found["extern_kernels.convolution"].skipped
    assert "the program's own" in found["own"].skipped
    assert (found[ADD].count, "never launched" in found[ADD].skipped) == (0, True)


@pytest.mark.parametrize(("tf32", "dtype"), [(False, "fp32"), (True, "tf32")])
def test_an_fp32_gemm_has_the_precision_that_the_program_ran_with(rows, tf32, dtype):
    square = TensorSpec("float32", (8, 8), (8, 1))
    found = rows("x, = args\nextern_kernels.mm(x, x, out=x)", (square,), tf32=tf32)
    assert found["extern_kernels.mm"].problem.dtype == dtype


@pytest.mark.parametrize("code", ["def call(args", "", "entry = CppWrapperCodeCache.load_pybinding()"])
def test_a_wrapper_that_cannot_be_run_is_one_skipped_row(worker, code):
    graph = CapturedGraph("0" * 16, "forward", code, "", (GraphCall((), 3),))
    [row] = worker("compiler", "gfx942").run(Task("tuner.workers.tasks.inventory:take_inventory", (graph,))).rows
    assert (row.count, row.problem, row.skipped.startswith("its wrapper")) == (3, None, True)


def test_a_symbolic_kernel_is_one_problem_at_the_size_that_costs_most(inventory):
    found = inventory("of_symbolic_rows", {5: 1, 40: 10, 100: 2})
    softmax, *gemms = found.rows
    assert (softmax.problem.x, softmax.count, softmax.problem.pin_only) == (40, 13, True)
    assert softmax.count * softmax.bytes == pytest.approx((5 + 400 + 200) * 32 * 4 * 2)
    assert [kernel.arguments[0].size for kernel in found.kernels] == [(40, 32)]
    assert {row.problem.m: row.count for row in gemms} == {5: 1, 40: 10, 100: 2}


@pytest.mark.parametrize(
    "problem",
    [
        GemmProblem("addmm", "bf16", 64, 32, 128, "nt", bias="broadcast"),
        GemmProblem("bmm", "fp16", 32, 64, 48, "tn", batch=3),
        GemmProblem("baddbmm", "fp16", 32, 64, 48, batch=3, bias="full"),
    ],
)
def test_a_template_with_an_epilogue_gives_its_gemm(inventory, problem):
    [row] = inventory("of_template", problem, GemmConfig(32, 32, 32, 2, 4)).rows
    assert (row.name.startswith("triton_tem_"), row.problem) == (True, problem)
