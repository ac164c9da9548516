"""The imitation task: raise the probability of what the logged player did, or of what a teacher would do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sakiyomi.learning import team
from sakiyomi.learning.feeding import Feeder, moved, staged
from sakiyomi.learning.loop import Forward
from sakiyomi.mahjong.features.observe import Observation, by_length
from sakiyomi.mahjong.records.decisions import Decisions, decisions_of
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.training.agreement import Agreement, tally
from sakiyomi.mahjong.training.batches import Batches, labelled
from sakiyomi.mahjong.training.losses import distillation_loss, hidden_labels, hidden_loss, imitation_loss
from sakiyomi.structs import select


def as_tensors(observation: Observation, device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in observation.items()}


class _MicroBatch(NamedTuple):
    inputs: dict[str, Tensor]
    labels: dict[str, Tensor]  # `action`; with hindsight, the hidden labels, and `known` if only those rows have them


class Imitation:
    """A step's batch has a part from each of the `sources`, whose first `skip` batches go unused."""

    def __init__(
        self,
        sources: Sequence[Batches],
        validation: list[Record],
        micro_batch: int,
        device: torch.device,
        skip: int = 0,
    ) -> None:
        self.sources, self.validation, self.micro_batch, self.skip = sources, validation, micro_batch, skip
        self.features, self.device = sources[0].features, device
        self.teacher: Forward | None = None
        self._batches = Feeder(self._pick, self._encode, device)

    def close(self) -> None:
        self._batches.close()

    def _pick(self, step: int) -> Decisions:
        parts = [source.decisions_at(self.skip + step) for source in self.sources]
        return Decisions.joined(parts)[team.rank() :: team.size()]

    def _encode(self, decisions: Decisions) -> list[_MicroBatch]:
        observation, actions = labelled(self.features, decisions)
        parts = []
        for rows, group in by_length(observation, self.micro_batch):
            labels = {"action": actions[rows]}
            if len(decisions.hindsight):
                known = np.flatnonzero(~decisions.hindsight["is_unknown"][rows])
                labels |= hidden_labels(select(decisions.hindsight, rows[known]))
                if len(known) < len(rows):
                    labels["known"] = known
            parts.append(_MicroBatch(staged(group, self.device), staged(labels, self.device)))
        return parts

    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterator[Tensor]:
        for part in self._batches[step]:
            inputs, labels = moved(part.inputs, device), moved(part.labels, device)
            heads = forward(**inputs)
            if self.teacher:
                loss = distillation_loss(heads["policy"], self.teacher(**inputs)["policy"], labels["action"])
            else:
                loss = imitation_loss(heads, labels["action"], inputs["legal"])
            if "known" in labels:
                heads = {name: head[labels["known"]] for name, head in heads.items()}
            yield loss + hidden_loss(heads, labels) if "risk" in heads else loss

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
