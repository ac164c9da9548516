"""The imitation loss, and those of the heads that predict what is hidden. Each is a sum over the rows."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sakiyomi.mahjong.networks.policy import Heads
from sakiyomi.mahjong.rules.actions import ACTIONS, Move
from sakiyomi.mahjong.rules.tiles import KINDS
from sakiyomi.structs import Array

_WEIGHTS = {"tenpai": 0.15, "waits": 0.05, "risk": 0.05, "cost": 0.03, "outcome": 0.05, "gain": 0.001}
_DOUBT_PRICE = 1.0  # what a model pays for each nat of confidence that it gives up

# The stage of the decision flow at which each action is taken, in the order of the `confidence` head.
_KAN, _RIICHI, _DISCARD, _CALL = range(4)
_STAGES = torch.full((ACTIONS,), -1)
_STAGES[: Move.RIICHI], _STAGES[Move.RIICHI], _STAGES[Move.KAN :] = _DISCARD, _RIICHI, _KAN
_STAGES[Move.CHI : Move.WIN] = _STAGES[Move.PASS] = _CALL


def hidden_labels(hindsight: Array) -> dict[str, Array]:
    """Points are in thousands."""
    return {
        "waits": hindsight["waits"][:, :, None] >> np.arange(KINDS) & 1 == 1,
        "cost": hindsight["cost"] * np.float32(0.1),
        "outcome": hindsight["outcome"].astype(np.int64),
        "gain": hindsight["gain"].astype(np.float32) / 1000,
    }


def hidden_loss(heads: Heads, labels: dict[str, Tensor]) -> Tensor:
    waits, cost = labels["waits"].float(), labels["cost"]
    tenpai, can_ron = waits.amax(2), (cost > 0).float()
    log_loss = functional.binary_cross_entropy_with_logits
    losses = {
        "tenpai": log_loss(heads["tenpai"], tenpai, reduction="sum"),
        "waits": log_loss(heads["waits"], waits, tenpai[:, :, None], reduction="sum"),
        "risk": log_loss(heads["risk"], can_ron, reduction="sum"),
        # The gamma deviance, which is least where the head is the logarithm of the mean.
        "cost": (cost * (-heads["cost"].clamp(min=-5)).exp() + can_ron * heads["cost"]).sum(),
        "outcome": functional.cross_entropy(heads["outcome"], labels["outcome"], reduction="sum"),
        "gain": functional.mse_loss(heads["gain"], labels["gain"], reduction="sum"),
    }
    return torch.stack([_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()


def _doubting_loss(policy: Tensor, confidence: Tensor, played: Tensor, legal: Tensor) -> Tensor:
    """Each model's answer is mixed with the true one as far as it doubts itself, and doubt has a price."""
    stages, total = _STAGES.to(played.device), torch.zeros((), device=played.device)
    played_stage, chance = stages[played], policy.exp()
    for stage in range(4):
        reached = (played_stage >= stage) & ((played_stage == _CALL) == (stage == _CALL))
        asked = reached & legal[:, stages == stage].any(1)
        here = (chance * (stages >= stage)).sum(1)
        went_on = (chance * (stages > stage)).sum(1)
        right = torch.where(played_stage == stage, chance.gather(1, played[:, None])[:, 0], went_on) / (here + 1e-12)
        sure = confidence[:, stage].sigmoid()
        loss = -(sure * right + 1 - sure + 1e-12).log() - _DOUBT_PRICE * functional.logsigmoid(confidence[:, stage])
        total = total + (loss * asked).sum()
    return total - (policy[:, Move.NINE_TERMINALS] * (played == Move.NINE_TERMINALS)).sum()


def imitation_loss(heads: Heads, played: Tensor, legal: Tensor) -> Tensor:
    if "confidence" in heads:
        return _doubting_loss(heads["policy"], heads["confidence"], played, legal)
    return functional.nll_loss(heads["policy"], played, ignore_index=Move.WIN, reduction="sum")


def distillation_loss(policy: Tensor, teachers_policy: Tensor, played: Tensor) -> Tensor:
    """The cross-entropy with the teacher's probabilities, which are far less noisy than one player's choice."""
    return -((teachers_policy.exp() * policy).sum(1) * (played != Move.WIN)).sum()
