"""Payments at the end of a hand, and what follows it."""

from enum import IntEnum

import numpy as np

from sakiyomi.kernels import clear_record, count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.rules.events import MAX_INDICATORS, NOBODY, Event, Kind, Result, Start
from sakiyomi.mahjong.rules.scoring import (
    MANGAN,
    base_points,
    circumstances,
    count_dora,
    melded_red_fives,
    ron_payment,
    round_up,
    score_tiles,
)
from sakiyomi.mahjong.rules.shanten import add_tile, count_of, remove_tile
from sakiyomi.mahjong.rules.state import RIICHI_STICK, Hand, Table, place_of
from sakiyomi.mahjong.rules.tiles import HIDDEN, ORPHANS, TILES, kind_of
from sakiyomi.mahjong.rules.yaku import YAKUMAN, Yaku, han_of
from sakiyomi.structs import Array, Rows

STARTING_SCORE = 25000
WINNING_SCORE = 30000
_HONBA = 100  # from each of three seats
_NOTEN_PAYMENTS = 3000


class Ending(IntEnum):
    PLAY_ON = 0
    OVER = 1
    OVER_TODAY = 2  # Tenhou once played on here, so a log may


@kernel
def clear_result(result: Result) -> None:
    clear_record(result)
    result.liable = NOBODY
    for seat in range(4):
        for index in range(14):
            result.hands[seat][index] = HIDDEN
    for index in range(MAX_INDICATORS):
        result.indicators[index] = result.ura[index] = HIDDEN


@kernel
def show_hand(hand: Hand, result: Result) -> None:
    shown = 0
    for tile in range(TILES):
        for _ in range(count_of(hand.tiles, tile)):
            result.hands[hand.seat][shown] = tile
            shown += 1


@kernel
def _pay(result: Result, payer: int, payee: int, points: int) -> None:
    result.deltas[payer] -= points
    result.deltas[payee] += points


@kernel
def _share(table: Table, payer: int, winner: int, base: int) -> int:
    """What one seat pays for a self-draw."""
    return round_up(base * (2 if table.dealer == payer or table.dealer == winner else 1))


@kernel
def _count_han(table: Table, hand: Hand, yaku: int, ura: list[int], result: Result) -> None:
    player = table.players[hand.seat]
    for index in range(table.indicator_count):
        result.indicators[index] = table.indicators[index]
        result.yaku[Yaku.DORA] += count_dora(player, hand.tiles, table.indicators[index])
        if player.riichi:
            result.ura[index] = ura[index]
            result.yaku[Yaku.URA_DORA] += count_dora(player, hand.tiles, ura[index]) if ura[index] != HIDDEN else 0
    result.yaku[Yaku.RED_FIVE] = count_bits(hand.tiles.reds) + melded_red_fives(player)
    if yaku & YAKUMAN:
        result.yaku[Yaku.DORA] = result.yaku[Yaku.URA_DORA] = result.yaku[Yaku.RED_FIVE] = 0
    result.han = han_of(yaku, player.is_open)
    result.han += result.yaku[Yaku.DORA] + result.yaku[Yaku.URA_DORA] + result.yaku[Yaku.RED_FIVE]
    while yaku:
        result.yaku[lowest_bit(yaku)] = han_of(yaku & -yaku, player.is_open)
        yaku &= yaku - 1


@kernel
def settle_win(table: Table, hand: Hand, win: Event, ura: Rows[int], takes_bonus: bool, result: Result) -> None:
    """Score a win, before its event is applied. Only the first of two winners `takes_bonus`: honba and sticks."""
    winner, self_draw = win.seat, win.source == win.seat
    show_hand(hand, result)
    if not self_draw:
        add_tile(hand.tiles, win.tile)
    given = circumstances(table, winner, self_draw)
    yaku, result.fu = score_tiles(table, winner, hand.tiles, kind_of(win.tile), self_draw, given)
    _count_han(table, hand, yaku, ura, result)
    if not self_draw:
        remove_tile(hand.tiles, win.tile)

    base, honba = base_points(yaku, result.han, result.fu), _HONBA * table.honba * int(takes_bonus)
    liable = table.players[winner].liable
    result.liable = NOBODY if liable == win.source else liable
    if self_draw:
        for payer in range(4):
            if payer != winner:
                result.points += _share(table, payer, winner, base)
                _pay(result, payer if liable == NOBODY else liable, winner, _share(table, payer, winner, base) + honba)
    else:
        result.points = ron_payment(table, winner, base)
        _pay(result, win.source, winner, result.points // 2)
        _pay(result, win.source if liable == NOBODY else liable, winner, result.points // 2 + 3 * honba)
    result.deltas[winner] += RIICHI_STICK * table.sticks * int(takes_bonus)


@kernel
def settle_exhausted_wall(table: Table, hands: list[Hand], result: Result) -> Kind:
    """Pay for nagashi mangan if anyone has it, else for tenpai."""
    tenpai = nagashi = 0
    for seat in range(4):
        player = table.players[seat]
        nagashi |= int(player.river & ~ORPHANS == 0 and not player.was_called) << seat
        if hands[seat].waits:
            tenpai |= 1 << seat
            result.tenpai[seat] = 1
            show_hand(hands[seat], result)
    ready = count_bits(tenpai)
    for payee in range(4):
        for payer in range(4):
            if has(nagashi, payee):
                _pay(result, payer, payee, _share(table, payer, payee, MANGAN))
            elif not nagashi and has(tenpai, payee) and not has(tenpai, payer):
                _pay(result, payer, payee, _NOTEN_PAYMENTS // (ready * (4 - ready)))
    return Kind.NAGASHI_MANGAN if nagashi else Kind.EXHAUSTIVE_DRAW


@kernel
def plan_next_hand(table: Table, outcome: int, dealer_repeats: bool, start: Start) -> Ending:
    """Fill in the next hand's start from a settled table, and say whether the game ends instead."""
    won = outcome == Kind.WIN
    start.round = table.round + int(not dealer_repeats)
    start.honba = 0 if won and not dealer_repeats else table.honba + 1
    start.sticks = 0 if won else table.sticks
    lowest = highest = table.players[0].score
    for seat in range(4):
        start.scores[seat] = table.players[seat].score
        lowest, highest = min(lowest, start.scores[seat]), max(highest, start.scores[seat])

    rounds = table.options.rounds
    if lowest < 0 or rounds == 1:
        return Ending.OVER
    if table.round < rounds - 1 or outcome >= Kind.NINE_TERMINALS:
        return Ending.PLAY_ON
    if dealer_repeats:
        if highest >= WINNING_SCORE and place_of(table, table.dealer) == 0:
            return Ending.OVER if won else Ending.OVER_TODAY
        return Ending.PLAY_ON
    if highest >= WINNING_SCORE or start.round >= 16:
        return Ending.OVER
    if start.round >= rounds + 4:  # there is one extra round
        return Ending.OVER_TODAY if rounds == 4 else Ending.OVER
    return Ending.PLAY_ON


def places(scores: Array) -> Array:
    """0 for the leader of each row of scores. Ties go to the seat nearer the first dealer."""
    return np.argsort(np.argsort(-scores, 1, kind="stable"), 1)


def final_scores(starts: Array) -> Array:
    """The scores if each game ends before this Start: the leader takes the sticks that are left."""
    scores: Array = starts["scores"].astype(np.int64)
    scores[np.arange(len(starts)), scores.argmax(1)] += RIICHI_STICK * starts["sticks"]
    return scores
