"""Writes engine-played games as mjlog, so that the reader can be tested without anyone's real logs."""

from urllib.parse import quote

from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.mahjong.rules.wording import consumed_tiles

DRAW_TYPES = dict(
    zip(range(Kind.NAGASHI_MANGAN, Kind.SOME_DRAW), ["nm", "yao9", "kaze4", "reach4", "kan4", "ron3"], strict=True)
)


def numbers(values):
    return ",".join(map(str, values))


class HandWriter:
    def __init__(self, log, red_fives):
        self.log, self.pons, self.last, self.indicators, self.ura = log, {}, None, [], {}
        self.tile_of = [34 + copy // 36 if red_fives and copy in (16, 52, 88) else copy // 4 for copy in range(136)]
        self.wall = list(range(136))
        self.hands = [[self.take(self.wall, tile) for tile in dealt] for dealt in log["dealt"].tolist()]

    def take(self, copies, tile):
        return copies.pop([self.tile_of[copy] for copy in copies].index(tile))

    def meld_code(self, event):
        hand, source = self.hands[event.seat], (event.source - event.seat) % 4
        if event.kind == Kind.ADDED_KAN:
            self.last = self.take(hand, event.tile)
            return self.pons[event.base] ^ 0b11000
        own = [self.take(hand, tile) for tile in consumed_tiles(event)]
        if event.kind in (Kind.CLOSED_KAN, Kind.OPEN_KAN):
            return (self.last if source else own[0]) << 8 | source
        copies = sorted([*own, self.last])
        if event.kind == Kind.CHI:
            pattern = (event.base // 9 * 7 + event.base % 9) * 3 + copies.index(self.last)
            return pattern << 10 | sum(copy % 4 << 3 + 2 * place for place, copy in enumerate(copies)) | 4 | source
        unused = 6 - sum(copy % 4 for copy in copies)
        self.pons[event.base] = (event.base * 3 + copies.index(self.last)) << 9 | unused << 5 | 8 | source
        return self.pons[event.base]

    def result(self, event, result):
        changes = zip((result["scores"] - result["deltas"]) // 100, result["deltas"] // 100, strict=True)
        fields = {"sc": numbers(value for change in changes for value in change)}
        if event.kind != Kind.WIN:
            fields |= {
                f"hai{seat}": numbers(self.hands[seat]) for seat in range(4) if result["hands"][seat, 0] != HIDDEN
            }
            return "RYUUKYOKU", fields | ({"type": DRAW_TYPES[event.kind]} if event.kind in DRAW_TYPES else {})
        for index, tile in enumerate(result["ura"].tolist()):
            if tile != HIDDEN and index not in self.ura:
                self.ura[index] = self.take(self.wall, tile)
        yaku = {yaku: han for yaku, han in enumerate(result["yaku"].tolist()) if han}
        fields |= {"yakuman": numbers(yaku)} if 13 in yaku.values() else {"yaku": numbers(sum(yaku.items(), ()))}
        fields |= {"doraHaiUra": numbers(self.ura.values())} if result["ura"][0] != HIDDEN else {}
        fields |= {"paoWho": result["liable"]} if result["liable"] >= 0 else {}
        return "AGARI", fields | {
            "hai": numbers(sorted({*self.hands[event.seat], self.last})),
            "machi": self.last,
            "ten": numbers([result["fu"], result["points"], 0]),
            "doraHai": numbers(self.indicators),
            "who": event.seat,
            "fromWho": event.source,
        }

    def tags(self):
        log, results = self.log, iter(self.log["results"])
        for values in log["events"][: log["event_count"]].tolist():
            event = EventTuple(*values)
            hand = self.hands[event.seat]
            if event.kind == Kind.INDICATOR:
                self.indicators.append(self.take(self.wall, event.tile))
                yield self.opening() if len(self.indicators) == 1 else ("DORA", {"hai": self.indicators[-1]})
            elif event.kind == Kind.DRAW:
                self.last = self.take(self.wall, event.tile)
                hand.append(self.last)
                yield f"{'TUVW'[event.seat]}{self.last}", {}
            elif event.kind == Kind.DISCARD:
                self.last = hand.pop() if event.tsumogiri else self.take(hand, event.tile)
                yield f"{'DEFG'[event.seat]}{self.last}", {}
            elif event.kind <= Kind.CLOSED_KAN:
                yield "N", {"who": event.seat, "m": self.meld_code(event)}
            elif event.kind < Kind.WIN:
                yield "REACH", {"who": event.seat, "step": 1 + (event.kind == Kind.RIICHI_ACCEPTED)}
            else:
                yield self.result(event, next(results))

    def opening(self):
        round_, honba, sticks, scores = self.log["start"].tolist()
        seed = numbers([round_, honba, sticks, 0, 0, self.indicators[0]])
        hands = {f"hai{seat}": numbers(hand) for seat, hand in enumerate(self.hands)}
        return "INIT", {"seed": seed, "ten": numbers(scores // 100), "oya": round_ % 4} | hands


def write_mjlog(record):
    rules = record.rules
    flags = 1 | 2 * (not rules.red_fives) | 4 * (not rules.open_tanyao) | 8 * (rules.length == "hanchan")
    tags = [("GO", {"type": flags}), ("UN", {f"n{seat}": quote(name) for seat, name in enumerate(record.names)})]
    tags += [tag for log in record.hands for tag in HandWriter(log, rules.red_fives).tags()]
    tags[-1][1]["owari"] = numbers(value for score in record.final_scores for value in (score // 100, "-0.5"))
    body = "".join(
        f"<{name}" + "".join(f' {key}="{value}"' for key, value in fields.items()) + "/>" for name, fields in tags
    )
    return f'<mjloggm ver="2.3">{body}</mjloggm>'.encode()
