"""The yaku, fu and points of a complete hand.

A *reading* splits a hand into a pair, triplets and runs, each group a mask of kinds (a run by its lowest).
"""

from sakiyomi.kernels import count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.rules.events import Kind, is_kan
from sakiyomi.mahjong.rules.shanten import Concealed, orphans_shanten, seven_pairs_shanten
from sakiyomi.mahjong.rules.state import Phase, Player, Table, is_first_turn, round_wind, seat_wind
from sakiyomi.mahjong.rules.tiles import (
    DRAGONS,
    EAST,
    FIRST_RED,
    GREENS,
    HONOURS,
    KINDS,
    ORPHANS,
    RANK_ONE,
    SUIT,
    TERMINALS,
    WHITE,
    WINDS,
    dora_after,
)
from sakiyomi.mahjong.rules.yaku import YAKUMAN, YAKUMAN_HAN, Yaku, han_of

MANGAN = 2000  # in base points
_OUTER_RUNS = RANK_ONE | RANK_ONE << 6
_STRAIGHT = 0b1001001


@kernel
def _when(condition: bool, yaku: int) -> int:
    return int(condition) << yaku


@kernel
def circumstances(table: Table, seat: int, self_draw: bool) -> int:
    """The yaku that a win at this moment earns whatever its tiles."""
    player = table.players[seat]
    yaku = _when(player.riichi, Yaku.DOUBLE_RIICHI if player.double_riichi else Yaku.RIICHI)
    yaku |= _when(player.ippatsu, Yaku.IPPATSU)
    if not self_draw:
        return yaku | _when(table.phase == Phase.ADDED_KAN, Yaku.CHANKAN) | _when(table.tiles_left == 0, Yaku.HOUTEI)
    yaku |= _when(not player.is_open, Yaku.MENZEN_TSUMO) | _when(table.replacement, Yaku.RINSHAN)
    yaku |= _when(table.tiles_left == 0 and not table.replacement, Yaku.HAITEI)
    return yaku | _when(is_first_turn(table, seat), Yaku.TENHOU if seat == table.dealer else Yaku.CHIIHOU)


@kernel
def melded_kinds(player: Player) -> int:
    kinds = player.triplets
    for index in range(player.meld_count):
        if player.melds[index].kind == Kind.CHI:
            kinds |= 7 << player.melds[index].base
    return kinds


@kernel
def _tile_yaku(table: Table, player: Player, tiles: Concealed, winning: int) -> int:
    """The yaku that depend on which tiles a hand has, not on how it is read."""
    kinds = tiles.held | melded_kinds(player)
    yaku = _when(kinds & ORPHANS == 0 and (table.options.open_tanyao or not player.is_open), Yaku.TANYAO)
    yaku |= _when(kinds & ~ORPHANS == 0, Yaku.HONROUTOU) | _when(kinds & ~HONOURS == 0, Yaku.TSUUIISOU)
    yaku |= _when(kinds & ~TERMINALS == 0, Yaku.CHINROUTOU) | _when(kinds & ~GREENS == 0, Yaku.RYUUIISOU)
    yaku |= _when(player.kan_count == 3, Yaku.SANKANTSU) | _when(player.kan_count == 4, Yaku.SUUKANTSU)
    one = lowest_bit(kinds) // 9 * 9
    if one < EAST and kinds & ~HONOURS & ~(SUIT << one) == 0:
        yaku |= 1 << (Yaku.HONITSU if kinds & HONOURS else Yaku.CHINITSU)
        if kinds == SUIT << one and player.meld_count == 0 and min(tiles.counts[one], tiles.counts[one + 8]) >= 3:
            yaku |= 1 << (Yaku.CHUUREN if tiles.counts[winning] % 2 else Yaku.JUNSEI_CHUUREN)
    return yaku


@kernel
def _in_three_suits(groups: int) -> bool:
    return groups & groups >> 9 & groups >> 18 & SUIT != 0


