"""One sentence that sets a played move against the preferred one, from the options' numbers alone.

Tiles are written as `[5m]`, for the front end to draw.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sakiyomi.mahjong.review.advice import Opponent, Option, describe_move
from sakiyomi.mahjong.rules.actions import Move

Category = Literal["efficiency", "defence", "calls", "riichi"]

# The least differences that count as a reason.
_RISK_POINTS, _RISK_RATIO = 0.015, 1.3
_UKEIRE_RATIO = 1.08
_VALUE_POINTS, _VALUE_RATIO = 500, 1.15
_ENOUGH_WITHOUT_RIICHI = 3900


class Words(NamedTuple):
    en: str
    ja: str


_MOVES = {
    "discard": Words("{tile}", "{tile}切り"),
    "riichi": Words("riichi", "リーチ"),
    "chi": Words("chi with {using}", "{using}でのチー"),
    "pon": Words("pon with {using}", "{using}でのポン"),
    "open_kan": Words("kan", "大明槓"),
    "added_kan": Words("a kan of {tile}", "{tile}の加槓"),
    "closed_kan": Words("a kan of {tile}", "{tile}の暗槓"),
    "ron": Words("ron", "ロン"),
    "tsumo": Words("tsumo", "ツモ"),
    "nine_terminals": Words("the abortive draw", "九種九牌"),
    "pass": Words("passing", "スルー"),
}
_OPPONENTS = (Words("the right", "下家"), Words("the seat across", "対面"), Words("the left", "上家"))
_SAFE_GROUNDS = {
    "genbutsu": Words("genbutsu", "現物"),
    "suji": Words("suji", "筋"),
    "wall": Words("behind a wall", "ノーチャンス"),
}


def _name(option: Option) -> Words:
    move = describe_move(option.action)
    tiles = {"tile": f"[{move['tile']}]", "using": "".join(f"[{tile}]" for tile in move["using"])}
    return Words(*(text.format_map(tiles) for text in _MOVES[move["kind"]]))


def _distance(shanten: int) -> Words:
    return Words(f"{shanten}-shanten", f"{shanten}向聴") if shanten else Words("tenpai", "聴牌")


def _safer(one: Option, other: Option, opponents: Sequence[Opponent]) -> Words | None:
    if not other.dangers:
        return None
    if other.dangers[0].risk is None:  # the model gives no risks
        for index, opponent in enumerate(opponents if one.dangers else ()):
            if opponent.riichi and one.dangers[index].ground == "genbutsu" != other.dangers[index].ground:
                who = _OPPONENTS[index]
                return Words(f"is genbutsu against the riichi of {who.en}", f"{who.ja}のリーチの現物である")
        return None
    if other.risk < max(one.risk + _RISK_POINTS, one.risk * _RISK_RATIO):
        return None
    if not one.dangers:
        return Words(
            f"spares a discard that may deal in ({other.risk:.1%})",
            f"放銃率{other.risk:.1%}の牌を切らずに済む",
        )
    threat = max(range(3), key=lambda index: other.dangers[index].risk or 0)
    ground, who = _SAFE_GROUNDS.get(one.dangers[threat].ground), _OPPONENTS[threat]
    if ground and one.dangers[threat].ground != other.dangers[threat].ground:
        why = Words(f"; {ground.en} against {who.en}", f"、{who.ja}に{ground.ja}")
    else:
        why = Words("", "")
    return Words(
        f"is safer (deal-in risk {one.risk:.1%} vs {other.risk:.1%}{why.en})",
        f"放銃率が低い({one.risk:.1%} 対 {other.risk:.1%}{why.ja})",
    )


def _richer(one: Option, other: Option) -> Words | None:
    # A discard into tenpai is valued without riichi, and one further off with it.
    is_like_for_like = (one.shanten == 0) == (other.shanten == 0) or not (one.is_discard and other.is_discard)
    if one.value and other.value is not None and one.value_is_exact and other.value_is_exact and is_like_for_like:
        if not other.value:
            return Words("has a yaku in reach" if one.shanten else "has a yaku", "役がある")
        if one.value >= max(other.value + _VALUE_POINTS, other.value * _VALUE_RATIO):
            figures = f"{one.value:,}", f"{other.value:,}"
            return Words(
                "is worth more (about {} vs {})".format(*figures), "打点が高い(約{}点 対 {}点)".format(*figures)
            )
    elif one.dora > other.dora:
        return Words(f"has more dora ({one.dora} vs {other.dora})", f"ドラが多い({one.dora}枚 対 {other.dora}枚)")
    return None


def _merits(one: Option, other: Option, opponents: Sequence[Opponent]) -> Iterator[Words]:
    """Where the numbers favour one option over another, the weightiest first."""
    if one.shanten is None or other.shanten is None:
        return
    if safer := _safer(one, other, opponents):
        yield safer
    if one.shanten < other.shanten:
        near, far = _distance(one.shanten), _distance(other.shanten)
        yield Words(f"is faster ({near.en} vs {far.en})", f"手が速い({near.ja} 対 {far.ja})")
    elif one.shanten == other.shanten:
        if other.furiten and not one.furiten:
            yield Words("avoids furiten", "フリテンにならない")
        if one.ukeire > other.ukeire * _UKEIRE_RATIO:
            what = Words("accepts", "受け入れ") if one.shanten else Words("waits on", "待ち")
            yield Words(
                f"{what.en} more tiles ({one.ukeire} vs {other.ukeire})",
                f"{what.ja}が多い({one.ukeire}枚 対 {other.ukeire}枚)",
            )
    if other.action.index == Move.RIICHI and one.shanten == 0 and (one.value or 0) >= _ENOUGH_WITHOUT_RIICHI:
        yield Words(f"is worth {one.value:,} even without riichi", f"ダマでも{one.value:,}点ある")
    if richer := _richer(one, other):
        yield richer


def explain(played: Option, preferred: Option, opponents: Sequence[Opponent]) -> Words:
    best, own = _name(preferred), _name(played)
    if played is preferred:
        return Words(f"The model also chooses {best.en}.", f"モデルも{best.ja}を選びます。")
    opening = Words(f"The model prefers {best.en} to {own.en}", f"モデルは{own.ja}より{best.ja}を選びます")
    if preferred.action.index == Move.WIN:
        points = f"{preferred.value:,}"
        return Words(f"{opening.en}: it wins {points} points now.", f"今すぐ{points}点を和了できるため、{opening.ja}。")
    if played.action.index == Move.WIN:
        return Words(
            f"{opening.en}: without ura dora, this win ends the game in last place.",
            f"裏ドラなしではラスのまま終局するため、{opening.ja}。",
        )
    merits, costs = [*_merits(preferred, played, opponents)][:2], [*_merits(played, preferred, opponents)][:1]
    if not merits:
        return Words(
            f"{opening.en}, but these numbers do not explain why"
            + "".join(f": {own.en} {one.en}" for one in costs)
            + ".",
            f"{opening.ja}が、これらの数字ではその理由を説明できません"
            + "".join(f"(むしろ{own.ja}は{one.ja})" for one in costs)
            + "。",
        )
    return Words(
        f"{opening.en}: it {' and '.join(one.en for one in merits)}"
        + "".join(f", though {own.en} {one.en}" for one in costs)
        + ".",
        "".join(f"{own.ja}は{one.ja}ものの、" for one in costs)
        + f"{best.ja}は{'うえに'.join(one.ja for one in merits)}ため、モデルはこちらを選びます。",
    )


def categorise(played: Option, preferred: Option, opponents: Sequence[Opponent]) -> Category:
    if Move.RIICHI in (played.action.index, preferred.action.index):
        return "riichi"
    if not (played.is_discard and preferred.is_discard):
        return "calls"
    return "defence" if _safer(played, preferred, opponents) or _safer(preferred, played, opponents) else "efficiency"
