"""train, eval, compare and probe."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from sakiyomi.cli.common import AsJson, Logs, ModelName, Workers, finish, needing_extra, print_json
from sakiyomi.cores import CORES
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import counting, printable

app = typer.Typer()

RunFolder = Annotated[Path, typer.Option("--output", "-o", metavar="RUN", help="The run's folder.")]
Minutes = Annotated[float | None, typer.Option(help="A time budget, in place of the recipe's.")]
Steps = Annotated[int | None, typer.Option(help="A step budget, in place of the recipe's.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Change the recipe.")]
Init = Annotated[str | None, typer.Option(metavar="MODEL", help="Start from this model's network and weights.")]
Resume = Annotated[bool, typer.Option("--resume", help="Carry on the run in RUN, with its own settings.")]


@contextmanager
def telling_how_to_resume(command: str, plan: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if plan.exists():
            typer.echo(printable(f"Stopped. Carry on with: sakiyomi {command} -o {plan.parent} --resume"), err=True)
        raise


@app.command()
def train(
    output: RunFolder,
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="DATA...", help="A packed store, or logs to pack.")
    ] = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="cpu, gpu, v3, suphx, naga and others, or a TOML file.")
    ] = "cpu",
    minutes: Minutes = None,
    steps: Steps = None,
    changes: Changes = None,
    valid: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Validate on these, not on held-out games.")
    ] = None,
    init: Init = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Learn this model's probabilities, not the logged moves.")
    ] = None,
    resume: Resume = False,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train a model on logged games, and write RUN/model.onnx."""
    from sakiyomi.mahjong.training.recipe import load_recipe

    plan = load_recipe(recipe, changes or (), steps=steps, minutes=minutes)
    if not (data or resume):
        raise UsageError("give the logs or the packed store to train on")
    with needing_extra("train"):
        from sakiyomi.learning import team
        from sakiyomi.mahjong.training import run
    with telling_how_to_resume("train", output / run.PLAN_NAME):
        if resume:
            outcome = run.resume(output, plan if recipe != "cpu" or changes or steps or minutes else None)
        else:
            outcome = run.train(
                data or (), plan, output, validation=valid or (), init=init, teacher=teacher, workers=workers
            )
    if team.leads():
        text = f"Trained on {outcome['samples']:,} samples in {outcome['minutes']:.1f} minutes: {outcome['model']}"
        print_json(outcome) if as_json else print(printable(text))


def _interval(figures: dict[str, Any]) -> str:
    return "{:.2%} to {:.2%}".format(*figures["interval"]) if figures["interval"] else "-"


def _row(kind: str, figures: dict[str, Any]) -> str:
    if not figures["n"]:
        return f"{kind:15}{0:9}"
    if kind == "discard":
        first, rest = figures["top1"], f"top-3 {figures['top3']:.2%}, loss {figures['loss']:.4f}"
    else:
        first, rest = (
            figures["accuracy"],
            f"always passing {figures['always_pass']:.2%}, with the same tiles {figures['exact']:.2%}",
        )
    return f"{kind:15}{figures['n']:9,}{first:10.2%}  {_interval(figures):18}  {rest}"


def _calibration_row(name: str, figures: dict[str, Any]) -> str:
    table = f"; a table by tile and suji has {figures['table_loss']:.4f}" if "table_loss" in figures else ""
    return f"{name:15}{figures['n']:9,}{figures['error']:10.4f}  log loss {figures['loss']:.4f}{table}"


@app.command("eval")
def evaluate(
    paths: Logs,
    model: ModelName = "default",
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Count only this player's decisions.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the calibration, as .svg or .png.")] = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Measure how often a model agrees with logged decisions."""
    from sakiyomi.mahjong.training.evaluate import evaluate as measure

    if plot:
        with needing_extra("train"):
            from sakiyomi.learning.figures import check_picture_name
            from sakiyomi.mahjong.training.plots import reliability
        check_picture_name(plot)
    with counting("games") as advance:
        report, findings = measure(paths, model, player, workers, advance)
    if findings.games and not report["games"]:
        raise SakiyomiError(f"no seat of these {findings.games:,} games is named {player}")
    if plot and report["calibration"]:
        reliability(report["calibration"], plot)
    games = f"{report['games']:,} games"
    lines = [f"{games:15}{'n':>9}{'agreement':>10}  95% interval"]
    lines += [
        _row(kind, figures) for kind, figures in report.items() if kind not in ("games", "situations", "calibration")
    ]
    lines += ["\ndiscards in"]
    lines += [
        f"{name:15}{one['n']:9,}{one['top1']:10.2%}  {_interval(one)}"
        for name, one in report["situations"].items()
        if one["n"]
    ]
    lines += [
        f"\n{'calibration':15}{'n':>9}{'error':>10}",
        *(_calibration_row(*row) for row in report["calibration"].items()),
    ]
    finish(findings, as_json, report, "\n".join(lines))


@app.command()
def compare(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="A packed store, or logs to pack.")],
    valid: Annotated[list[Path], typer.Option(metavar="PATH", help="The games to score on.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For the runs and the results.")],
    minutes: Annotated[float, typer.Option(help="CPU time for each design.")] = 15,
    design: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these.", show_default="all")] = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train each design for the same CPU time, and score them. Run again, it carries on."""
    with needing_extra("train"):
        from sakiyomi.mahjong.training.compare import compare as compare_designs

    results = compare_designs(data, valid, output, minutes, design or (), workers)
    if as_json:
        print_json({"designs": results})
        return
    print(f"{'design':17}{'parameters':>11}{'samples':>12}{'top-1':>8}  {'95% interval':18}{'loss':>7}{'decision':>11}")
    for row in results:
        discard, size = row["discard"], f"{row['design']:17}{row['parameters']:11,}{row['samples']:12,}"
        print(
            f"{size}{discard['top1']:8.2%}  {_interval(discard):18}{discard['loss']:7.4f}{row['decision_ms']:8.2f} ms"
        )
    print(printable(f"The picture is {output / 'results.svg'}"))


@app.command()
def probe(
    paths: Logs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the pictures.")],
    model: ModelName = "default",
    decision: Annotated[int, typer.Option(min=0, help="For attention: which of the first game's, from 0.")] = 40,
    seat: Annotated[int, typer.Option(min=0, max=3, help="Whose decisions those are.")] = 0,
    tile: Annotated[str | None, typer.Option(help="Whose attention, such as 5m.", show_default="the move")] = None,
    games: Annotated[int, typer.Option(min=2, max=1000, help="The most to use.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Draw what goes on inside a Transformer model."""
    with needing_extra("train"):
        from sakiyomi.mahjong.training.probe import probe as probe_model

    report = probe_model(paths, model, output, seat=seat, decision=decision, tile=tile, games=games)
    if as_json:
        print_json(report)
        return
    for concept, scores in report["readouts"].items():
        for network, by_layer in scores.items():
            print(f"{f'{concept}, {network}':20} R² by layer: {'  '.join(f'{score:5.2f}' for score in by_layer)}")
    print(printable(f"Wrote {', '.join(report['pictures'])}"))
