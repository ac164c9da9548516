"""Looking inside a Transformer model: its attention, the geometry of its tile tokens, and what they encode."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from sakiyomi.errors import MalformedError, UnsupportedError, UsageError
from sakiyomi.learning.figures import picture
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.observe import Observation, observe
from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.networks.chooser import Chooser
from sakiyomi.mahjong.networks.v3 import V3
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.decisions import Decisions, decisions_of
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.shanten import after_discard, tile_list
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, KIND_OF, SHORT_NAMES, TILES, format_tiles, parse_tiles
from sakiyomi.mahjong.training.imitation import as_tensors
from sakiyomi.mahjong.training.run import architecture_of, build_network, load_network
from sakiyomi.structs import Array

_SEATS = ("own", "right", "across", "left")
_CALLS = ("chi", "chi red") * 3 + ("pon", "pon red", "kan", "", "", "pass")
_POSITIONS_PER_GAME = 128
_RIDGE = 1e-3


class _Trace(NamedTuple):
    states: list[Array]  # [rows, tokens, width], at the input and after each layer
    attention: list[Array]  # [rows, heads, tokens, tokens], in each layer


@dataclass(frozen=True)
class _Held:
    """The tokens of held tiles in one game's sample of positions, with what is true of each."""

    observation: Observation
    rows: Array
    tokens: Array
    tiles: Array
    concepts: dict[str, Array]  # NaN where a concept does not apply


def _trace(network: V3 | Chooser, observation: Observation) -> _Trace:
    trace, blocks = _Trace([], []), list(network.encoder.blocks)
    hooks = [blocks[0].register_forward_pre_hook(lambda _, inputs: trace.states.append(inputs[0].numpy()))]
    for block in blocks:
        weights = block.get_submodule("attention_weights")
        hooks.append(block.register_forward_hook(lambda _, inputs, output: trace.states.append(output.numpy())))
        hooks.append(weights.register_forward_hook(lambda _, inputs, output: trace.attention.append(output.numpy())))
    with torch.no_grad():
        network(**as_tensors(observation))
    for hook in hooks:
        hook.remove()
    return trace


def _token_of(observation: Observation, row: int, tile: int) -> int:
    """Both networks start with one token for the situation. v3 then has every tile, and the other the held ones."""
    return 1 + (tile if "tiles" in observation else observation["sequence_actions"][row].tolist().index(tile))


def _token_names(observation: Observation) -> list[str]:
    length = observation["length"][0]
    if "tiles" not in observation:
        actions = observation["sequence_actions"][0, :length].tolist()
        return ["situation", *(SHORT_NAMES[one] if one < TILES else _CALLS[one - Move.CHI] for one in actions)]
    events = [
        f"{_SEATS[seat] * (kind != Kind.INDICATOR)} {Kind(kind).name.lower()} {SHORT_NAMES[tile] * (tile != HIDDEN)}"
        for kind, seat, tile in observation["sequence"][0, :length, :3].tolist()
    ]
    return ["round", *SHORT_NAMES[:TILES], *events]


def _draw_attention(network: V3 | Chooser, features: str, position: Decisions, name: str | None, path: Path) -> None:
    hand, action = position.hands[0], int(position.choices["action"][0])
    held = tile_list(hand["tiles"])
    played = action if action < TILES else int(hand["drawn"]) if action == Move.TSUMOGIRI else held[0]
    tiles = parse_tiles(name) if name else [played]
    if len(tiles) != 1 or (isinstance(network, Chooser) and tiles[0] not in held):
        raise UsageError(f"name one tile of the hand {format_tiles(held)}, not {name!r}")
    observation = observe(features, position.tables, position.hands)
    names, token = _token_names(observation), _token_of(observation, 0, tiles[0])
    weights = np.stack([layer[0, :, token, : len(names)].mean(0) for layer in _trace(network, observation).attention])
    with picture(path, 1, 1, (max(6, 0.15 * len(names)), 2 + 0.3 * len(weights))) as (axes,):
        axes.figure.colorbar(axes.imshow(weights, aspect="auto", cmap="Blues", vmin=0), pad=0.01)
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_yticks(range(len(weights)), [f"layer {layer + 1}" for layer in range(len(weights))])
        axes.set_title(f"Attention from {SHORT_NAMES[tiles[0]]} in {format_tiles(held)}, mean over heads")


def _sample(record: Record, features: str) -> _Held:
    found = decisions_of(record)
    discards = np.flatnonzero(found.choices["action"] <= Move.TSUMOGIRI)
    found = found[np.random.default_rng(0).permutation(discards)[:_POSITIONS_PER_GAME]]
    observation, why = observe(features, found.tables, found.hands), grounds(found.tables, found.hands)

    def facts() -> Iterator[tuple[float, ...]]:
        for row, (table, hand) in enumerate(zip(found.tables, found.hands, strict=True)):
            in_riichi = np.roll(table["players"]["declared"], -hand["seat"])[1:]
            for tile in set(tile_list(hand["tiles"])):
                kind, melds = KIND_OF[tile], int(table["players"][hand["seat"]]["meld_count"])
                against = why[row, in_riichi, kind]
                # Genbutsu is an input, so ask about the other number tiles: suji or wall, or not?
                applies = len(against) == 1 and kind < EAST and against[0] != Ground.GENBUTSU
                safety = float(against[0] <= Ground.WALL) if applies else np.nan
                yield row, _token_of(observation, row, tile), tile, after_discard(hand["tiles"], kind, melds)[0], safety

    rows, tokens, tiles, shanten, safety = np.array(list(facts())).reshape(-1, 5).T
    return _Held(
        observation, rows.astype(int), tokens.astype(int), tiles.astype(int), {"shanten": shanten, "safety": safety}
    )


