"""What a seat could not know at a decision: the opponents' hands, and how the hand ended. For training only."""

from enum import IntEnum
from typing import Annotated

from sakiyomi.kernels import clear_record, copy_record, kernel, lowest_bit
from sakiyomi.mahjong.rules.events import HandLog, Kind
from sakiyomi.mahjong.rules.legality import is_furiten
from sakiyomi.mahjong.rules.referee import Referee
from sakiyomi.mahjong.rules.scoring import circumstances, ron_points
from sakiyomi.mahjong.rules.shanten import Concealed, add_tile, remove_tile
from sakiyomi.mahjong.rules.tiles import KINDS
from sakiyomi.mahjong.rules.yaku import Yaku
from sakiyomi.structs import Bool, Int8, Int16, Int32, Int64, Struct


class Outcome(IntEnum):
    WIN = 0
    DEAL_IN = 1
    OTHERS_TSUMO = 2
    OTHERS_RON = 3
    DRAW = 4


class Hindsight(Struct):
    """Opponents are in turn order from the seat."""

    hands: Annotated[list[Concealed], 3]
    waits: Annotated[list[Int64], 3]
    cost: Annotated[list[Annotated[list[Int16], KINDS]], 3]  # of a ron, in 100s, before ura dora; 0 where it cannot
    outcome: Int8
    is_unknown: Bool  # in a game that is only followed; the rest is then zero
    gain: Int32  # the seat's points over the hand


@kernel
def look_at_opponents(referee: Referee, seat: int, hindsight: Hindsight) -> None:
    clear_record(hindsight)
    table = referee.table
    for index in range(3):
        hand = referee.hands[(seat + 1 + index) & 3]
        player = table.players[hand.seat]
        copy_record(hindsight.hands[index], hand.tiles)
        hindsight.waits[index] = hand.waits
        waits = 0 if hand.passing or is_furiten(table, hand) else hand.waits
        given = circumstances(table, hand.seat, False) & ~(1 << Yaku.CHANKAN)
        given |= int(player.declared and not player.riichi) << Yaku.RIICHI
        while waits:
            kind = lowest_bit(waits)
            waits &= waits - 1
            add_tile(hand.tiles, kind)
            hindsight.cost[index][kind] = ron_points(table, hand.seat, hand.tiles, kind, given) // 100
            remove_tile(hand.tiles, kind)


@kernel
def note_outcome(log: HandLog, seat: int, hindsight: Hindsight) -> None:
    """From a finished hand."""
    hindsight.outcome = Outcome.DRAW
    for index in range(log.event_count - log.result_count, log.event_count):
        win = log.events[index]
        if win.kind == Kind.WIN:
            others = Outcome.OTHERS_TSUMO if win.seat == win.source else Outcome.OTHERS_RON
            outcome = Outcome.WIN if win.seat == seat else Outcome.DEAL_IN if win.source == seat else others
            hindsight.outcome = min(hindsight.outcome, outcome.value)
    hindsight.gain = log.results[log.result_count - 1].scores[seat] - log.start.scores[seat]
