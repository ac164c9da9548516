"""A run's past selves, and the matches that decide which of them is its model."""

from pathlib import Path
from typing import Any

import msgspec

from sakiyomi.files import read_versioned, write_atomically, write_json
from sakiyomi.mahjong.arena.match import play_match
from sakiyomi.mahjong.play.dealing import nth_seed
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.mahjong.selfplay.settings import SelfPlay
from sakiyomi.workers import Workers

FORMAT_VERSION = 1
_RECENT_SELVES = 8


class Trial(msgspec.Struct):
    """One checkpoint's matches, as the arena reports a challenger."""

    step: int
    minutes: float
    games: int  # learned from so far
    promoted: bool
    against_best: dict[str, Any]
    against_yardstick: dict[str, Any] | None


class _History(msgspec.Struct):
    trials: list[Trial]
    format: int = FORMAT_VERSION


class League:
    """The starting model is the self of step 0."""

    def __init__(self, folder: Path, settings: SelfPlay, seed: int, workers: Workers) -> None:
        self.folder, self.settings, self.seed, self.workers = folder, settings, seed, workers
        self._history = folder / "matches.json"
        self.trials = read_versioned(self._history, _History, FORMAT_VERSION).trials if self._history.exists() else []

    def path(self, step: int) -> Path:
        return self.folder / "selves" / f"{step:08}.onnx"

    @property
    def best(self) -> int:
        return max((trial.step for trial in self.trials if trial.promoted), default=0)

    def past_selves(self) -> list[Path]:
        return [self.path(step) for step in [0, *(trial.step for trial in self.trials)][-_RECENT_SELVES:]]

    def publish(self) -> None:
        write_atomically(self.folder / "model.onnx", self.path(self.best).read_bytes())

    def _match(self, step: int, champion: str) -> dict[str, Any]:
        settings, seed = self.settings, nth_seed(self.seed, -step)  # the actors' seeds count upward
        terms: dict[str, Any] = {"rules": Rules(settings.length), "points": settings.points, "workers": self.workers}
        report = play_match(str(self.path(step)), champion, settings.match_games, seed, **terms)["challenger"]
        return {name: value for name, value in report.items() if name not in ("name", "yaku")}

    def try_out(self, step: int, minutes: float, games: int, model: bytes) -> Trial:
        """Promote a model if the interval of its placement points against the best lies above an equal player's."""
        if self.trials and self.trials[-1].step == step:
            return self.trials[-1]
        write_atomically(self.path(step), model)
        result = self._match(step, str(self.path(self.best)))
        promoted = result["points_interval"][0] > sum(self.settings.points) / 4
        yardstick = self._match(step, self.settings.yardstick) if self.settings.yardstick else None
        self.trials.append(Trial(step, minutes, games, promoted, result, yardstick))
        write_json(self._history, _History(self.trials))
        self.publish()
        return self.trials[-1]
