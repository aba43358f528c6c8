"""What `tuner.tune` returns. It imports nothing heavy, so that `import tuner` stays quick."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class TuneResult:
    """From `gains` to `compile_change_s`, figures go by op and then by mode. A mode with no figure is absent."""

    directory: Path
    gpu: str
    evidence: str  # `measured` or `predicted`, and so is every figure of the run
    speedups: dict[str, float | None]  # by op: the geometric mean over the best of max-autotune's Triton list
    changed: list[Path]  # files of the config tree that the proposal changes
    summary: str  # as the command prints it
    gains: dict[str, dict[str, float]] = field(default_factory=dict)  # over what the user gets without the table
    winners_changed: dict[str, dict[str, int]] = field(default_factory=dict)  # on how many shapes
    candidates: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)  # without the table, and with
    compile_change_s: dict[str, dict[str, float]] = field(default_factory=dict)  # estimated, over all the shapes
    # Only a program's run fills these.
    pins: dict[str, int] = field(default_factory=dict)  # how many, by op
    program: dict[str, dict[str, float]] = field(default_factory=dict)  # by way: `run_us`, `compile_s`, `benchmarks`
    objections: list[str] = field(default_factory=list)  # how the table harms it; with any, nothing was written
