import itertools
import logging

import pytest

from autotune_configs.errors import InputError
from tests.workload_files import ADDMM, NEW_LOG, ROWWISE, save
from tuner.families.gemm.types import GemmProblem as Gemm
from tuner.workers.process import Task
from tuner.workloads import load_workload

# A partition uses a symbol and a buffer that are defined below it.
WRAPPER = """\
def partition_0(args):
    buf1, primals_2, s7 = args
    buf2 = empty_strided_cuda((2*s7, 24), (24, 1), torch.float16)
    extern_kernels.bias_addmm(reinterpret_tensor(primals_3, (2*s7, 24), (0, 1), 0), buf1, primals_2, out=buf2)

def call(args):
    assert_size_stride(primals_1, (s7, 2, 40), (80, 40, 1))
    buf0 = empty_strided_cuda((s7, 80), (80, 1), torch.float16)
    buf1 = reinterpret_tensor(buf0, (2*s7, 40), (40, 1), 0); del buf0  # reuse
    buf3 = extern_kernels.convolution(primals_1, primals_2, stride=(1, 1))
"""
BENCHMARK = """\
def benchmark_compiled_module(times=10, repeat=10):
    primals_1 = rand_strided((ROWS, 2, 40), (80, 40, 1), device='cuda:0', dtype=torch.float16)
    primals_2 = rand_strided((40, 24), (1, 40), device='cuda:0', dtype=torch.float16)
    primals_3 = rand_strided((24, ), (1, ), device='cuda:0', dtype=torch.float16)
"""
EXCERPT = """\
    assert_size_stride(arg0_1, (8, 16), (16, 1))
    buf0 = empty_strided_cuda((8, 8), (8, 1), torch.bfloat16)
    extern_kernels.mm(arg0_1, reinterpret_tensor(arg0_1, (16, 8), (1, 16), 0), out=buf0)
"""
IN_EXCERPT = Gemm("mm", "bf16", 8, 8, 16, "nt")
TEMPLATE = """\
triton_tem_fused_0 = async_compile.triton('triton_', '''
@triton_heuristics.template(
    triton_meta={'signature': {0: '*fp32', 1: '*fp32', 2: '*fp32', 3: 'i32'}},
)
@triton.jit
def triton_(arg_A, arg_B, out_ptr0, ks0):
    ALLOW_TF32 : tl.constexpr = True
    M = 2*ks0
    N = 8
    K = 16
    stride_aq = 32*ks0
    stride_am = 1
    stride_ak = 2*ks0
    stride_bk = 8
    stride_bn = 1
''')
def call(args):
    s0 = arg0_1
    buf0 = empty_strided_cuda((3, 2*s0, 8), (16*s0, 8, 1), torch.float32)
    triton_tem_fused_0.run(arg1_1, arg2_1, buf0, s0, grid=bmm_grid(3, 2*s0, 8, meta0), stream=stream0)
def benchmark_compiled_module():
    arg0_1 = 5
"""


def module(rows):
    return WRAPPER + BENCHMARK.replace("ROWS", str(rows))


def addmm(rows):
    return Gemm("addmm", "fp16", 2 * rows, 24, 40, "nt", bias="broadcast")


def logged(code, pid=71, rank=""):
    prefix = f"{rank}V0314 09:26:53.589000 {pid} torch/_inductor/graph.py:2345] [0/0] [__output_code] "
    return [prefix + line for line in ["Output code: ", *code.splitlines(), "Output code written to: /tmp/c.py"]]


def read(tmp_path, text):
    return load_workload([save(tmp_path, text if isinstance(text, str) else "\n".join(text))])


def test_buffers_and_symbols_are_followed_to_the_call(tmp_path, caplog):
    caplog.set_level(logging.INFO, "tuner")
    assert read(tmp_path, module(5)) == {addmm(5): 1}
    assert "symbolic sizes are taken at the values" in caplog.text
    assert "from line 10: a convolution whose stride and padding are not in the file" in caplog.text


def test_an_older_template_gives_its_batch_through_its_output(tmp_path):
    assert read(tmp_path, TEMPLATE) == {Gemm("bmm", "tf32", 10, 8, 16, "tn", 3): 1}


def test_an_excerpts_inputs_take_the_dtype_of_the_output(tmp_path):
    assert read(tmp_path, logged(EXCERPT)[1:-1]) == read(tmp_path, EXCERPT) == {IN_EXCERPT: 1}


@pytest.mark.parametrize("rank", ["", "[rank{}]:", "(Worker_TP{} pid=9) "])
def test_interleaved_processes_keep_their_own_buffers(tmp_path, rank):
    logs = [logged(module(rows), 100 + rows, rank.format(rows)) for rows in (3, 4)]
    lines = itertools.chain(*zip(*logs, itertools.repeat("step 1, loss 2.5"), strict=False))
    assert read(tmp_path, [*lines, NEW_LOG]) == {addmm(3): 1, addmm(4): 1, ADDMM: 1, ROWWISE: 1}


def test_one_graphs_names_do_not_reach_the_next(tmp_path):
    assert read(tmp_path, logged(module(3)) + logged(module(4)) + logged(WRAPPER)) == {addmm(3): 1, addmm(4): 1}
    assert len(read(tmp_path, module(3) + TEMPLATE + module(4))) == 3


def test_the_block_that_autotunes_at_compile_time_is_not_counted(tmp_path):
    text = f'# AOT ID: [0]\n"""\nCompile-time auto-tuning block: \n{TEMPLATE}"""\n{TEMPLATE}'
    assert list(read(tmp_path, text).values()) == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEMPLATE.replace("arg0_1 = 5", ""), ":20: .*symbolic sizes, whose values the file does not give"),
        (TEMPLATE.partition("''')\n")[2], ":4: .*source is not in the file"),
        (TEMPLATE.replace("K = 16", "K1 = 16"), ":20: .*'triton_tem_fused' is not a template that is tuned"),
        (EXCERPT[:-20], ":3: .*cut short"),
        (EXCERPT.partition("\n")[2], ":2: .*the sizes of an operand are not in the file"),
        (EXCERPT.replace("8", "0"), ":3: .*an empty operand"),
        (EXCERPT.replace("16", "-16"), ":3: k is -16"),
        (EXCERPT.replace("16", "9**9**9"), ":3: .*symbolic sizes"),
        ("\n".join(logged("void inductor_entry_impl(")), r":2: .*a C\+\+ wrapper"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_nothing_in_the_file_is_run(tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert read(tmp_path, f"{EXCERPT}{touch}\nbuf9 = empty_strided_cuda(({touch}, 8), (8, 1))") == {IN_EXCERPT: 1}
    assert not (tmp_path / "ran").exists()


@pytest.mark.contract
@pytest.mark.parametrize("as_template", [False, True])
def test_the_installed_inductors_code_gives_its_problems_back(tmp_path, worker, as_template):
    problems = [Gemm("addmm", "bf16", 48, 64, 32, "nt", bias="full"), Gemm("bmm", "fp16", 48, 64, 32, "tn", 3)]
    compiler, lines = worker("compiler", "gfx942"), []
    for problem in problems:
        code = compiler.run(Task("tests.tuner.workloads.output_code_tasks:output_code", (problem, as_template)))
        assert ("triton_tem_" in code) == as_template
        lines += logged(code)
    assert read(tmp_path, lines) == dict.fromkeys(problems, 1)
