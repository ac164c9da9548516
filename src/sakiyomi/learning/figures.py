"""Pictures, drawn with Matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from sakiyomi.errors import UsageError
from sakiyomi.files import replacing

_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "sakiyomi",
    "text.parse_math": False,
}


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise UsageError(f"{path}: a picture's name ends in .svg or .png")


@contextmanager
def picture(path: Path, rows: int, columns: int, size: tuple[float, float], **sharing: Any) -> Iterator[Any]:
    """Yield a flat array of axes, and then write the file. `size` is in inches."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(size, dpi=130, layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False, **sharing).ravel()
        with replacing(path) as scratch:
            figure.savefig(scratch, metadata={"Date": None, "Creator": None})
