"""Which wins a hand can reach, by replacing how many tiles: a depth-first search that ignores the opponents.

A *target* is a complete hand, and its *depth* the number of its tiles that the seat has yet to get. The search builds
targets group by group in tile order, and drops a branch once the shanten tables show that it lies too deep.
"""

from enum import IntEnum
from typing import Annotated

from sakiyomi.kernels import clear_record, copy_record, count_bits, inlined_kernel, kernel, lowest_bit
from sakiyomi.mahjong.features.prospects import Outlook, ron_bases
from sakiyomi.mahjong.rules.scoring import ron_payment
from sakiyomi.mahjong.rules.shanten import (
    KEY_DIGIT,
    Concealed,
    add_tile,
    missing_tiles,
    orphans_shanten,
    remove_tile,
    seven_pairs_shanten,
    shanten,
)
from sakiyomi.mahjong.rules.tiles import EAST, KINDS, ORPHANS, red_five
from sakiyomi.structs import Float, Int32, Int64, Struct

MAX_DEPTH = 6
_SCORING_WORK = 16  # trying a group is 1


class Group(IntEnum):
    PAIR = 0
    TRIPLET = 1
    RUN = 2


class _Level(Struct):
    """A target with some of its groups, and the group to try next: 3 * its lowest kind + its Group."""

    group: Int64
    cost: Int64  # tiles to get so far
    pairs: Int64  # still to choose
    melds: Int64
    keys: Annotated[list[Int32], 4]  # of the held tiles that later groups can use


class Mean(Struct):
    """Sums over the wins that have a yaku, each weighted by the ways to reach it."""

    ways: Float
    points: Float


class Search(Struct):
    """Points are for a ron, before ura dora. They are listed by depth from 1, then by kind."""

    work: Int64  # what is left of the budget
    points: Annotated[list[Annotated[list[Int32], KINDS]], MAX_DEPTH]  # the most, with riichi if the hand is closed
    quiet_points: Annotated[list[Annotated[list[Int32], KINDS]], MAX_DEPTH]  # without
    ways: Float  # sets of unseen tiles that lead to a target
    mean: Mean
    quiet_mean: Mean
    reached: Int64  # kinds that have points at the current depth
    target: Concealed
    levels: Annotated[list[_Level], 8]


@kernel
def _compare(outlook: Outlook, target: Concealed) -> tuple[int, int, float]:
    """The kinds that a target needs, those that it lets go, and the ways to get what it needs."""
    needed, dropped, ways, kinds = 0, 0, 1.0, target.held | outlook.tiles.held
    while kinds:
        kind = lowest_bit(kinds)
        kinds &= kinds - 1
        lacking = target.counts[kind] - outlook.tiles.counts[kind]
        needed, dropped = needed | int(lacking > 0) << kind, dropped | int(lacking < 0) << kind
        for copy in range(lacking):
            ways *= (outlook.unseen[kind] - copy) / (copy + 1)
    return needed, dropped, ways


@kernel
def _count_win(outlook: Outlook, base: int, ways: float, mean: Mean) -> int:
    points = ron_payment(outlook.table, outlook.seat, base)
    mean.ways += ways * (points > 0)
    mean.points += ways * points
    return points


@kernel
def _score_target(outlook: Outlook, search: Search, depth: int, reserve: int) -> None:
    """Credit a target to the kinds that it lets go or, in a hand with nothing to discard, to those that it needs."""
    target = search.target
    needed, dropped, ways = _compare(outlook, target)
    credited = dropped if outlook.tiles.size % 3 == 2 else needed
    search.work -= 2
    if ways <= 0 or (search.work < reserve and credited & ~search.reached == 0):
        return
    target.reds = 0
    for five in (4, 13, 22):
        target.reds |= outlook.tiles.reds & int(target.counts[five] > 0) << red_five(five)
    most = most_quiet = 0
    ways /= count_bits(needed)
    while needed:
        base, quiet_base = ron_bases(outlook.table, outlook.seat, target, lowest_bit(needed))
        needed &= needed - 1
        most = max(most, _count_win(outlook, base, ways, search.mean))
        most_quiet = max(most_quiet, _count_win(outlook, quiet_base, ways, search.quiet_mean))
        search.ways += ways
        search.work -= _SCORING_WORK
    search.reached |= credited if most else 0
    while credited:
        kind = lowest_bit(credited)
        credited &= credited - 1
        search.points[depth - 1][kind] = max(search.points[depth - 1][kind], most)
        search.quiet_points[depth - 1][kind] = max(search.quiet_points[depth - 1][kind], most_quiet)


@inlined_kernel
def _tile_of(group: int, index: int) -> int:
    return group // 3 + index * int(group % 3 == Group.RUN)


