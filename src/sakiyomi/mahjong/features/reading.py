"""Reading a seat's river and melds: what it has shown, and which tiles it could be waiting on."""

from typing import Annotated

from sakiyomi.kernels import has, kernel
from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.scoring import melded_copies, melded_red_fives
from sakiyomi.mahjong.rules.state import Table
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, KINDS, ORPHANS, dora_after, kind_of
from sakiyomi.structs import Int8, Int16, Int32, Int64, Struct


class Reading(Struct):
    safe: Int64  # kinds that the seat cannot ron: its own discards, and any that passed after its riichi
    passed: Int64  # kinds discarded by anyone since its hand last changed
    first_turn: Annotated[list[Int8], KINDS]  # when it first discarded the kind, from 1; 0 for never
    from_hand: Int64  # kinds that it discarded from the hand
    latest: Int8  # the kind of its latest discard, or HIDDEN
    latest_from_hand: Annotated[list[Int8], 2]  # likewise, newest first
    riichi_kind: Int8
    riichi_turn: Int8
    tsumogiri_run: Int8  # discards since the latest from the hand
    middle_from_hand: Int8  # discards of 2-8 from the hand
    by_suit: Annotated[list[Int8], 4]  # discards; honours last
    early_by_suit: Annotated[list[Int8], 4]  # among the first six
    melded_dora: Int8
    weights: Annotated[list[Int16], KINDS]  # see `wait_weight`
    total_weight: Int32


@kernel
def two_sided_shapes(safe: int, unseen: list[int], kind: int, step: int) -> int:
    """In how many ways a seat could wait on `kind` and its suji, above it (step 1) or below (-1)."""
    if kind >= EAST or not 0 <= kind % 9 + 3 * step <= 8 or has(safe, kind + 3 * step):
        return 0
    return unseen[kind + step] * unseen[kind + 2 * step]


@kernel
def wait_weight(safe: int, unseen: list[int], kind: int) -> int:
    """The shapes that wait on a kind, each weighted roughly by how readily players keep it."""
    if has(safe, kind):
        return 0
    copies, rank = unseen[kind], kind % 9
    weight = (copies * (copies - 1) + copies) * (6 if kind >= EAST else 3)
    if kind < EAST:
        weight += 10 * (two_sided_shapes(safe, unseen, kind, 1) + two_sided_shapes(safe, unseen, kind, -1))
        if 1 <= rank <= 7:
            weight += 2 * unseen[kind - 1] * unseen[kind + 1]
        if rank == 2 or rank == 6:
            outward = -1 if rank == 2 else 1
            weight += 2 * unseen[kind + outward] * unseen[kind + 2 * outward]
    return weight


@kernel
def read_seat(table: Table, seat: int, unseen: list[int], reading: Reading) -> None:
    """Fill a zeroed reading."""
    player, turn, declared = table.players[seat], 0, False
    reading.latest = reading.riichi_kind = reading.latest_from_hand[0] = reading.latest_from_hand[1] = HIDDEN
    for index in range(table.event_count):
        event = table.events[index]
        declared |= event.kind == Kind.RIICHI and event.seat == seat
        if event.kind != Kind.DISCARD:
            continue
        kind = kind_of(event.tile)
        if event.seat == seat:
            turn += 1
            reading.latest = kind
            reading.first_turn[kind] = reading.first_turn[kind] or turn
            reading.by_suit[kind // 9] += 1
            reading.early_by_suit[kind // 9] += int(turn <= 6)
            reading.tsumogiri_run += 1
            if declared and not reading.riichi_turn:
                reading.riichi_kind, reading.riichi_turn = kind, turn
            if not event.tsumogiri:
                reading.passed = reading.tsumogiri_run = 0
                reading.from_hand |= 1 << kind
                reading.middle_from_hand += int(not has(ORPHANS, kind))
                reading.latest_from_hand[1], reading.latest_from_hand[0] = reading.latest_from_hand[0], kind
        reading.passed |= 1 << kind
        reading.safe |= int(event.seat == seat or declared) << kind
    reading.melded_dora = melded_red_fives(player)
    for index in range(table.indicator_count):
        reading.melded_dora += melded_copies(player, dora_after(table.indicators[index]))
    for kind in range(KINDS):
        reading.weights[kind] = wait_weight(reading.safe, unseen, kind)
        reading.total_weight += reading.weights[kind]
