"""Reading games for a command: one that the user names, or all that some paths hold."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from sakiyomi.errors import MalformedError, SakiyomiError, UnsupportedError, UsageError
from sakiyomi.mahjong.records.check import Checked, check
from sakiyomi.mahjong.records.containers import MAX_FILE_BYTES
from sakiyomi.mahjong.records.finding import Found, Source, find_sources, games_in, games_in_bytes
from sakiyomi.mahjong.records.game_ids import described_by
from sakiyomi.mahjong.records.record import CutOffError, Record
from sakiyomi.mahjong.records.selection import Selection
from sakiyomi.mahjong.records.shuffle import check_shuffle
from sakiyomi.workers import Advance, Workers, ignore, map_jobs

_LINK = re.compile(r"\s*(https?://|(www\.)?tenhou\.net/.*[?#])", re.IGNORECASE)
_BYTES_PER_JOB = 8 * 2**20


class SeveralGamesError(UsageError):
    pass


@dataclass
class Findings:
    """What became of the games met. Their order is that of the paths."""

    games: int = 0
    decisions: int = 0
    filtered: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)  # source, error
    skipped: list[dict[str, str]] = field(default_factory=list)  # source, reason
    notes: list[dict[str, str]] = field(default_factory=list)  # source, note: valid games under other rules

    def add_fault(self, source: str, error: SakiyomiError) -> None:
        if isinstance(error, UnsupportedError):
            self.skipped.append({"source": source, "reason": str(error)})
        else:
            self.failed.append({"source": source, "error": str(error)})

    def add(self, other: Findings) -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value


def _for_viewing(found: Found) -> Record:
    """One game that a person wants to see is taken as far as it can be, with a note."""
    game, note = found.game, None
    if isinstance(game, CutOffError) and game.record:
        note = f"{game}; these are its first hands"
        game = game.record
    try:
        if isinstance(game, SakiyomiError):
            raise game
        record = check(game).record
    except SakiyomiError as error:
        raise error.at(found.name) from None
    return replace(record, note="; ".join(filter(None, (note, record.note))) or None)


def _the_one(games: Iterable[Found], name: str, number: int | None) -> Record:
    """An archive's files that are no games, or are for three players, do not count."""
    passed_over: list[Found] = []

    def counts(found: Found) -> bool:
        if isinstance(found.game, UnsupportedError):
            passed_over[:] = passed_over or [found]
        return not isinstance(found.game, UnsupportedError)

    chosen = list(islice(filter(counts, games), *((number - 1, number) if number else (2,))))
    if len(chosen) > 1 and chosen[0].name == chosen[1].name and not isinstance(chosen[1].game, CutOffError):
        del chosen[0]  # no second game, but a fault after the first
    if len(chosen) > 1:
        raise SeveralGamesError(f"{name}: the file holds several games; choose one with --game N")
    if not chosen and ((number or 1) > 1 or not passed_over):
        raise UsageError(f"{name}: it has no game {number}") if number else MalformedError(f"{name}: it holds no game")
    return _for_viewing((chosen or passed_over)[0])


def only_game(data: bytes, name: str, limit: int = MAX_FILE_BYTES, number: int | None = None) -> Record:
    """The one game in a named file's bytes, or its game of that number, checked."""
    return _the_one(games_in_bytes(data, name, limit), name, number)


def is_link(place: str | Path) -> bool:
    return isinstance(place, str) and bool(_LINK.match(place[:2000]))


def linked_game(text: str, number: int | None = None) -> Record:
    """The game that a tenhou.net/6 link holds, or that a replay link names and Tenhou gives; checked."""
    if "json=" in text[:2000]:
        return only_game(text.encode(errors="replace"), "the link", number=number)
    from sakiyomi.mahjong.records import links  # urllib takes long to import

    link = links.parse_link(text)
    return replace(described_by(only_game(links.fetch_log(link.game), link.game), link.game), owner=link.seat)


def load_game(place: str | Path, number: int | None = None) -> Record:
    """The one game in a file or at a Tenhou link, or the game of that number from 1, checked."""
    if is_link(place):
        return linked_game(str(place), number)
    return _the_one(games_in(find_sources([Path(place)])), str(place), number)


def _harvest[Value](
    use: Callable[[Checked, str], Value], selection: Selection, sources: list[Source]
) -> tuple[Findings, list[Value]]:
    findings, values = Findings(), []
    for name, game in games_in(sources):
        try:
            if isinstance(game, SakiyomiError):
                raise game
            if not (selection.admits(game) and selection.admits((checked := check(game)).record)):
                findings.filtered += 1
                continue
            values.append(use(checked, name))
        except SakiyomiError as error:
            findings.add_fault(name, error)
            continue
        findings.games += 1
        findings.decisions += checked.decisions
        if checked.record.note:
            findings.notes.append({"source": name, "note": checked.record.note})
    return findings, values


def _jobs(sources: Iterable[Source], count: int) -> Iterator[list[Source]]:
    job, size = [], 0
    for source in sources:
        job.append(source)
        size += len(source.member.content) if source.member else 0
        if len(job) == count or size > _BYTES_PER_JOB:
            yield job
            job, size = [], 0
    if job:
        yield job


def map_games[Value](
    use: Callable[[Checked, str], Value],
    paths: Iterable[Path],
    findings: Findings,
    workers: Workers = 1,
    advance: Advance = ignore,
    chunk: int = 64,
    local: int = 16,
    selection: Selection = Selection(),
) -> Iterator[Value]:
    """Yield `use(game, source)` for each valid game. Bad ones are noted in `findings`, and the rest go on.

    A job is a `chunk` of files, and workers start once `local` jobs are done.
    """
    jobs = _jobs(find_sources(paths), chunk)
    for found, values in map_jobs(partial(_harvest, use, selection), jobs, workers, local):
        findings.add(found)
        advance(found.games)
        yield from values


def _check_shuffle(game: Checked, source: str) -> None:
    check_shuffle(game.record)


def check_games(paths: Iterable[Path], workers: int = 1, advance: Advance = ignore) -> Findings:
    findings = Findings()
    for _ in map_games(_check_shuffle, paths, findings, workers, advance):
        pass
    return findings
