"""The `sakiyomi` command. Commands import what they need when they run, so that `--help` stays quick."""

import atexit
import gc
import os
import signal
import sys
import threading
from typing import Annotated

import typer

from sakiyomi import __version__
from sakiyomi.cli import arena, hand, play, records, reversi, review, selfplay, training, web
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import printable

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for _commands in (review, web, hand, records, training, selfplay, play, arena, reversi):
    app.add_typer(_commands.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sakiyomi {__version__}")
        raise typer.Exit


@app.callback()
def _sakiyomi(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Train, play and explain AIs for riichi mahjong and Reversi."""


def _unless_reported_later(failure: threading.ExceptHookArgs) -> None:
    """TensorBoard's thread meets a full disk first, and then hands the error to ours."""
    if not issubclass(failure.exc_type, OSError):
        threading.__excepthook__(failure)


def _skip_last_collection() -> None:
    """It would take much of a short command's time. But Triton, which PyTorch imports, lists what is left as leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def main() -> None:
    threading.excepthook = _unless_reported_later
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads only take time from ours
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(_skip_last_collection)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    try:
        app()
    except (SakiyomiError, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"sakiyomi: {printable(message)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
