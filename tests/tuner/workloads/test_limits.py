import gzip
import os
import threading

import pytest

from autotune_configs.errors import InputError
from tuner.workloads import load_workload

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20))
OVER_THE_LIMITS = {
    "gzip bomb": (lambda: gzip.compress(b"\n" * (1 << 20)) * 2000, "500 times its size"),
    "gzip bomb under a header": (
        lambda: gzip.compress(b"m,n,k\n") + gzip.compress(b"\n" * (1 << 20)) * 2000,
        "500 times",
    ),
    "endless line": (lambda: b"x" * (20 << 20), "limit of 16 MB"),
    "endless event": (lambda: b'{"traceEvents": [{"name": "' + b"x" * (20 << 20), "limit of 16 MB"),
    "nested JSON": (lambda: b'{"traceEvents": [' + b"[" * 500_000, "nesting"),
    "YAML aliases": (lambda: f"M: 8\n{ALIASES}".encode(), "counting aliases"),
    "half a gzip": (lambda: gzip.compress(b"m,n,k\n8,8,8\n")[:-9], "cut short"),
    "workbook": (lambda: b"PK\x03\x04", "save the sheet as CSV"),
}


@pytest.mark.parametrize("kind", OVER_THE_LIMITS)
def test_the_refusal_names_the_limit(tmp_path, kind):
    content, cause = OVER_THE_LIMITS[kind]
    (tmp_path / "input").write_bytes(content())
    with pytest.raises(InputError, match=f"input.*{cause}"):
        load_workload([tmp_path / "input"])


def test_a_log_that_repeats_one_line_is_no_bomb(tmp_path):
    line = "hipblaslt-bench -m 8 -n 8 -k 8 --a_type f16_r " + " ".join(f"--flag{i} 0" for i in range(40)) + "\n"
    (tmp_path / "log.gz").write_bytes(gzip.compress(line.encode() * 80_000))
    assert list(load_workload([tmp_path / "log.gz"]).values()) == [80_000]


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    content = gzip.compress(b"m,n,k,count\n8,16,32,3\n")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content], daemon=True).start()
    assert list(load_workload([tmp_path / "pipe"]).values()) == [3]