def _states(network: V3 | Chooser, games: list[_Held]) -> Array:
    """[layers + 1, held tiles, width]"""
    by_game = [[one[game.rows, game.tokens] for one in _trace(network, game.observation).states] for game in games]
    return np.concatenate(by_game, 1)


def _draw_components(states: Array, tiles: Array, path: Path) -> None:
    present = np.unique(tiles)
    with picture(path, 1, len(states), (2.8 * len(states), 3)) as panels:
        for layer, (axes, vectors) in enumerate(zip(panels, states, strict=True)):
            means = np.stack([vectors[tiles == tile].mean(0) for tile in present])
            left, spread, _ = np.linalg.svd(means - means.mean(0), full_matrices=False)
            points = left[:, :2] * spread[:2]
            axes.scatter(*points.T, s=0)
            for tile, point in zip(present, points, strict=True):
                axes.annotate(
                    SHORT_NAMES[tile], point, ha="center", va="center", color=f"C{(3, 0, 2, 7)[KIND_OF[tile] // 9]}"
                )
            share = (spread[:2] ** 2).sum() / (spread**2).sum()
            axes.set(
                title=f"{f'After layer {layer}' if layer else 'Input'}: {share:.0%} of the variance",
                xticks=[],
                yticks=[],
            )


def _read_out(vectors: Array, values: Array, is_fitted: Array) -> float:
    """The R² of a ridge regression on the tiles that it was not fitted to."""
    fitted, scored = is_fitted & ~np.isnan(values), ~is_fitted & ~np.isnan(values)
    x = (vectors - vectors[fitted].mean(0)) / (vectors[fitted].std(0, dtype=np.float64) + 1e-6)
    y = values - values[fitted].mean()
    weights = np.linalg.solve(
        x[fitted].T @ x[fitted] + _RIDGE * fitted.sum() * np.eye(x.shape[1]), x[fitted].T @ y[fitted]
    )
    return float(1 - np.square(x[scored] @ weights - y[scored]).mean() / y[scored].var())


def _read_outs(states: dict[str, Array], games: list[_Held]) -> dict[str, dict[str, list[float]]]:
    is_fitted = np.concatenate([np.full(len(game.rows), index % 3 != 1) for index, game in enumerate(games)])
    concepts = {name: np.concatenate([game.concepts[name] for game in games]) for name in games[0].concepts}
    return {
        concept: {name: [_read_out(layer, values, is_fitted) for layer in layers] for name, layers in states.items()}
        for concept, values in concepts.items()
        if all(len(np.unique(part[~np.isnan(part)])) > 1 for part in (values[is_fitted], values[~is_fitted]))
    }


def _draw_read_outs(scores: dict[str, dict[str, list[float]]], path: Path) -> None:
    titles = {"shanten": "Shanten after discarding the tile", "safety": "Suji or wall against a riichi"}
    with picture(path, 1, max(1, len(scores)), (7, 3)) as panels:
        for axes, (concept, networks) in zip(panels, scores.items(), strict=False):
            for name, by_layer in networks.items():
                axes.plot(by_layer, marker="o", label=name)
                axes.set_xticks(range(len(by_layer)))
            axes.set(title=titles[concept], xlabel="Layers passed", ylabel="R² of a linear read-out")
            axes.legend()


def _record_of(game: Checked, source: str) -> Record:
    return game.record


def probe(
    paths: Iterable[Path],
    model: str | Path,
    folder: Path,
    *,
    seat: int = 0,
    decision: int = 40,
    tile: str | None = None,
    games: int = 60,
) -> dict[str, Any]:
    """Write attention.png, components.png and readouts.png. Returns their paths and the read-outs' scores."""
    pictures = [folder / f"{name}.png" for name in ("attention", "components", "readouts")]
    if any(path.exists() for path in pictures):
        raise UsageError(f"{folder} already holds such pictures; choose another folder")
    shape, network = architecture_of(Model(model)), load_network(model)
    if not isinstance(network, V3 | Chooser):
        raise UnsupportedError(f"{model}: probe looks inside Transformers, and this model is none")
    findings = Findings()
    records = list(islice(map_games(_record_of, paths, findings, chunk=1), games))
    if len(records) < 2:
        causes = "".join(f"; {failed['source']}: {failed['error']}" for failed in findings.failed[:1])
        raise MalformedError(f"probe needs two valid games or more, and found {len(records)}{causes}")
    own = decisions_of(records[0], 1 << seat)
    if decision >= len(own):
        raise UsageError(f"seat {seat} has {len(own)} decisions in the first game, numbered from 0")
    _draw_attention(network, shape.features, own[decision : decision + 1], tile, pictures[0])

    samples = [_sample(record, shape.features) for record in records]
    torch.manual_seed(0)
    control = build_network(shape).eval()
    assert isinstance(control, V3 | Chooser)
    control.calibrate(as_tensors(samples[0].observation))
    states = {"trained": _states(network, samples), "untrained": _states(control, samples)}
    _draw_components(states["trained"], np.concatenate([game.tiles for game in samples]), pictures[1])
    scores = _read_outs(states, samples)
    _draw_read_outs(scores, pictures[2])
    return {"games": len(records), "readouts": scores, "pictures": [str(path) for path in pictures]}
