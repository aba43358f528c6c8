from tests.workload_files import NEW_LOG, ROWWISE, SAMPLES, save
from tuner.workloads import load_workload


def test_shapes_merges_its_files_and_reads_its_own_output(cli, tmp_path):
    files = [save(tmp_path, text, str(number)) for number, (text, _) in enumerate(SAMPLES.values())]
    merged = load_workload([save(tmp_path, cli("shapes", *files).out)])
    assert merged == load_workload(files)
    assert merged[ROWWISE] == 4


def test_shapes_says_what_it_skipped_and_assumed(cli, tmp_path):
    said = cli("shapes", save(tmp_path, NEW_LOG)).err
    assert "an AUTOTUNE log, 2 calls of 2 shapes" in said
    assert "skipped 2 lines of other output" in said
    assert "skipped 1 line, from line 12: a convolution whose stride and padding are not in the file" in said
    old = save(tmp_path, "AUTOTUNE mm(8x16, 16x32)\n")
    assert "assuming fp16" in cli("shapes", old).err
    told = cli("shapes", old, "--dtype", "bfloat16")
    assert "mm,bf16,8,32,16" in told.out and "assuming fp16" not in told.err
