"""What all figures share. They use fixed margins and no pyplot, which keeps a report quick."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autotune_configs.files import write_atomically
from autotune_configs.names import one_of

GREY = "#6b7280"
MANY_MARKS = 400  # beyond this, marks go into an SVG as one picture

_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "inductor-tuner"}
_NO_STAMPS = {"png": {}, "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")), "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Look:
    """How a plot shows whether its times were measured or predicted."""

    evidence: str
    colour: str
    fill: str
    line: str
    hatch: str | None


MEASURED = Look("measured", "#1d5fbf", "#1d5fbf", "-", None)
PREDICTED = Look("predicted", "#c2570c", "none", "--", "////")


def look_of(evidence: str) -> Look:
    return MEASURED if evidence == "measured" else PREDICTED


def new_axes(x_label: str, y_label: str, size: tuple[float, float] = (5.6, 3.5)) -> Axes:
    width, height = size
    axes = Figure(size).add_axes((0.9 / width, 0.55 / height, 1 - 1.1 / width, 1 - 0.85 / height))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e5e7eb", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.set_xlabel(x_label)
    axes.set_ylabel(y_label)
    # Placing labels and titles by hand spares matplotlib a second layout of every tick.
    axes.xaxis.set_label_coords(0.5, -0.33 / (height - 0.85))
    axes.yaxis.set_label_coords(-0.7 / (width - 1.1), 0.5)
    axes.set_title("", y=1)
    return axes


def image_format(path: Path) -> str:
    """The format that a file's suffix asks for. An unknown one is an input error."""
    return one_of("image format", path.suffix.removeprefix("."), tuple(_NO_STAMPS))


def save(axes: Axes, path: Path) -> None:
    write_atomically(path, _image(axes, image_format(path)))


def as_svg(axes: Axes) -> str:
    """The plot as an `<svg>` element for an HTML page."""
    document = _image(axes, "svg").decode()
    return document[document.index("<svg") :]


def _image(axes: Axes, kind: str) -> bytes:
    image = io.BytesIO()
    assert isinstance(axes.figure, Figure)
    with matplotlib.rc_context(_SETTINGS):
        axes.figure.savefig(image, format=kind, dpi=150, metadata=_NO_STAMPS[kind])
    return image.getvalue()
