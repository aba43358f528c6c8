"""The `capture` command: what it writes and says, and what it refuses."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from autotune_configs.errors import InputError
from roofline.gpus import find_gpu
from tests.recordings import read_rows
from tuner.captures.model import CapturedGraph
from tuner.captures.spool import SpoolWriter, read_spool
from tuner.captures.store import open_capture
from tuner.capturing import capture_summary, command, require_same_toolchain
from tuner.capturing.destination import write_over_earlier
from tuner.records import columns_for
from tuner.run.log_files import align_log
from tuner.workers.answers import InventoryRow
from tuner.workloads.captures import kernels_csv

contract = pytest.mark.contract


@pytest.fixture
def capture(cli, tmp_path, monkeypatch):
    """Run `capture` on a few lines of Python."""
    monkeypatch.setattr(command, "visible_devices", list)
    return lambda code: cli("capture", "--arch", "gfx942", "--out", tmp_path / "out", "--", sys.executable, "-c", code)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contract
def test_a_training_script_gives_both_passes_with_their_counts(train_capture):
    rows = read_rows(train_capture.folder / "kernels.csv")
    gemms = {(row["pass"], row["m"], row["n"], row["k"]) for row in rows if row["op"].endswith("mm")}
    assert gemms == {("forward", "32", "48", "64"), ("backward", "32", "64", "48"), ("backward", "48", "64", "32")}
    assert {row["pass"] for row in rows if row["name"].startswith("triton_")} == {"forward", "backward"}
    assert {(row["count"], row["skipped"]) for row in rows} == {("3", "")}
    assert open_capture(train_capture.folder) == train_capture


@contract
def test_the_embeddings_gather_and_scatter_get_valid_indices(train_capture):
    kernels = [train_capture.kernel(key) for key in train_capture.kernel_keys]
    indices = [
        spec.bounds
        for kernel in kernels
        for spec in kernel.arguments
        if "embedding" in kernel.name and getattr(spec, "dtype", "") == "int64"
    ]
    assert len(indices) == 2
    assert all(0 <= low < high < 48 for low, high in indices)


@contract
def test_the_summary_gives_the_shares_and_what_is_left_out(train_capture, tmp_path):
    tunable = {"op": "mm", "dtype": "fp16", "m": 64, "n": 64, "k": 64}
    rows = [
        InventoryRow("extern_kernels.mm", "forward", 3, tunable, "", 1000, 100),
        InventoryRow("triton_tem_fused_flex_0", "forward", 1, None, "attention is not tuned", 1000, 900),
    ]
    origin = msgspec.structs.replace(train_capture.origin, status=-2, left_out=("it is odd", "it is odd"))
    capture = write_over_earlier(tmp_path, origin, list(train_capture.graphs()), [], kernels_csv(rows))
    lines = [" ".join(line.split()) for line in capture_summary(capture).splitlines()]
    assert lines[0].endswith("without the GPU: 1 forward graph and 1 backward graph, with 6 calls in all.")
    assert {"Triton kernels 0 1 0.0%", "FLOPs 3 k 4 k 75.0%", "Bytes moved 300 1.2 k 25.0%"} <= set(lines)
    assert "triton_tem_fused_flex_0 (25.0% of FLOPs, 75.0% of bytes): attention is not tuned" in lines
    assert "2 graphs, not counted above: it is odd" in lines
    assert "The program was interrupted. What it had compiled until then is kept." in lines
    assert "generated code" in lines[-1]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("pass", "compiled nothing"),
        ("raise SystemExit(3)", "failed with exit status 3 before"),
        ("import os; os.kill(os.getpid(), 9)", "was ended by signal 9"),
    ],
)
def test_a_program_that_compiles_nothing_says_so(capture, tmp_path, code, said):
    result = capture(code)
    assert result.status == 2 and said in result.err
    assert open_capture(tmp_path / "out").graph_keys == ()


@contract
def test_an_empty_capture_never_replaces_an_earlier_one(capture, train_capture, tmp_path):
    before = contents(shutil.copytree(train_capture.folder, tmp_path / "out"))
    assert "earlier capture" in capture("pass").err
    assert contents(tmp_path / "out") == before


@contract
def test_a_new_capture_removes_only_the_earlier_ones_files(train_capture, tmp_path):
    out = shutil.copytree(train_capture.folder, tmp_path / "out")
    (out / "kernels" / "notes.txt").write_text("mine")
    graph = next(train_capture.graphs())
    write_over_earlier(out, train_capture.origin, [graph], [], kernels_csv([]))
    assert [path.name for path in (out / "kernels").iterdir()] == ["notes.txt"]
    assert {path.name.partition(".")[0] for path in (out / "graphs").iterdir()} == {graph.key}


@pytest.mark.parametrize("name", ["out", "out/kernels.csv", "out/capture.json", "out/graphs/loss.png"])
def test_a_users_file_in_the_way_is_refused_before_the_program_runs(capture, tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    result = capture(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert result.status == 2 and "choose another --out" in result.err
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


@pytest.mark.parametrize(
    ("obstacle", "said"),
    [
        ("sys.modules['tuner'] = None", "cannot import inductor-tuner"),
        ("open('tuner.py', 'w').close()", "tuner.py hides inductor-tuner's own package"),
    ],
)
def test_a_python_that_cannot_import_the_project_is_named(capture, tmp_path, monkeypatch, obstacle, said):
    monkeypatch.chdir(tmp_path)
    Path("torch.py").touch()  # importing it starts the recorder, as the real one does
    result = capture(f"import sys; {obstacle}; import torch")
    assert result.status == 2 and said in result.err


def test_without_a_gpu_one_must_be_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "visible_devices", list)
    result = cli("capture", "--out", tmp_path, "--", "true")
    assert result.status == 2 and "--arch or --gpu" in result.err


@pytest.mark.parametrize(
    ("words", "program"),
    [
        ("/usr/bin/python /home/me/train.py --token abc", "python train.py"),
        ("torchrun --nproc-per-node 2 -m lab.train --key=a.py", "torchrun -m lab.train"),
        ("vllm serve --api-key=secret.py", "vllm"),
    ],
)
def test_a_commands_arguments_are_not_stored(words, program):
    assert command.program_of(words.split()) == program


@contract
def test_a_capture_from_another_torch_or_arch_is_refused(train_capture):
    capture = replace(train_capture, origin=msgspec.structs.replace(train_capture.origin, torch="2.14.1+rocm7.1"))
    require_same_toolchain(capture, find_gpu("MI325X"), {"torch": "2.14.1"})
    with pytest.raises(InputError, match=r"captured with torch 2\.14\.1\+rocm7\.1, and torch 2\.13\.0 is installed"):
        require_same_toolchain(capture, find_gpu("gfx942"), {"torch": "2.13.0"})
    with pytest.raises(InputError, match="captured for gfx942, and this run is for sm_90"):
        require_same_toolchain(capture, find_gpu("sm_90"), {"torch": "2.14.1"})


def test_the_spool_does_not_grow_with_calls_and_outlasts_a_torn_line(tmp_path):
    writer = SpoolWriter(tmp_path)
    writer.add_graph(CapturedGraph("a", "forward", "", "", ()))
    writer.add_sizes("a", (), (7,))
    writer.count_call("a", ())
    size = sum(map(os.path.getsize, tmp_path.iterdir()))
    for _ in range(999):
        writer.count_call("a", ())
    assert sum(map(os.path.getsize, tmp_path.iterdir())) == size
    with next(tmp_path.glob("*.events")).open("ab") as file:
        file.write(b'{"type":"Cal')
    assert [(call.inputs, call.count) for call in read_spool(tmp_path).graphs[0].calls] == [((7,), 1000)]


def test_a_process_that_outlives_the_command_runs_on(tmp_path):
    writer = SpoolWriter(tmp_path / "gone")
    writer.add_graph(CapturedGraph("a", "forward", "", "", ()))
    writer.add_sizes("a", (), ())
    writer.count_call("a", ())
    assert list(tmp_path.iterdir()) == []


def test_a_stored_runs_rows_of_numbered_kernels_are_kept(tmp_path):
    log = tmp_path / "measurements.csv"
    header = "op,dtype,kernel,x,count,xblock,num_warps,time_us,phase"
    log.write_text(f"{header}\npointwise,fp16,model.py:build#3,4096,2,256,4,7.5,search\n")
    align_log(log, columns_for(["pointwise"]), {})
    assert [(row["kernel"], row["time_us"]) for row in read_rows(tmp_path / "earlier.csv")] == [
        ("model.py:build#3", "7.5")
    ]