@kernel
def _group_yaku(table: Table, seat: int, pair: int, triplets: int, runs: int) -> int:
    """The yaku of a reading that do not depend on the wait. The masks include the melds."""
    own, prevailing = seat_wind(table, seat), round_wind(table)
    yaku = _when(has(triplets, own), Yaku.SEAT_EAST + own - EAST)
    yaku |= _when(has(triplets, prevailing), Yaku.ROUND_EAST + prevailing - EAST)
    yaku |= (triplets >> WHITE) << Yaku.HAKU
    yaku |= _when(_in_three_suits(runs), Yaku.SANSHOKU) | _when(_in_three_suits(triplets), Yaku.SANSHOKU_DOUKOU)
    for suit in range(3):
        yaku |= _when(runs >> 9 * suit & _STRAIGHT == _STRAIGHT, Yaku.ITTSU)
    sets = triplets | 1 << pair
    if runs == 0:
        yaku |= 1 << Yaku.TOITOI
    elif runs & ~_OUTER_RUNS == 0 and sets & ~ORPHANS == 0:
        yaku |= 1 << (Yaku.CHANTA if sets & HONOURS else Yaku.JUNCHAN)
    yaku |= _when(sets & DRAGONS == DRAGONS, Yaku.SHOUSANGEN if has(DRAGONS, pair) else Yaku.DAISANGEN)
    return yaku | _when(sets & WINDS == WINDS, Yaku.SHOUSUUSHII if has(WINDS, pair) else Yaku.DAISUUSHII)


@kernel
def _split_into_runs(tiles: Concealed, pair: int, triplets: int) -> tuple[int, int]:
    """The runs that use up the other tiles (-1 if none do), and how many pairs of equal runs they hold."""
    runs = twins = from_last = from_second_last = 0
    for kind in range(KINDS):
        starting = tiles.counts[kind] - 2 * int(kind == pair) - 3 * int(has(triplets, kind))
        starting -= from_last + from_second_last
        if starting < 0 or (starting > 0 and (kind >= EAST or kind % 9 > 6)):
            return -1, 0
        runs |= int(starting > 0) << kind
        twins += starting // 2
        from_last, from_second_last = starting, from_last
    return runs, twins


@kernel
def _triplet_fu(triplets: int) -> int:
    """As open pons; concealment doubles it, and a kan quadruples it."""
    return 2 * (count_bits(triplets) + count_bits(triplets & ORPHANS))


