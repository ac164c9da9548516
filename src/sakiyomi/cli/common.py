"""Options and output that commands share."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sakiyomi.cluster import Cluster
from sakiyomi.errors import SakiyomiError
from sakiyomi.terminal import printable

if TYPE_CHECKING:
    from sakiyomi.mahjong.records.sources import Findings

_MOST_LISTED = 20  # skipped games, and notes

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Logs = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Logs, folders, archives, databases or stores.")]
GameNumber = Annotated[int | None, typer.Option(min=1, metavar="N", help="Which of several games, from 1.")]
ModelName = Annotated[str, typer.Option(help="A shipped model's name, a model file or a run folder.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Processes to use.", show_default="all cores")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Ray cluster, not local processes.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**63 - 1, show_default="random")]


def pool(workers: int, ray: str | None) -> int | Cluster:
    return workers if ray is None else Cluster(ray)


def print_json(value: Any) -> None:
    print(json.dumps(value))


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the imports that the base install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SakiyomiError(
            f'this needs {error.name}: install sakiyomi with its extra, as in pip install ".[{extra}]"'
        ) from None


def finish(findings: Findings, as_json: bool, report: dict[str, Any], text: str) -> None:
    """Print a command's report with the games that it could not use. Exits with 1 if any failed, or none was there."""
    if as_json:
        print_json(vars(findings) | report)
    else:
        remarks = [f"{one['source']}: skipped: {one['reason']}" for one in findings.skipped]
        remarks += [f"{one['source']}: {one['note']}" for one in findings.notes]
        remarks[_MOST_LISTED:] = [f"... and {len(remarks) - _MOST_LISTED:,} more, which --json lists"] * (
            len(remarks) > _MOST_LISTED
        )
        for remark in remarks:
            print(printable(remark), file=sys.stderr)
        for failed in findings.failed:
            print(printable(f"{failed['source']}: {failed['error']}"), file=sys.stderr)
        print(text)
    if not (findings.games or findings.failed or findings.skipped or findings.filtered):
        print("sakiyomi: found no logs there", file=sys.stderr)
        raise typer.Exit(1)
    if findings.failed:
        raise typer.Exit(1)


def counted(findings: Findings) -> str:
    return (
        f"{findings.games:,} valid games with {findings.decisions:,} decisions; "
        f"{len(findings.failed):,} failed, {len(findings.skipped):,} skipped"
    ) + f", {findings.filtered:,} filtered out" * bool(findings.filtered)