@inlined_kernel
def _size_of(group: int) -> int:
    return 2 if group % 3 == Group.PAIR else 3


@inlined_kernel
def _least_cost(tiles: Concealed, level: _Level, first_kind: int, seven_pairs: bool) -> int:
    """No target that grows from this level is shallower."""
    if not seven_pairs:
        return level.cost + missing_tiles(level.keys, level.pairs, level.melds)
    paired, held = count_bits(tiles.paired >> first_kind), count_bits(tiles.held >> first_kind)
    return level.cost + 2 * level.pairs - min(level.pairs, paired) - min(level.pairs, held)


@inlined_kernel
def _extend(tiles: Concealed, target: Concealed, level: _Level, deeper: _Level) -> None:
    """Describe in `deeper` the target with the level's group added."""
    copy_record(deeper, level)
    is_run = level.group % 3 == Group.RUN
    for index in range(_size_of(level.group)):
        kind = _tile_of(level.group, index)
        is_held = int(target.counts[kind] + (0 if is_run else index) < tiles.counts[kind])
        deeper.cost += 1 - is_held
        deeper.keys[kind // 9] -= KEY_DIGIT[kind] * is_held
    deeper.pairs -= int(level.group % 3 == Group.PAIR)
    deeper.melds -= int(level.group % 3 != Group.PAIR)
    deeper.group -= int(is_run)  # a run may be chosen again


@kernel
def _search_groups(outlook: Outlook, search: Search, depth: int, seven_pairs: bool, reserve: int) -> None:
    tiles, target, root = outlook.tiles, search.target, search.levels[0]
    clear_record(target)
    root.group, root.cost, root.pairs = -1, 0, 7 if seven_pairs else 1
    root.melds = 0 if seven_pairs else 4 - outlook.table.players[outlook.seat].meld_count
    for suit in range(4):
        root.keys[suit] = tiles.keys[suit]
    chosen = 0
    while chosen >= 0 and search.work > 0:
        level = search.levels[chosen]
        level.group += 1
        kind, group = divmod(level.group, 3)
        is_finished = level.pairs + level.melds == 0
        if is_finished and level.cost == depth:
            _score_target(outlook, search, depth, reserve)
        elif not is_finished and group == Group.PAIR and kind > 0:  # what is left of the kind before goes unused
            unused = max(0, tiles.counts[kind - 1] - target.counts[kind - 1])
            level.keys[(kind - 1) // 9] -= KEY_DIGIT[kind - 1] * unused
            is_finished = kind == KINDS or _least_cost(tiles, level, kind, seven_pairs) > depth
        if is_finished:
            chosen -= 1
            for index in range(_size_of(search.levels[chosen].group) if chosen >= 0 else 0):
                remove_tile(target, _tile_of(search.levels[chosen].group, index))
            continue
        if (level.pairs if group == Group.PAIR else level.melds) == 0:
            continue
        if group == Group.RUN and (kind >= EAST or kind % 9 > 6):
            continue
        search.work -= 1
        deeper = search.levels[chosen + 1]
        _extend(tiles, target, level, deeper)
        if _least_cost(tiles, deeper, kind + 1, seven_pairs) <= depth:
            for index in range(_size_of(level.group)):
                add_tile(target, _tile_of(level.group, index))
            chosen += 1


@kernel
def _search_orphans(outlook: Outlook, search: Search, depth: int) -> None:
    for pair in range(KINDS):
        if ORPHANS >> pair & 1:
            clear_record(search.target)
            cost = 0
            for kind in range(KINDS):
                for copy in range((ORPHANS >> kind & 1) + int(kind == pair)):
                    add_tile(search.target, kind)
                    cost += int(copy >= outlook.tiles.counts[kind])
            if cost == depth:
                _score_target(outlook, search, depth, 0)


@kernel
def look_ahead(outlook: Outlook, detours: int, work: int, search: Search) -> None:
    """Score the nearest targets, then those up to `detours` deeper, until `work` is spent.

    The second half of the work only looks for kinds that have no points yet. Whatever is found is true.
    """
    clear_record(search)
    search.work = work
    tiles, melds = outlook.tiles, outlook.table.players[outlook.seat].meld_count
    nearest = max(1, shanten(tiles, melds) + 1)
    for depth in range(nearest, min(nearest + detours, MAX_DEPTH) + 1):
        search.reached = 0
        if orphans_shanten(tiles, melds) < depth:
            _search_orphans(outlook, search, depth)
        _search_groups(outlook, search, depth, False, work // 2)
        if seven_pairs_shanten(tiles, melds) < depth:
            _search_groups(outlook, search, depth, True, work // 2)
