import pytest

from autotune_configs.errors import InputError
from tests.workload_files import ADDMM, CONFIG, NEW_LOG, SAMPLES, save
from tuner.families.gemm.types import GemmConfig
from tuner.workloads import load_workload, read_timed_rows


def test_an_autotune_log_is_a_recording(tmp_path):
    records = list(read_timed_rows(save(tmp_path, NEW_LOG)))
    assert {record.problem for record in records} == {ADDMM}
    assert [(record.config, record.timing.time_us, record.line) for record in records] == [
        (GemmConfig(64, 128, 32, 2, 8, 4, 2, 16, 2), 10.2, 5),
        (None, 11.0, 7),
        (GemmConfig(64, 128, 32, 2, 8, 4, persistent=1), 16.0, 9),
        (GemmConfig(64, 128, 32, 2, 8, 4), None, 10),
    ]
    with pytest.raises(InputError, match="gives no configs"):
        list(read_timed_rows(save(tmp_path, SAMPLES["old AUTOTUNE"][0])))


def test_mixed_lines_are_never_given_to_the_wrong_shape(tmp_path):
    headings = "AUTOTUNE mm(8x16, 16x32)\nAUTOTUNE mm(9x16, 16x32)\n"
    mixed = headings + "dtypes: torch.float16, torch.float16\ndtypes: torch.float32, torch.float32\n"
    assert all(problem.m != 9 for problem in load_workload([save(tmp_path, mixed)]))
    late = f"AUTOTUNE mm(9x16, 16x32)\n  triton_mm_1 0.5000 ms 100.0% {CONFIG}\n  mm 0.1000 ms 100.0%\n"
    assert {record.problem for record in read_timed_rows(save(tmp_path, late + NEW_LOG))} == {ADDMM}


def test_the_older_template_of_a_scaled_mm_with_a_bias_gives_configs(tmp_path):
    log = f"AUTOTUNE scaled_mm(32x64, 64x48, 1, , 48)\n  triton_scaled_mm_bias_7 0.0040 ms 100.0% {CONFIG}\n"
    (record,) = read_timed_rows(save(tmp_path, log))
    assert (str(record.problem), record.config) == ("32x48x64 fp8 nt tensorwise", GemmConfig(64, 128, 32, 2, 8, 4))
