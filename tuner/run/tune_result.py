"""What `tuner.tune` returns. It imports nothing heavy, so that `import tuner` stays quick."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TuneResult:
    directory: Path
    gpu: str
    evidence: str  # `measured` or `predicted`, and so is every figure of the run
    speedups: dict[str, float | None]  # by op: the geometric mean over the best stock config
    changed: list[Path]  # files of the config tree that the proposal changes
    summary: str  # as the command prints it
