"""The mjai vocabulary across its dialects, and reading one message."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.mahjong.records.record import THREE_PLAYERS
from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.settings import MAX_SCORE, Position, Rules
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, MJAI_NAMES
from sakiyomi.mahjong.rules.wording import meld_of

TILE_NUMBERS = {name: tile for tile, name in enumerate(MJAI_NAMES)}
TYPES = {
    Kind.NONE: "none",
    Kind.DRAW: "tsumo",
    Kind.DISCARD: "dahai",
    Kind.CHI: "chi",
    Kind.PON: "pon",
    Kind.OPEN_KAN: "daiminkan",
    Kind.ADDED_KAN: "kakan",
    Kind.CLOSED_KAN: "ankan",
    Kind.RIICHI: "reach",
    Kind.RIICHI_ACCEPTED: "reach_accepted",
    Kind.INDICATOR: "dora",
    Kind.WIN: "hora",
    Kind.SOME_DRAW: "ryukyoku",
}
DRAW_REASONS = {  # the original server's word first
    Kind.EXHAUSTIVE_DRAW: ("fanpai", "exhaustive_draw"),
    Kind.NAGASHI_MANGAN: ("nagashimangan",),
    Kind.NINE_TERMINALS: ("kyushukyuhai", "kyushu_kyuhai"),
    Kind.FOUR_WINDS: ("sufonrenta", "sufuurenta"),
    Kind.FOUR_RIICHI: ("suchareach", "suucha_riichi"),
    Kind.FOUR_KANS: ("sukaikan", "suukansansen"),
    Kind.TRIPLE_RON: ("sanchaho",),
}
YAKU_NAMES = (  # by Yaku number; some share a name
    *("menzenchin_tsumoho", "reach", "ippatsu", "chankan", "rinshankaiho", "haiteiraoyue", "hoteiraoyui", "pinfu"),
    *("tanyaochu", "ipeko", *["jikaze"] * 4, *["bakaze"] * 4, *["sangenpai"] * 3, "double_reach", "chitoitsu"),
    *("honchantaiyao", "ikkitsukan", "sanshokudojun", "sanshokudoko", "sankantsu", "toitoiho", "sananko"),
    *("shosangen", "honroto", "ryanpeko", "junchantaiyao", "honiso", "chiniso", "renho", "tenho", "chiho"),
    *("daisangen", "suanko", "suanko", "tsuiso", "ryuiso", "chinroto", "churenpoton", "churenpoton"),
    *("kokushimuso", "kokushimuso", "daisushi", "shosushi", "sukantsu", "dora", "uradora", "akadora"),
)
YAKUMAN_FAN = 100

_KINDS = {name: kind for kind, name in TYPES.items()}
_DRAW_KINDS = {reason: kind for kind, reasons in DRAW_REASONS.items() for reason in reasons}

if TYPE_CHECKING:
    TileName = str
else:
    TileName = Literal[MJAI_NAMES]
SeatNumber = Annotated[int, msgspec.Meta(ge=0, le=3)]
Points = Annotated[int, msgspec.Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
Tiles = Annotated[list[TileName], msgspec.Meta(max_length=14)]
Indicators = Annotated[list[TileName], msgspec.Meta(max_length=5)]


class Message(msgspec.Struct):
    """Every field that sakiyomi reads, from any dialect. Others are ignored."""

    type: str
    actor: SeatNumber | None = None
    target: SeatNumber | None = None
    pai: TileName | None = None
    consumed: Tiles | None = None
    tsumogiri: bool | None = None
    absent: list[SeatNumber] = []  # ours: the seats that are disconnected
    # hints for a client
    possible_actions: list[dict[str, Any]] | None = None
    cannot_dahai: list[TileName] | None = None
    can_act: bool | None = None
    message: Any = None  # of an error
    # start_game
    id: Any = None
    names: list[str] | None = None
    rules: Rules | None = None  # ours
    kyoku_first: int | None = None  # 4 for an East-only game, 0 for a hanchan
    aka_flag: bool | None = None
    other_rules: bool = False  # ours: the game differs from Tenhou's rules
    unfinished: bool = False  # ours, in end_game: the log stops before the game does
    # start_kyoku
    bakaze: Literal["E", "S", "W", "N"] | None = None
    kyoku: Annotated[int, msgspec.Meta(ge=1, le=4)] | None = None
    oya: SeatNumber | None = None
    honba: int = 0
    kyotaku: Points | None = None
    dora_marker: TileName | None = None
    tehais: list[Tiles | None] | None = None
    scores: list[Points] | None = None
    # hora and ryukyoku
    deltas: tuple[Points, Points, Points, Points] | None = None
    hora_tehais: Tiles | None = None
    uradora_markers: Indicators | None = None
    ura_markers: Indicators | None = None
    yakus: list[tuple[str, Points]] | None = None
    fu: Points | None = None
    fan: Points | None = None
    hora_points: Points | None = None
    pao: SeatNumber | None = None
    reason: str | None = None
    tenpais: tuple[bool, bool, bool, bool] | None = None

    def __post_init__(self) -> None:
        for field in (self.names, self.tehais, self.scores):
            if field and len(field) == 3:
                raise UnsupportedError(THREE_PLAYERS)
            if field and len(field) != 4:
                raise ValueError(f"{self.type} lists {len(field)} seats")

    def need[Value](self, value: Value | None, field: str) -> Value:
        if value is None:
            raise MalformedError(f"{self.type} has no {field}")
        return value

    def stated_rules(self, usual: Rules = Rules()) -> Rules:
        """The rules that a start_game gives; the usual ones where it is silent."""
        length = usual.length if self.kyoku_first is None else "east" if self.kyoku_first == 4 else "hanchan"
        return self.rules or Rules(
            length, usual.red_fives if self.aka_flag is None else self.aka_flag, usual.open_tanyao
        )

    def position(self, sticks: int, scores: tuple[int, ...]) -> Position:
        """Where a start_kyoku starts. The arguments stand in for what it leaves out."""
        is_early_dialect = self.kyoku is None and self.bakaze is None and self.oya is not None
        kyoku = self.need((self.oya or 0) + 1 if is_early_dialect else self.kyoku, "kyoku")
        if self.oya not in (None, kyoku - 1):
            raise UnsupportedError(
                f"seat {self.oya} deals hand {kyoku}, but seats must be counted from the first dealer"
            )
        round_ = 4 * (TILE_NUMBERS["E" if is_early_dialect else self.need(self.bakaze, "bakaze")] - EAST) + kyoku - 1
        return Position(
            round_, self.honba, sticks if self.kyotaku is None else self.kyotaku, tuple(self.scores or scores)
        )

    def shows(self, seat: int) -> bool:
        return any(name != "?" for name in self.need(self.tehais or None, "tehais")[seat] or ())

    def dealt(self, seat: int) -> list[int]:
        tiles = [TILE_NUMBERS[name] for name in self.need(self.tehais or None, "tehais")[seat] or ()]
        if len(tiles) != 13 or HIDDEN in tiles:
            raise MalformedError(f"start_kyoku does not show 13 tiles for seat {seat}")
        return tiles

    def shown_tile(self, name: str | None, field: str) -> int:
        return TILE_NUMBERS[self.need(None if name == "?" else name, field)]

    def event(self) -> EventTuple | None:
        """The event that this message stands for, if any. A win without `pai` has a HIDDEN tile."""
        kind = _KINDS.get(self.type)
        if kind is None or kind == Kind.NONE:
            return None
        absent = sum(1 << seat for seat in set(self.absent))
        if kind == Kind.INDICATOR:
            return EventTuple(kind, 0, self.shown_tile(self.dora_marker, "dora_marker"), 0, absent=absent)
        if kind == Kind.SOME_DRAW:
            kind = _DRAW_KINDS.get(self.reason or "", kind)
            seat = self.actor or 0 if kind == Kind.NINE_TERMINALS else 0
            return EventTuple(kind, seat, HIDDEN, seat, absent=absent)
        seat = self.need(self.actor, "actor")
        if kind in (Kind.RIICHI, Kind.RIICHI_ACCEPTED):
            return EventTuple(kind, seat, HIDDEN, seat, absent=absent)
        if kind in (Kind.DRAW, Kind.WIN):
            source = self.need(self.target, "target") if kind == Kind.WIN else seat
            return EventTuple(kind, seat, TILE_NUMBERS[self.pai or "?"], source, absent=absent)
        if kind == Kind.DISCARD:
            tile = self.shown_tile(self.pai, "pai")
            return EventTuple(kind, seat, tile, seat, tsumogiri=bool(self.tsumogiri), absent=absent)
        return self._meld(kind, seat)._replace(absent=absent)

    def _meld(self, kind: Kind, seat: int) -> EventTuple:
        consumed = [self.shown_tile(name, "consumed") for name in self.need(self.consumed or None, "consumed")]
        tile = HIDDEN if kind == Kind.CLOSED_KAN else self.shown_tile(self.pai, "pai")
        return meld_of(kind, seat, tile, self.need(self.target, "target") if kind <= Kind.OPEN_KAN else seat, consumed)


_decoder = msgspec.json.Decoder(Message)


def parse_message(source: bytes | dict[str, Any]) -> Message:
    """Read one message from JSON text or from a dict."""
    try:
        return _decoder.decode(source) if isinstance(source, bytes) else msgspec.convert(source, Message)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise MalformedError(f"not an mjai event: {error}") from None
