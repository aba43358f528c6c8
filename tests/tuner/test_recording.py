import pytest

from autotune_configs.errors import InputError
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.recording import read_recording

HEADER = "op,dtype,m,n,k,block_m,block_n,block_k,num_stages,num_warps,time_us,phase,gpu\n"
ROW = "mm,fp16,512,512,512,64,64,32,2,4,{},{},{}\n"


@pytest.mark.parametrize("phase", ["final", "stock"])
def test_a_time_taken_side_by_side_outranks_a_lucky_trial(tmp_path, phase):
    (tmp_path / "log.csv").write_text(HEADER + ROW.format(9, "search", "H100") + ROW.format(10, phase, "H100"))
    recorded = read_recording([tmp_path / "log.csv"], None)
    assert recorded.shapes[GemmProblem("mm", "fp16", 512, 512, 512)].times_us == {GemmConfig(64, 64, 32, 2, 4): 10}


def test_a_row_cannot_make_us_open_another_file(tmp_path):
    (tmp_path / "log.csv").write_text(HEADER + ROW.format(9, "search", "other.yaml"))
    with pytest.raises(InputError, match=r"log.csv:2: the row's GPU is a file name"):
        read_recording([tmp_path / "log.csv"], None)
