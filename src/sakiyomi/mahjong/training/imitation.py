"""The imitation task: raise the probability of what the logged player did."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from sakiyomi.learning import team
from sakiyomi.learning.loop import Forward
from sakiyomi.mahjong.features.observe import Observation, by_length
from sakiyomi.mahjong.records.decisions import Decisions, decisions_of
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.training.agreement import Agreement, tally
from sakiyomi.mahjong.training.batches import Batches, labelled
from sakiyomi.mahjong.training.losses import hidden_labels, hidden_loss, imitation_loss


def as_tensors(observation: Observation, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in observation.items()}


class Imitation:
    """A step's batch has a part from each of the `sources`, whose first `skip` batches go unused."""

    def __init__(self, sources: Sequence[Batches], validation: list[Record], micro_batch: int, skip: int = 0) -> None:
        self.sources, self.validation, self.micro_batch, self.skip = sources, validation, micro_batch, skip
        self.features = sources[0].features

    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterator[Tensor]:
        for source in self.sources:
            decisions = source.decisions_at(self.skip + step)
            yield from self._losses_on(decisions[team.rank() :: team.size()], forward, device)

    def _losses_on(self, decisions: Decisions, forward: Forward, device: torch.device) -> Iterator[Tensor]:
        observation, actions = labelled(self.features, decisions)
        for rows, group in by_length(observation, self.micro_batch):
            inputs = as_tensors(group, device)
            heads = forward(**inputs)
            loss = imitation_loss(heads, torch.from_numpy(actions[rows]).to(device, non_blocking=True), inputs["legal"])
            if "risk" in heads:
                hindsight = decisions.hindsight[rows]
                if (unknown := hindsight["is_unknown"]).any():
                    known = torch.from_numpy(~unknown).to(device)
                    heads, hindsight = {name: head[known] for name, head in heads.items()}, hindsight[~unknown]
                loss = loss + hidden_loss(heads, as_tensors(hidden_labels(hindsight), device))
            yield loss

    def validate(self, forward: Forward, device: torch.device) -> dict[str, float]:
        agreement = Agreement()
        for record in self.validation:
            decisions = decisions_of(record)
            observation, actions = labelled(self.features, decisions)
            policy = np.zeros(observation["legal"].shape, np.float32)
            for rows, group in by_length(observation, self.micro_batch):
                policy[rows] = forward(**as_tensors(group, device))["policy"].exp().cpu().numpy()
            agreement.add(tally(decisions, observation["legal"], actions, policy))
        report = agreement.report()
        figures = {f"discard_{name}": report["discard"][name] for name in ("loss", "top1")}
        figures |= {kind: report[kind]["accuracy"] for kind in ("riichi", "chi", "pon", "kan")}
        return {name: value for name, value in figures.items() if value is not None}
