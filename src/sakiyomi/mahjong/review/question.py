"""The answer to "what would you discard" about a typed hand, in the form that the front end draws."""

from dataclasses import asdict
from typing import Any

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.records.scenes import tile_names
from sakiyomi.mahjong.review.advice import advise
from sakiyomi.mahjong.review.hand import Setting, analyse_hand, set_position
from sakiyomi.mahjong.rules.legality import offer_actions
from sakiyomi.mahjong.rules.state import LIVE_TILES, Phase
from sakiyomi.mahjong.rules.tiles import HIDDEN, parse_tiles, sort_tiles
from sakiyomi.mahjong.rules.wording import yaku_name
from sakiyomi.mahjong.rules.yaku import Yaku

_YAKU_NUMBERS = {yaku_name(yaku): int(yaku) for yaku in Yaku}


def answer_question(text: str, setting: Setting, turn: int, model: Model) -> dict[str, Any]:
    """The model sees the hand on this turn of a first hand, with empty rivers and the last tile typed as the draw."""
    analysis, tiles = analyse_hand(text, setting), parse_tiles(text)
    answer: dict[str, Any] = asdict(analysis) | {"tiles": tile_names(sort_tiles(tiles))}
    if len(tiles) % 3 == 1:
        return answer | {"accepts": tile_names(parse_tiles(analysis.lines[0].accepts))}
    answer |= {"tiles": tile_names(sort_tiles(tiles[:-1])), "drawn": tile_names(tiles)[-1]}
    for name in ("ron", "tsumo"):
        if score := answer[name]:
            score["yaku"] = {_YAKU_NUMBERS[yaku]: han for yaku, han in score["yaku"].items()}
    if analysis.winning_tile:
        return answer
    tables, hands = set_position(text, setting)
    if tables["players"]["meld_count"].sum() < 4 - len(tiles) // 3:
        raise MalformedError(f"{text!r} has {len(tiles)} tiles, so the hand has melds: name them")
    tables["phase"], tables["tiles_left"] = Phase.TURN, LIVE_TILES - 4 * turn + 3 - setting.seat_wind
    tables["last"]["seat"], tables["last"]["tile"] = setting.seat_wind, HIDDEN
    tables["players"]["discard_count"] = turn - 1
    hands["drawn"], hands["draws"][:, turn - 1], hands["draw_count"] = tiles[-1], tiles[-1], turn
    hands["draws"][:, : turn - 1] = HIDDEN
    offer_actions(tables[0], hands[0])
    return answer | {"advice": advise(tables, hands, model)[0].to_json()}
