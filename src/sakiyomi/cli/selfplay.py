"""selfplay and placement."""

from pathlib import Path
from typing import Annotated

import typer

from sakiyomi.cli.arena import Points, parse_points
from sakiyomi.cli.common import AsJson, Logs, Ray, Workers, finish, needing_extra, pool, print_json
from sakiyomi.cli.training import Changes, Init, Minutes, Resume, RunFolder, Steps, telling_how_to_resume
from sakiyomi.cores import CORES
from sakiyomi.errors import UsageError
from sakiyomi.terminal import counting, printable

app = typer.Typer()
placement = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(placement, name="placement", help="Train or score a predictor of the final places.")


@app.command()
def selfplay(
    output: RunFolder,
    init: Init = None,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="A named recipe or a TOML file.")] = "selfplay",
    minutes: Minutes = None,
    steps: Steps = None,
    changes: Changes = None,
    resume: Resume = False,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Actors' processes; with 1, the learner plays too.")
    ] = max(1, CORES // 2),
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Improve a model by playing against itself. RUN/model.onnx is the best so far."""
    from sakiyomi.learning.recipes import load_recipe_as
    from sakiyomi.mahjong.selfplay.settings import SelfPlayRecipe

    if resume and (init or recipe != "selfplay" or minutes or steps or changes):
        raise UsageError(f"{output} keeps its own settings; resume it without any, or start a run with --init")
    plan = load_recipe_as(SelfPlayRecipe, recipe, changes or (), steps, minutes)
    with needing_extra("train"):
        from sakiyomi.mahjong.selfplay import run
    with telling_how_to_resume("selfplay", output / run.PLAN_NAME):
        actors = pool(workers, ray)
        outcome = run.resume(output, actors) if resume else run.selfplay(plan, output, init, actors)
    if as_json:
        print_json(outcome)
        return
    print(f"Learned from {outcome['games']:,} games in {outcome['minutes']:.1f} minutes.")
    best = f"that of step {outcome['best_step']:,}" if outcome["best_step"] else "still the starting one"
    print(printable(f"The best model is {best}: {outcome['model']}"))


@placement.command("train")
def train_placement(
    paths: Logs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.onnx", help="A new file.")],
    steps: Annotated[int, typer.Option(min=1, help="Of 64 games each.")] = 1000,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train a predictor on finished games."""
    with needing_extra("train"):
        from sakiyomi.mahjong.training.placement import train_predictor

    outcome, findings = train_predictor(paths, output, steps, workers)
    finish(findings, as_json, outcome, printable(f"Trained on {findings.games:,} games: {output}"))


@placement.command("eval")
def score_placement(
    paths: Logs,
    predictor: Annotated[str, typer.Option(metavar="FILE")] = "default",
    points: Points = "90,45,0,-135",
    as_json: AsJson = False,
) -> None:
    """Score a predictor beside guesses from the current place."""
    from sakiyomi.mahjong.arena.forecasts import score_predictor

    with counting("games") as advance:
        report, findings = score_predictor(paths, predictor, parse_points(points), advance)
    lines = [f"Mean squared error in placement points, over {report['n']:,} guesses in {findings.games:,} games"]
    for name, figures in report.items():
        if name != "n" and report["n"]:
            interval = "  [{:,.0f}, {:,.0f}]".format(*figures["interval"]) if figures["interval"] else ""
            lines.append(f"  {name.replace('_', ' '):16}{figures['error']:8,.0f}{interval}")
    finish(findings, as_json, report, "\n".join(lines))
