"""Fetching the one game that a Tenhou replay link names."""

import http.client
import threading
import urllib.error
import urllib.request
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from sakiyomi import __version__
from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.records.game_ids import GAME_ID

TENHOU = "https://tenhou.net"  # the only host that is ever asked, whatever a link says
_MAX_BYTES = 4 * 2**20
_TIMEOUT_SECONDS = 20
_one_at_a_time = threading.Lock()  # as Tenhou asks


class Link(NamedTuple):
    game: str
    seat: int | None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        return None


def parse_link(text: str) -> Link:
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
    except ValueError:
        parts = urlsplit("")
    query = parse_qs(parts.query)
    game, seat = query.get("log", [""])[0], query.get("tw", [""])[0]
    if parts.hostname not in ("tenhou.net", "www.tenhou.net") or not GAME_ID.fullmatch(game):
        raise MalformedError("not a Tenhou replay link, which looks like https://tenhou.net/0/?log=ID&tw=SEAT")
    return Link(game, int(seat) if seat in ("0", "1", "2", "3") else None)


def fetch_log(game: str) -> bytes:
    request = urllib.request.Request(f"{TENHOU}/0/log/?{game}", headers={"User-Agent": f"sakiyomi/{__version__}"})
    try:
        with _one_at_a_time, urllib.request.build_opener(_NoRedirects).open(request, None, _TIMEOUT_SECONDS) as reply:
            data: bytes = reply.read(_MAX_BYTES + 1)
    except urllib.error.HTTPError as error:
        raise SakiyomiError(f"Tenhou did not give the game {game} (HTTP {error.code})") from None
    except (OSError, http.client.HTTPException) as error:
        raise SakiyomiError(f"cannot reach Tenhou: {getattr(error, 'reason', error)}") from None
    if len(data) > _MAX_BYTES:
        raise MalformedError(f"Tenhou's answer is over {_MAX_BYTES >> 20} MB, which no game is")
    return data