@kernel
def _score_reading(
    table: Table, seat: int, pair: int, triplets: int, runs: int, winning: int, self_draw: bool
) -> tuple[int, int]:
    """The yaku and fu of one reading of the concealed tiles, with the wait that is worth most."""
    player, rank = table.players[seat], winning % 9
    low, middle = has(runs, winning), rank >= 1 and has(runs, winning - 1)
    high = rank >= 2 and has(runs, winning - 2)
    two_sided = (low and rank < 6) or (high and rank > 2)
    narrow = pair == winning or middle or (low and rank == 6) or (high and rank == 2)
    concealed = triplets if self_draw or two_sided or narrow else triplets & ~(1 << winning)

    fu = _triplet_fu(triplets) + _triplet_fu(concealed)
    fu += 2 * (int(pair >= WHITE) + int(pair == seat_wind(table, seat)) + int(pair == round_wind(table)))
    for index in range(player.meld_count):
        meld = player.melds[index]
        if meld.kind == Kind.CHI:
            runs |= 1 << meld.base
        else:
            fu += _triplet_fu(1 << meld.base) * (8 if meld.kind == Kind.CLOSED_KAN else 4 if is_kan(meld.kind) else 1)
            concealed |= int(meld.kind == Kind.CLOSED_KAN) << meld.base

    yaku = _group_yaku(table, seat, pair, triplets | player.triplets, runs)
    yaku |= _when(count_bits(concealed) == 3, Yaku.SANANKOU)
    yaku |= _when(count_bits(concealed) == 4, Yaku.SUUANKOU_TANKI if pair == winning else Yaku.SUUANKOU)
    if fu == 0 and two_sided and not player.is_open:
        return yaku | 1 << Yaku.PINFU, 20 if self_draw else 30
    fu += 20 + 2 * int(narrow) + (2 if self_draw else 0 if player.is_open else 10)
    return yaku, max(30, (fu + 9) // 10 * 10)


@kernel
def _better(yaku: int, fu: int, best_yaku: int, best_fu: int, is_open: bool) -> tuple[int, int]:
    yaku = yaku & YAKUMAN or yaku
    worth = (count_bits(yaku & YAKUMAN), han_of(yaku, is_open), fu)
    best_worth = (count_bits(best_yaku & YAKUMAN), han_of(best_yaku, is_open), best_fu)
    return (yaku, fu) if worth > best_worth else (best_yaku, best_fu)


@kernel
def score_tiles(
    table: Table, seat: int, tiles: Concealed, winning: int, self_draw: bool, given: int
) -> tuple[int, int]:
    """The yaku and fu of a complete hand's best reading. No yaku means no win.

    `tiles` include the winning kind, and `given` are the yaku of the `circumstances`. Dora are counted apart.
    """
    player = table.players[seat]
    if orphans_shanten(tiles, player.meld_count) < 0:
        return given & YAKUMAN | 1 << (Yaku.KOKUSHI_13 if tiles.counts[winning] == 2 else Yaku.KOKUSHI), 0
    given |= _tile_yaku(table, player, tiles, winning)
    best_yaku = best_fu = 0
    if seven_pairs_shanten(tiles, player.meld_count) < 0:
        best_yaku, best_fu = _better(given | 1 << Yaku.CHIITOITSU, 25, 0, 0, False)
    tripled = 0
    for kind in range(KINDS):
        tripled |= int(tiles.counts[kind] >= 3) << kind
    pairs = tiles.paired
    while pairs:
        pair, triplets = lowest_bit(pairs), tripled
        pairs &= pairs - 1
        for _ in range(1 << count_bits(tripled)):  # each subset
            runs, twins = _split_into_runs(tiles, pair, triplets)
            if runs >= 0:
                yaku, fu = _score_reading(table, seat, pair, triplets, runs, winning, self_draw)
                yaku |= _when(twins > 0 and not player.is_open, Yaku.IIPEIKOU if twins == 1 else Yaku.RYANPEIKOU)
                best_yaku, best_fu = _better(given | yaku, fu, best_yaku, best_fu, player.is_open)
            triplets = (triplets - 1) & tripled
    return best_yaku, best_fu


@kernel
def melded_copies(player: Player, kind: int) -> int:
    copies = 0
    for index in range(player.meld_count):
        meld = player.melds[index]
        if meld.kind == Kind.CHI:
            copies += int(meld.base <= kind <= meld.base + 2)
        elif meld.base == kind:
            copies += 3 + int(is_kan(meld.kind))
    return copies


@kernel
def count_dora(player: Player, tiles: Concealed, indicator: int) -> int:
    dora = dora_after(indicator)
    return tiles.counts[dora] + melded_copies(player, dora)


@kernel
def melded_red_fives(player: Player) -> int:
    reds = 0
    for index in range(player.meld_count):
        reds += int(player.melds[index].red or player.melds[index].tile >= FIRST_RED)
    return reds


@kernel
def known_dora(table: Table, seat: int, tiles: Concealed) -> int:
    """Dora and red fives, in the hand and its melds."""
    dora = count_bits(tiles.reds) + melded_red_fives(table.players[seat])
    for index in range(table.indicator_count):
        dora += count_dora(table.players[seat], tiles, table.indicators[index])
    return dora


@kernel
def base_points(yaku: int, han: int, fu: int) -> int:
    """What each non-dealer pays for a non-dealer's self-draw, before rounding."""
    if yaku & YAKUMAN:
        return 4 * MANGAN * count_bits(yaku)
    if han >= 6:
        return MANGAN * (8 if han >= YAKUMAN_HAN else 6 if han >= 11 else 4 if han >= 8 else 3) // 2
    return min(MANGAN, fu << (han + 2))


@kernel
def round_up(points: int) -> int:
    return (points + 99) // 100 * 100


@kernel
def ron_payment(table: Table, winner: int, base: int) -> int:
    return round_up(base * (6 if winner == table.dealer else 4))


@kernel
def ron_points(table: Table, seat: int, tiles: Concealed, winning: int, given: int) -> int:
    """What a ron with these complete tiles pays before ura dora, honba and sticks; 0 without a yaku."""
    yaku, fu = score_tiles(table, seat, tiles, winning, False, given)
    han = han_of(yaku, table.players[seat].is_open) + known_dora(table, seat, tiles)
    return ron_payment(table, seat, base_points(yaku, han, fu)) if yaku else 0
