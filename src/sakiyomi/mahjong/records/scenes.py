"""What lies on the table after each event, in the form that the front end draws. Tiles are short names."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.shanten import tile_list
from sakiyomi.mahjong.rules.state import LIVE_TILES, RIICHI_STICK
from sakiyomi.mahjong.rules.tiles import HIDDEN, SHORT_NAMES, sort_tiles
from sakiyomi.mahjong.rules.wording import consumed_tiles
from sakiyomi.mahjong.rules.yaku import YAKUMAN
from sakiyomi.structs import Array

Scene = dict[str, Any]
_EVERYONE = range(4)


def tile_names(tiles: Sequence[int]) -> list[str]:
    return [SHORT_NAMES[tile] for tile in tiles]


def laid_meld(event: EventTuple) -> dict[str, Any]:
    """A meld as it is laid out. `turned` is the place of the called tile, which shows whose it was."""
    tiles = tile_names(consumed_tiles(event))
    if event.kind == Kind.CLOSED_KAN:
        return {"tiles": ["?", *tiles[2:], "?"], "base": event.base}
    turned = {3: 0, 2: 1}.get((event.source - event.seat) % 4, len(tiles))
    tiles.insert(turned, SHORT_NAMES[event.tile])
    return {"tiles": tiles, "turned": turned, "base": event.base, "pon": event.kind == Kind.PON}


class _Stage:
    """One hand in progress. Scenes share their unchanged parts, so nothing in a scene is ever altered."""

    def __init__(self, round_: int, honba: int, sticks: int, scores: Sequence[int], dealt: list[list[int]]) -> None:
        self.table = {"round": round_, "honba": honba, "sticks": sticks, "left": LIVE_TILES}
        self.indicators: list[str] = []
        self.last: dict[str, Any] = {}
        self.held, self._declaring = [sort_tiles(tiles) for tiles in dealt], False
        self.seats: list[dict[str, Any]] = [
            {"score": score, "riichi": False, "river": [], "melds": []} for score in scores
        ]
        for seat in _EVERYONE:
            self.hold(seat, self.held[seat])

    def change(self, seat: int, **changes: Any) -> None:
        self.seats[seat] = self.seats[seat] | changes

    def hold(self, seat: int, tiles: list[int], drawn: int | None = None) -> None:
        """`tiles` are without the fresh draw."""
        self.held[seat] = tiles if drawn is None else [*tiles, drawn]
        self.change(seat, tiles=tile_names(sort_tiles(tiles)), drawn=None if drawn is None else SHORT_NAMES[drawn])

    def _give_up(self, seat: int, tiles: Sequence[int]) -> None:
        held = self.held[seat]
        for tile in tiles:
            held.remove(tile if tile in held else HIDDEN)
        self.hold(seat, held)

    def apply(self, event: EventTuple) -> None:
        kind, seat, name = Kind(event.kind), event.seat, SHORT_NAMES[event.tile]
        own = self.seats[seat]
        if kind not in (Kind.INDICATOR, Kind.RIICHI_ACCEPTED):
            self.last = {"kind": kind.name.lower(), "seat": seat, "source": event.source}
        if kind == Kind.DRAW:
            self.table["left"] -= 1
            self.hold(seat, self.held[seat], event.tile)
        elif kind == Kind.DISCARD:
            self._give_up(seat, [event.tile])
            laid = {"tile": name, "tsumogiri": event.tsumogiri, "riichi": self._declaring}
            self.change(seat, river=[*own["river"], laid])
            self._declaring = False
        elif kind == Kind.ADDED_KAN:
            self._give_up(seat, [event.tile])
            melds = [
                one | {"added": name} if one.get("pon") and one["base"] == event.base else one for one in own["melds"]
            ]
            self.change(seat, melds=melds)
        elif Kind.CHI <= kind <= Kind.CLOSED_KAN:
            self._give_up(seat, consumed_tiles(event))
            self.change(seat, melds=[*own["melds"], laid_meld(event)])
            if kind != Kind.CLOSED_KAN:
                *earlier, called = self.seats[event.source]["river"]
                self.change(event.source, river=[*earlier, called | {"called": True}])
        elif kind == Kind.RIICHI:
            self._declaring = True
        elif kind == Kind.RIICHI_ACCEPTED:
            self.table["sticks"] += 1
            self.change(seat, riichi=True, score=own["score"] - RIICHI_STICK)
        elif kind == Kind.INDICATOR:
            self.indicators = [*self.indicators, name]

    def scene(self) -> Scene:
        return {**self.table, "indicators": self.indicators, "last": self.last, "seats": self.seats[:]}


def _shown(tiles: Array) -> list[int]:
    return [tile for tile in tiles.tolist() if tile != HIDDEN]


def _settle(stage: _Stage, event: EventTuple, result: Array) -> dict[str, Any]:
    """Turn up the hands that a result shows, and describe it."""
    is_win = event.kind == Kind.WIN
    for seat in _EVERYONE:
        if tiles := _shown(result["hands"][seat]) or (stage.held[seat][:] if is_win and seat == event.seat else []):
            if is_win and event.source == seat:
                tiles.remove(event.tile if event.tile in tiles else tiles[-1])
            stage.hold(seat, tiles, event.tile if is_win else None)
            stage.change(seat, shown=True)
        stage.change(seat, score=int(result["scores"][seat]))
    described = {**stage.last, "deltas": result["deltas"].tolist()}
    if not is_win:
        return described | {"tenpai": result["tenpai"].astype(bool).tolist()}
    stage.table["sticks"] = 0
    yaku = [(yaku, han) for yaku, han in enumerate(result["yaku"].tolist()) if han]
    figures = {name: int(result[name]) for name in ("han", "fu", "points")}
    yakuman = sum(YAKUMAN >> one & 1 for one, _ in yaku)
    return described | figures | {"yaku": yaku, "yakuman": yakuman, "ura": tile_names(_shown(result["ura"]))}


def hand_scenes(log: Array, visible: Container[int] = _EVERYONE) -> Iterator[Scene]:
    """A scene for each event of a checked hand, and one for all that end it. Only `visible` seats' tiles show."""
    round_, honba, sticks, scores = log["start"].tolist()
    dealt = [tiles if seat in visible else [HIDDEN] * 13 for seat, tiles in enumerate(log["dealt"].tolist())]
    stage, results = _Stage(round_, honba, sticks, scores.tolist(), dealt), list[dict[str, Any]]()
    for event in map(EventTuple._make, log["events"][: log["event_count"]].tolist()):
        stage.apply(event._replace(tile=HIDDEN) if event.kind == Kind.DRAW and event.seat not in visible else event)
        if event.kind < Kind.WIN:
            yield stage.scene()
        else:
            results.append(_settle(stage, event, log["results"][len(results)]))
    if results:
        yield stage.scene() | {"results": results}


