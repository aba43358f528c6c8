"""Exercise everything that needs a GPU, within a fixed time, and leave one archive."""

import dataclasses
import json
import logging
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from autotune_configs.errors import InputError, TunerError
from autotune_configs.load import SHIPPED_TREE
from roofline.gpus import Gpu
from tuner.formats import markdown
from tuner.proof_results import PROOF_FILE, Proof
from tuner.table import TABLE_NAME
from tuner.workers import specs
from tuner.workers.devices import cores
from tuner.workers.process import Task, Worker

log = logging.getLogger(__name__)

LIMIT_S = 8.5 * 60
_CHECKOUT = Path(__file__).resolve().parents[2]
_CLOCK_SIZES = (64, 1024, 4096)
_LLAMA = Path(__file__).with_name("llama_step.py")
_REHEARSAL_SLOWNESS = 6  # Triton's interpreter, on however few cores


class StepSkipped(TunerError):
    """A step that this installation cannot take."""


@dataclasses.dataclass
class HardwareCheck:
    """The steps of `hardware-check`.

    `device` is None in a rehearsal, which runs the same steps in Triton's interpreter and times nothing.
    `only_op` cuts a rehearsal to the least that takes every step: that op, one shape, and a Llama without layers.
    """

    gpu: Gpu
    gpu_flag: str
    device: int | None
    folder: Path
    only_op: str = ""
    _step_end: float = 0.0

    def run(self) -> tuple[Path, str, bool]:
        """Run every step. Returns the archive, its summary, and whether no step failed.

        A step may use the time that earlier ones left unused.
        """
        if self.folder.exists() and any(self.folder.iterdir()):
            raise InputError("it is not empty; choose another --out", self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        steps: list[tuple[str, float, Callable[[], str]]] = [
            ("Tests marked gpu", 0.18, self._tests),
            ("Our timer against do_bench", 0.04, self._clocks),
            ("Tuning each op", 0.12, self._tune),
            ("verify", 0.07, self._verify),
            ("A Llama training step", 0.59, self._llama),  # last, so that it gets the time that the others leave
        ]
        self._step_end, rows, sections = time.monotonic(), [], []
        for title, share, step in steps:
            log.info("%s ...", title)
            started = time.monotonic()
            self._step_end += share * LIMIT_S * (1 if self.device is not None else _REHEARSAL_SLOWNESS)
            try:
                verdict, details = "passed", step()
            except (TunerError, OSError) as error:
                verdict, details = "skipped" if isinstance(error, StepSkipped) else "FAILED", markdown.text(error)
            rows.append((title, verdict, f"{time.monotonic() - started:.0f}"))
            sections.append(f"## {title}: {verdict}\n\n{details}")
        kind = "Hardware check" if self.device is not None else "Rehearsal, with no GPU and no measured figure,"
        head = [
            f"# {kind} for {markdown.text(self.gpu.name)} ({self.gpu.arch})",
            markdown.table(("Step", "Result", "Seconds"), rows, ["Seconds"]),
        ]
        summary = "\n\n".join([*head, *sections]) + "\n"
        (self.folder / "summary.md").write_text(summary, encoding="utf-8")
        folder = self.folder.resolve()
        archive = Path(shutil.make_archive(str(folder), "gztar", folder.parent, folder.name))
        return archive, summary, all(verdict != "FAILED" for _, verdict, _ in rows)

    def _tests(self) -> str:
        if not ((_CHECKOUT / "tests" / "gpu").is_dir() and all(map(find_spec, ("pytest", "xdist", "hypothesis")))):
            raise StepSkipped("they need a checkout of the project, with its `test` extra")
        processes = 0 if self.device is None else min(cores(), 4)
        options = ("-q", "-m", "gpu", "-n", str(processes), "-p", "no:cacheprovider", "--durations", "4")
        output = self._command("tests", "pytest", *options, str(_CHECKOUT / ("tests/gpu" if self.only_op else "tests")))
        tally = output.strip().splitlines()[-1]
        if "passed" not in tally:
            raise StepSkipped(tally)
        return markdown.text(tally)

    def _clocks(self) -> str:
        sizes = _CLOCK_SIZES if self.device is not None else _CLOCK_SIZES[:1]
        with self._worker() as worker:
            figures = {f"{size}x{size}x{size} fp16 nn": self._ask(worker, "compare_clocks", size) for size in sizes}
        return self._table("clocks", "GEMM", figures)

    def _tune(self) -> str:
        workload = "tiny" if self.device is None else "smoke"
        return _fenced(self._tuner("tune", "tune", *self._tuning("run"), "--workload", workload))

    def _verify(self) -> str:
        how = ["--workload", "smoke"] if self.device is not None else ["--workload", "tiny", "--rehearse"]
        if self.only_op:
            how += ["--op", self.only_op]
        return _fenced(self._tuner("verify", "verify", "--shapes", "1", "--configs", str(self._tree()), *how))

    def _llama(self) -> str:
        """Tune a script as a user would, which ends with its graphs timed three ways."""
        script = [sys.executable, str(_LLAMA)]
        if self.device is None:
            script += ["--tiny", "--layers", "0" if self.only_op else "1"]
        proof_file = self.folder / "llama" / PROOF_FILE
        try:
            output = self._tuner("llama", "tune", *self._tuning("llama"), "--", *script)
        except TunerError:
            if proof_file.exists() and (objections := _read_proof(proof_file).objections):
                raise TunerError(f"{' '.join(objections)} See llama/report.md") from None
            raise
        if left_out := _read_proof(proof_file).left_out:
            raise TunerError(f"the {left_out[0].pass_} graph was left out: {left_out[0].reason}; see llama/report.md")
        return _fenced(output)

    def _tuning(self, out: str) -> list[str]:
        """The flags of a run that ends within this step's time."""
        what = ["--op", self.only_op, "--max-shapes", "1"] if self.only_op else ["--op", "all"]
        how = ["--rehearse", "--trials", "1"]
        if self.device is not None:
            how = ["--require-gpu", "--devices", str(self.device), "--trials", "8"]
        return [*what, *how, "--out", str(self.folder / out), "--time-budget", f"{max(self._left_s() - 5, 1):.0f}s"]

    def _tree(self) -> Path:
        tuned = self.folder / "run" / "configs"
        return tuned if (tuned / TABLE_NAME).exists() else SHIPPED_TREE

    def _left_s(self) -> float:
        return max(self._step_end - time.monotonic(), 0.1)

    def _worker(self) -> Worker:
        if self.device is None:
            return Worker(specs.interpreter(self.gpu), self._left_s())
        return Worker(specs.device(self.gpu, self.device), self._left_s())

    def _ask(self, worker: Worker, function: str, *args: Any) -> dict[str, float]:
        worker.start()
        return dict(worker.run(Task(f"tuner.checks.hardware_tasks:{function}", args, self._left_s())))

    def _table(self, name: str, subject: str, figures: dict[str, dict[str, float]]) -> str:
        (self.folder / f"{name}.json").write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        columns = list(next(iter(figures.values())))
        rows = [(label, *(f"{found[column]:.4g}" for column in columns)) for label, found in figures.items()]
        return (
            markdown.table((subject, *columns), rows, columns) if columns else "The kernel is right; nothing was timed."
        )

    def _tuner(self, name: str, command: str, *words: str) -> str:
        return self._command(name, "tuner", command, "--gpu", self.gpu_flag, *words)

    def _command(self, name: str, module: str, *words: str) -> str:
        path = self.folder / f"{name}.log"
        paths = os.pathsep.join(filter(None, (str(_CHECKOUT), os.environ.get("PYTHONPATH"))))
        with path.open("w") as output:
            try:
                status = subprocess.run(
                    [sys.executable, "-u", "-m", module, *words],
                    stdout=output,
                    stderr=output,
                    env=os.environ | {"PYTHONPATH": paths},
                    timeout=self._left_s(),
                ).returncode
            except subprocess.TimeoutExpired:
                raise TunerError(f"it ran out of its share of the time; see {path.name}") from None
        text = path.read_text(errors="replace")
        if status:
            raise TunerError(f"exit status {status}: {text.strip().rpartition(chr(10))[2]}; see {path.name}")
        return text


def _read_proof(path: Path) -> Proof:
    return msgspec.json.decode(path.read_bytes(), type=Proof)


def _fenced(output: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in output.partition("\nWrote ")[0].strip().splitlines())
