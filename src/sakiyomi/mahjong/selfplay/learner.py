"""The self-play task: a clipped policy gradient on the games that actors play with recent weights."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from sakiyomi.learning.loop import Forward
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.features.observe import by_length
from sakiyomi.mahjong.networks.policy import Heads
from sakiyomi.mahjong.selfplay.actor import Played
from sakiyomi.mahjong.selfplay.experience import Experience, lambda_returns, replay
from sakiyomi.mahjong.selfplay.helpers import Critic, Guided
from sakiyomi.mahjong.selfplay.hidden import overviews
from sakiyomi.mahjong.selfplay.settings import SelfPlayRecipe
from sakiyomi.mahjong.training.batches import labelled
from sakiyomi.mahjong.training.imitation import as_tensors
from sakiyomi.mahjong.training.losses import hidden_labels, hidden_loss
from sakiyomi.structs import Array

_HIDDEN_WEIGHT = 0.5  # of the heads that predict what is hidden, beside their weight in imitation
_LARGEST_WEIGHT = 3.0  # clipping alone leaves the importance weight of a bad action unbounded
_ENTROPY_STEP = 0.002  # the change of the coefficient in a step, for each nat off the target
_ENTROPY_DAMPING = 0.1  # a part that follows the error at once, so that the entropy does not swing


class Trainee(nn.Module):
    """All that a checkpoint holds."""

    entropy_weight: Tensor
    entropy_error: Tensor
    games: Tensor

    def __init__(self, policy: Guided, entropy_weight: float) -> None:
        super().__init__()
        self.policy, self.critic = policy, Critic()
        self.register_buffer("entropy_weight", torch.tensor(entropy_weight))
        self.register_buffer("entropy_error", torch.tensor(0.0))
        self.register_buffer("games", torch.tensor(0))

    def forward(self, **inputs: Tensor) -> Heads:
        return self.policy(**inputs)


@dataclass
class _Lesson:
    experience: Experience
    advantages: Array
    unused: Array  # rows, shuffled


def clipped_gain(log_chances: Tensor, actors_log_chances: Tensor, advantages: Tensor, clip: float) -> Tensor:
    weights = (log_chances - actors_log_chances).clamp(max=np.log(_LARGEST_WEIGHT)).exp()
    return torch.minimum(weights * advantages, weights.clamp(1 - clip, 1 + clip) * advantages)


class Learner:
    """Each decision is used once."""

    def __init__(
        self,
        trainee: Trainee,
        recipe: SelfPlayRecipe,
        start: Model,
        games: Iterator[Played],
        judge: Callable[[], dict[str, float]],
    ) -> None:
        self.trainee, self.recipe, self.start, self.games, self.judge = trainee, recipe, start, games, judge
        self._predictor = Predictor(recipe.selfplay.predictor) if recipe.selfplay.predict_rewards else None
        self._lesson: _Lesson | None = None
        self._figures = defaultdict[str, list[float]](list)

    def _advantages(self, experience: Experience, device: torch.device) -> Array:
        found, critic = experience.decisions, self.trainee.critic
        inputs = torch.from_numpy(overviews(found.tables, found.hands, found.hindsight)).to(device)

        def appraise(decay: float) -> tuple[Array, Array]:
            with torch.no_grad():
                values = critic(inputs).cpu().numpy()
            return values, lambda_returns(values, experience.rewards, experience.is_last, decay)

        decay = self.recipe.selfplay.trace_decay
        values, targets = appraise((1 + decay) / 2)
        self._figures["critic_r2"].append(1 - np.var(experience.rewards - values) / (np.var(experience.rewards) + 1e-9))
        critic.fit(inputs, torch.from_numpy(targets).to(device))
        values, returns = appraise(decay)
        advantages = returns - values
        return (advantages - advantages.mean()) / (advantages.std() + 1e-9)

    def _next_lesson(self, device: torch.device) -> _Lesson:
        played = next(self.games)
        experience = replay(played, self._predictor, self.recipe.selfplay.points)
        self.trainee.games += len(played.records)
        rows = np.random.default_rng(played.job.seed).permutation(np.flatnonzero(~np.isnan(experience.log_chances)))
        return _Lesson(experience, self._advantages(experience, device), rows)

    def _batch(self, device: torch.device) -> Iterator[tuple[_Lesson, Array]]:
        missing = self.recipe.training.batch_size
        while missing:
            if not (self._lesson and len(self._lesson.unused)):
                self._lesson = self._next_lesson(device)
            rows, self._lesson.unused = np.split(self._lesson.unused, [missing])
            missing -= len(rows)
            yield self._lesson, rows

    def _parts(self, lesson: _Lesson, rows: Array) -> Iterator[tuple[dict[str, Array], dict[str, Array]]]:
        """The inputs and the labels of each micro-batch."""
        experience, decisions = lesson.experience, lesson.experience.decisions[rows]
        observation, actions = labelled(self.start.features, decisions)
        labels = {"action": actions, "log_chance": experience.log_chances[rows], "advantage": lesson.advantages[rows]}
        labels |= hidden_labels(decisions.hindsight)
        if self.recipe.selfplay.pull:
            labels["start"] = self.start.outputs(observation, ["policy"])["policy"]
        if experience.glimpses is not None:
            observation["hidden"] = experience.glimpses[rows]
        for part, group in by_length(observation, self.recipe.training.micro_batch):
            yield group, {name: values[part] for name, values in labels.items()}

    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterator[Tensor]:
        settings, trainee, entropies = self.recipe.selfplay, self.trainee, []
        entropy_weight = trainee.entropy_weight + _ENTROPY_DAMPING * trainee.entropy_error
        for lesson, rows in self._batch(device):
            for observation, arrays in self._parts(lesson, rows):
                heads, labels = forward(**as_tensors(observation, device)), as_tensors(arrays, device)
                policy = heads["policy"]
                entropy, taken = -(policy.exp() * policy).sum(), policy.gather(1, labels["action"][:, None])[:, 0]
                loss = -clipped_gain(taken, labels["log_chance"], labels["advantage"], settings.clip).sum()
                if settings.pull:
                    loss = loss + settings.pull * (policy.exp() * (policy - labels["start"])).sum()
                if "risk" in heads:
                    loss = loss + _HIDDEN_WEIGHT * hidden_loss(heads, labels)
                entropies.append(entropy.detach())
                yield loss - entropy_weight * entropy
        mean_entropy = torch.stack(entropies).sum().item() / self.recipe.training.batch_size
        if settings.adapt_entropy:
            trainee.entropy_error.fill_(settings.entropy_target - mean_entropy)
            trainee.entropy_weight += _ENTROPY_STEP * trainee.entropy_error
        self._figures["entropy"].append(mean_entropy)

    def validate(self, forward: Forward, device: torch.device) -> dict[str, float]:
        figures = {name: float(np.mean(values)) for name, values in self._figures.items()}
        self._figures.clear()
        return self.judge() | figures | {"entropy_weight": self.trainee.entropy_weight.item()}
