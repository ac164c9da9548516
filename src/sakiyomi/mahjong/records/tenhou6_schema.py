"""The vocabulary of tenhou.net/6 JSON.

A hand lists, for each seat, its deal, what it took (draws and calls) and what it gave (discards and its own kans).
A meld is its tiles' numbers as laid out, with a letter before the one that was called or added.
"""

from typing import Annotated, Any

import msgspec

from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.settings import MAX_HANDS

CODES = (*(10 * suit + rank for suit in (1, 2, 3) for rank in range(1, 10)), *range(41, 48), 51, 52, 53)  # by tile
TSUMOGIRI = 60
NO_DISCARD = 0  # stands in the gives after an open kan
LETTERS = {Kind.CHI: "c", Kind.PON: "p", Kind.OPEN_KAN: "m", Kind.ADDED_KAN: "k", Kind.CLOSED_KAN: "a"}
LEVEL_LETTERS = "般上特鳳"
WIN, UNKNOWN, ALL_TENPAI, ALL_NOTEN = "和了", "不明", "全員聴牌", "全員不聴"
DRAWS = {
    Kind.EXHAUSTIVE_DRAW: "流局",
    Kind.NAGASHI_MANGAN: "流し満貫",
    Kind.NINE_TERMINALS: "九種九牌",
    Kind.FOUR_WINDS: "四風連打",
    Kind.FOUR_RIICHI: "四家立直",
    Kind.FOUR_KANS: "四槓散了",
    Kind.TRIPLE_RON: "三家和了",
}
YAKU_NAMES = (  # by Yaku number
    *"門前清自摸和 立直 一発 槍槓 嶺上開花 海底摸月 河底撈魚 平和 断幺九 一盃口".split(),  # noqa: SIM905
    *(f"{role} {wind}" for role in ("自風", "場風") for wind in "東南西北"),
    *(f"役牌 {dragon}" for dragon in "白發中"),
    *"両立直 七対子 混全帯幺九 一気通貫 三色同順 三色同刻 三槓子 対々和 三暗刻 小三元 混老頭 二盃口 純全帯幺九".split(),  # noqa: SIM905
    *"混一色 清一色 人和 天和 地和 大三元 四暗刻 四暗刻単騎 字一色 緑一色 清老頭 九蓮宝燈 純正九蓮宝燈".split(),  # noqa: SIM905
    *"国士無双 国士無双１３面 大四喜 小四喜 四槓子 ドラ 裏ドラ 赤ドラ".split(),  # noqa: SIM905
)


class Connection(msgspec.Struct):
    """A seat left (0) or came back (1), after so many draws, discards and melds of a hand."""

    what: int
    log: int  # the hand; -1 is before the first
    who: Annotated[int, msgspec.Meta(ge=0, le=3)]
    step: int


class Rule(msgspec.Struct, omit_defaults=True):
    disp: str = ""  # such as 鳳南喰赤: the level, the length, open tanyao, red fives
    aka: int | None = None
    aka51: int | None = None
    aka52: int | None = None
    aka53: int | None = None


class Document(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Every field that sakiyomi reads. Others are ignored."""

    ver: Any = None
    ref: str = ""  # the game's id
    title: Any = None
    name: list[str | None] = []
    rule: Rule = msgspec.field(default_factory=Rule)
    log: Annotated[list[list[Any]], msgspec.Meta(max_length=MAX_HANDS)]
    connection: Annotated[list[Connection], msgspec.Meta(max_length=10_000)] = []
    sc: list[float] = []  # each seat's final score, and its result in thousands