def present_scene(table: Any, hands: Sequence[Any]) -> Scene:
    """The scene of a Table record, with the tiles of these Hand records face up."""
    stage = _Stage(int(table["round"]), int(table["honba"]), 0, [0] * 4, [[HIDDEN] * 13 for _ in _EVERYONE])
    for event in table["events"][: table["event_count"]].tolist():
        stage.apply(EventTuple(*event))
    stage.table["sticks"] = int(table["sticks"])
    for seat, score in enumerate(table["players"]["score"].tolist()):
        stage.change(seat, score=score)
    for hand in hands:
        tiles, drawn = tile_list(hand["tiles"]), int(hand["drawn"])
        if drawn != HIDDEN:
            tiles.remove(drawn)
        stage.hold(int(hand["seat"]), tiles, None if drawn == HIDDEN else drawn)
    return stage.scene()


def viewer_data(record: Record, seat: int | None = None) -> dict[str, Any]:
    """A game for the viewer. `starts` says at which scene each hand begins."""
    scenes, starts = list[Scene](), []
    for log in record.hands:
        starts.append(len(scenes))
        scenes += hand_scenes(log)
    return {
        "page": "viewer",
        "names": record.names,
        "seat": record.owner or 0 if seat is None else seat,
        "final_scores": record.final_scores,
        "note": record.note,
        "shown_seats": record.shown_seats if len(record.hands) else [],
        "starts": starts,
        "scenes": scenes,
    }
