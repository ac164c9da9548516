"""The yaku and what each is worth."""

from enum import IntEnum

import numpy as np

from sakiyomi.kernels import kernel, lowest_bit
from sakiyomi.mahjong.rules.events import YAKU_COUNT

YAKUMAN_HAN = 13


class Yaku(IntEnum):
    """Numbered as in Tenhou's logs. Sets of yaku are bit masks."""

    MENZEN_TSUMO = 0
    RIICHI = 1
    IPPATSU = 2
    CHANKAN = 3
    RINSHAN = 4
    HAITEI = 5
    HOUTEI = 6
    PINFU = 7
    TANYAO = 8
    IIPEIKOU = 9
    SEAT_EAST = 10
    SEAT_SOUTH = 11
    SEAT_WEST = 12
    SEAT_NORTH = 13
    ROUND_EAST = 14
    ROUND_SOUTH = 15
    ROUND_WEST = 16
    ROUND_NORTH = 17
    HAKU = 18
    HATSU = 19
    CHUN = 20
    DOUBLE_RIICHI = 21
    CHIITOITSU = 22
    CHANTA = 23
    ITTSU = 24
    SANSHOKU = 25
    SANSHOKU_DOUKOU = 26
    SANKANTSU = 27
    TOITOI = 28
    SANANKOU = 29
    SHOUSANGEN = 30
    HONROUTOU = 31
    RYANPEIKOU = 32
    JUNCHAN = 33
    HONITSU = 34
    CHINITSU = 35
    RENHOU = 36  # has a number, but Tenhou does not award it
    TENHOU = 37
    CHIIHOU = 38
    DAISANGEN = 39
    SUUANKOU = 40
    SUUANKOU_TANKI = 41
    TSUUIISOU = 42
    RYUUIISOU = 43
    CHINROUTOU = 44
    CHUUREN = 45
    JUNSEI_CHUUREN = 46
    KOKUSHI = 47
    KOKUSHI_13 = 48
    DAISUUSHII = 49
    SHOUSUUSHII = 50
    SUUKANTSU = 51
    DORA = 52
    URA_DORA = 53
    RED_FIVE = 54


YAKUMAN = (1 << Yaku.DORA) - (1 << Yaku.TENHOU)

_HAN = np.ones((2, YAKU_COUNT), np.int64)  # [is open, yaku]
_HAN[:, Yaku.DOUBLE_RIICHI : Yaku.RYANPEIKOU] = 2
_HAN[:, Yaku.RYANPEIKOU : Yaku.CHINITSU] = 3
_HAN[:, Yaku.CHINITSU] = 6
_HAN[:, Yaku.TENHOU : Yaku.DORA] = YAKUMAN_HAN
_HAN[1, [Yaku.CHANTA, Yaku.ITTSU, Yaku.SANSHOKU, Yaku.JUNCHAN, Yaku.HONITSU, Yaku.CHINITSU]] -= 1


@kernel
def han_of(yaku: int, is_open: bool) -> int:
    """The worth of a set of yaku."""
    han = 0
    while yaku:
        han += _HAN[int(is_open), lowest_bit(yaku)]
        yaku &= yaku - 1
    return han
