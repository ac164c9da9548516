"""train and eval."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sakiyomi.cli.common import CORES, AsJson, Logs, ModelName, Workers, counting, finish, print_json
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import printable

app = typer.Typer()


@app.command()
def train(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="RUN", help="The run's folder.")],
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="DATA...", help="A packed store, or logs to pack.")
    ] = None,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="cpu, v3, or a TOML file.")] = "cpu",
    minutes: Annotated[float | None, typer.Option(help="A time budget, in place of the recipe's.")] = None,
    steps: Annotated[int | None, typer.Option(help="A step budget, in place of the recipe's.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Change the recipe.")
    ] = None,
    valid: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Validate on these, not on held-out games.")
    ] = None,
    init: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Start from this model's network and weights.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in RUN, with its own settings.")] = False,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train a model on logged games, and write RUN/model.onnx."""
    from sakiyomi.mahjong.training.recipe import load_recipe

    plan = load_recipe(recipe, changes or (), steps=steps, minutes=minutes)
    if not (data or resume):
        raise UsageError("give the logs or the packed store to train on")
    try:
        from sakiyomi.mahjong.training import run
    except ModuleNotFoundError as error:
        raise SakiyomiError(
            f'training needs {error.name}: install sakiyomi with its extra, as in pip install ".[train]"'
        ) from None
    try:
        if resume:
            outcome = run.resume(output, plan if recipe != "cpu" or changes or steps or minutes else None)
        else:
            outcome = run.train(data or (), plan, output, validation=valid or (), init=init, workers=workers)
    except KeyboardInterrupt:
        if (output / run.PLAN_NAME).exists():
            typer.echo(printable(f"Stopped. Carry on with: sakiyomi train -o {output} --resume"), err=True)
        raise
    if as_json:
        print_json(outcome)
    else:
        print(
            printable(
                f"Trained on {outcome['samples']:,} samples in {outcome['minutes']:.1f} minutes: {outcome['model']}"
            )
        )


def _row(kind: str, figures: dict[str, Any]) -> str:
    if not figures["n"]:
        return f"{kind:15}{0:9}"
    interval = "{:.2%} to {:.2%}".format(*figures["interval"]) if figures["interval"] else "-"
    if kind == "discard":
        first, rest = figures["top1"], f"top-3 {figures['top3']:.2%}, loss {figures['loss']:.4f}"
    else:
        first, rest = (
            figures["accuracy"],
            f"always passing {figures['always_pass']:.2%}, with the same tiles {figures['exact']:.2%}",
        )
    return f"{kind:15}{figures['n']:9,}{first:10.2%}  {interval:18}  {rest}"


@app.command("eval")
def evaluate(
    paths: Logs,
    model: ModelName = "default",
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Count only this player's decisions.")] = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Measure how often a model agrees with logged decisions."""
    from sakiyomi.mahjong.training.evaluate import evaluate as measure

    with counting("games") as advance:
        agreement, findings = measure(paths, model, player, workers, advance)
    if findings.games and not agreement.games:
        raise SakiyomiError(f"no seat of these {findings.games:,} games is named {player}")
    report = agreement.report()
    header = f"{f'{agreement.games:,} games':15}{'n':>9}{'agreement':>10}  95% interval"
    finish(
        findings,
        as_json,
        {"games": agreement.games, **report},
        "\n".join([header, *(_row(*row) for row in report.items())]),
    )
