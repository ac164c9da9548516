"""Training a placement predictor on finished games."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.files import write_atomically
from sakiyomi.learning.export import Traced
from sakiyomi.learning.loop import Forward, Trainer
from sakiyomi.learning.settings import Training
from sakiyomi.mahjong.agents.placement import KIND, MEMORY_SIZE, STANDING_SIZE, standings
from sakiyomi.mahjong.networks.placement import Placement
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.rules.settings import ROUNDS
from sakiyomi.structs import Array
from sakiyomi.workers import Advance, ignore

_GAMES_PER_STEP = 64

_Course = tuple[Array, int, Array]  # a game's Start records, its rounds, and the final places


def _course(game: Checked, source: str) -> _Course:
    record = game.record
    return record.hands["start"].copy(), ROUNDS[record.rules.length], record.final_places


class _Prediction:
    def __init__(self, courses: list[_Course]) -> None:
        self._courses = courses

    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterator[Tensor]:
        picks = np.random.default_rng(step).integers(len(self._courses), size=_GAMES_PER_STEP)
        courses = [self._courses[pick] for pick in picks]
        games = [torch.from_numpy(standings(starts, rounds)) for starts, rounds, _ in courses]
        lengths, finals = torch.tensor([*map(len, games)]), torch.from_numpy(np.stack([one[2] for one in courses]))
        memory, loss = torch.zeros(len(games), 4, MEMORY_SIZE), torch.zeros(())
        for hand, standing in enumerate(torch.nn.utils.rnn.pad_sequence(games)):
            found = forward(standing=standing, memory=memory)
            memory, given = found["remembered"], found["chances"].gather(2, finals[:, :, None])
            loss = loss - (given[hand < lengths] + 1e-9).log().sum() / 4
        yield loss / lengths.float().mean()

    def validate(self, forward: Forward, device: torch.device) -> dict[str, float]:
        return {}


def train_predictor(
    paths: Sequence[Path], output: Path, steps: int, workers: int = 1, advance: Advance = ignore
) -> tuple[dict[str, Any], Findings]:
    if output.exists():
        raise UsageError(f"{output} exists; choose another name")
    findings = Findings()
    courses = list(map_games(_course, paths, findings, workers, advance))
    if not courses:
        raise MalformedError(f"no valid games in {', '.join(map(str, paths))}")
    settings = Training(
        steps=steps, batch_size=_GAMES_PER_STEP, learning_rate=4e-3, device="cpu", precision="float32", threads=1
    )
    torch.manual_seed(settings.seed)
    network, outcome = Placement(), {"games": len(courses), "steps": steps}
    with tempfile.TemporaryDirectory() as folder:
        Trainer(network, _Prediction(courses), settings, Path(folder)).run()
    example = {"standing": torch.zeros(2, 4, STANDING_SIZE), "memory": torch.zeros(2, 4, MEMORY_SIZE)}
    tracing = Traced(network, example, dict.fromkeys(example, (0,)))
    write_atomically(output, tracing.content(network, {"game": KIND, "outcome": outcome}))
    return outcome | {"predictor": str(output)}, findings
