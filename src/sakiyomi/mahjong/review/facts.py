"""The hand that each option leaves: its shanten, its ukeire and its likely value."""

from typing import Annotated

import numpy as np

from sakiyomi.kernels import has, kernel
from sakiyomi.mahjong.agents.flow import NO_URA, Supposed, suppose_win
from sakiyomi.mahjong.features.lookahead import Search, look_ahead
from sakiyomi.mahjong.features.prospects import Outlook, make_meld, set_outlook
from sakiyomi.mahjong.rules.actions import CALLS, Move
from sakiyomi.mahjong.rules.events import Event
from sakiyomi.mahjong.rules.scoring import known_dora
from sakiyomi.mahjong.rules.shanten import accepts, add_tile, remove_tile, shanten
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.mahjong.rules.tiles import HIDDEN, KINDS, kind_of
from sakiyomi.structs import Array, Bool, Int8, Int32, Struct

_VALUE_WORK = 12_000
UNKNOWN = -1


class Facts(Struct):
    row: Int32
    action: Int8
    discard: Int8  # the option's own or the one that follows it; if not given for a chi or pon, the widest
    shanten: Int8
    dora: Int8
    furiten: Bool
    value: Int32  # the mean ron over the nearest wins with a yaku; 0 if none has one; or UNKNOWN
    is_exact: Bool  # whether all the nearest wins were scored
    accepts: Annotated[list[Int8], KINDS]  # the unseen copies of each accepted kind, or UNKNOWN


class _Scratch(Struct):
    outlook: Outlook
    meld: Event
    search: Search
    supposed: Supposed


@kernel
def _appraise(table: Table, hand: Hand, scratch: _Scratch, facts: Facts) -> None:
    outlook, search = scratch.outlook, scratch.search
    set_outlook(outlook, table, hand)
    if facts.action >= Move.KAN or has(CALLS, facts.action):
        widest = make_meld(outlook, table, hand, facts.action, scratch.meld)[1]
        if widest != HIDDEN:
            add_tile(outlook.tiles, widest)
            facts.discard = widest if facts.discard == HIDDEN else facts.discard
    if facts.discard != HIDDEN:
        remove_tile(outlook.tiles, facts.discard)
    player = outlook.table.players[hand.seat]
    accepted = accepts(outlook.tiles, player.meld_count)
    for kind in range(KINDS):
        facts.accepts[kind] = outlook.unseen[kind] if has(accepted, kind) else UNKNOWN
    facts.shanten = shanten(outlook.tiles, player.meld_count)
    facts.dora = known_dora(outlook.table, hand.seat, outlook.tiles)
    facts.furiten = facts.shanten == 0 and accepted & (player.river | 1 << kind_of(facts.discard)) != 0
    look_ahead(outlook, 0, _VALUE_WORK, search)
    facts.is_exact = search.work >= _VALUE_WORK // 2
    is_quiet = facts.shanten == 0 and not player.declared and facts.action != Move.RIICHI
    mean = search.quiet_mean if is_quiet else search.mean
    if mean.ways > 0:
        facts.value = round(mean.points / mean.ways / 100) * 100
    else:
        facts.value = 0 if facts.is_exact and search.ways > 0 else UNKNOWN


@kernel
def _appraise_all(tables: Array, hands: Array, ura: Array, scratches: Array, found: Array) -> None:
    scratch = scratches[0]
    for index in range(len(found)):
        facts = found[index]
        table, hand = tables[facts.row], hands[facts.row]
        if facts.action == Move.WIN:
            suppose_win(table, hand, ura, scratch.supposed)
            facts.shanten, facts.value, facts.is_exact = -1, scratch.supposed.result.points, True
        elif facts.action != Move.NINE_TERMINALS:
            _appraise(table, hand, scratch, facts)


def facts_of(tables: Array, hands: Array, options: list[tuple[int, int, int]]) -> Array:
    """Facts for each (row, legal action, the tile that it discards or HIDDEN)."""
    found = Facts.zeros(len(options))
    found["row"], found["action"], found["discard"] = np.reshape(options, (-1, 3)).T
    found["value"] = found["accepts"] = UNKNOWN
    _appraise_all(tables, hands, NO_URA, _Scratch.zeros(), found)
    return found
