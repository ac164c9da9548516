"""The routes."""

import random
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.mahjong.agents.agent import Agent
from sakiyomi.mahjong.agents.loading import built_in_agents, load_agent
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.sources import SeveralGamesError, is_link, linked_game, only_game
from sakiyomi.mahjong.review.game import review_game
from sakiyomi.mahjong.review.hand import Setting
from sakiyomi.mahjong.review.question import answer_question
from sakiyomi.mahjong.rules.settings import Length, Rules
from sakiyomi.pages.page import render_page
from sakiyomi.web.exchange import Body, Text, decode, json_reply, live_page
from sakiyomi.web.guard import LOOPBACK_NAMES, MAX_UPLOAD_BYTES, refuse_strangers
from sakiyomi.web.match import Match
from sakiyomi.web.reversi import add_reversi

MAX_KEPT = 200  # logs, and as many games in progress

GameNumber = Annotated[int | None, Query(ge=1, le=10**6)]
Wind = Annotated[int, msgspec.Meta(ge=0, le=3)]
Deal = Callable[[Rules, Sequence[str]], Game]


class _Link(msgspec.Struct):
    link: str  # or a log's text


class _NewGame(msgspec.Struct):
    opponent: Text
    length: Length = "hanchan"
    seat: Wind | None = None


class _Move(msgspec.Struct):
    number: int
    action: int


class _Question(msgspec.Struct):
    tiles: Text
    melds: Text = ""
    indicators: Text = ""
    seat_wind: Wind = 1
    round_wind: Wind = 0
    turn: Annotated[int, msgspec.Meta(ge=1, le=17)] = 6


class _Shelf[Item]:
    """Keeps the items used last, under keys that cannot be guessed."""

    def __init__(self, what: str) -> None:
        self._what, self._items = what, OrderedDict[str, Item]()

    def add(self, item: Item) -> str:
        self._items[key := secrets.token_urlsafe(12)] = item
        if len(self._items) > MAX_KEPT:
            self._items.popitem(last=False)
        return key

    def __getitem__(self, key: str) -> Item:
        try:
            self._items.move_to_end(key)
            return self._items[key]
        except KeyError:
            raise HTTPException(
                404, f"the server no longer has this {self._what}; it may have been restarted"
            ) from None


def _add_reviews(app: FastAPI, model: Model, logs: _Shelf[Record]) -> None:
    def shelve(read: Callable[[], Record]) -> Response:
        try:
            return json_reply({"address": f"/review/{logs.add(read())}"})
        except SeveralGamesError:
            return json_reply({"several": True})

    @app.get("/")
    def home() -> Response:
        return live_page({"page": "home", "max_bytes": MAX_UPLOAD_BYTES})

    @app.post("/api/logs")
    def upload(
        body: Body, name: Annotated[str, Query(max_length=500)] = "the upload", game: GameNumber = None
    ) -> Response:
        return shelve(lambda: only_game(body, name, MAX_UPLOAD_BYTES, game))

    @app.post("/api/links")
    def follow(body: Body, game: GameNumber = None) -> Response:
        text = decode(body, _Link).link.strip()
        if is_link(text) or not text.startswith(("{", "[", "<")):
            return shelve(lambda: linked_game(text, game))
        return shelve(lambda: only_game(text.encode(), "the pasted text", MAX_UPLOAD_BYTES, game))

    @app.get("/review/{key}")
    def review(key: str, seat: Annotated[int | None, Query(ge=0, le=3)] = None, save: bool = False) -> Response:
        try:
            record = logs[key]
        except HTTPException as error:
            return live_page({"page": "home", "max_bytes": MAX_UPLOAD_BYTES, "error": error.detail})
        data = review_game(record, record.owner or 0 if seat is None else seat, model).page_data()
        if save:
            return HTMLResponse(
                render_page(data), headers={"Content-Disposition": 'attachment; filename="review.html"'}
            )
        return live_page(data)

    @app.get("/hand")
    def hand_page() -> Response:
        return live_page({"page": "hand"})

    @app.post("/api/hand")
    def hand(body: Body) -> Response:
        asked = decode(body, _Question)
        setting = Setting(
            asked.melds.split(), indicators=asked.indicators, seat_wind=asked.seat_wind, round_wind=asked.round_wind
        )
        return json_reply(answer_question(asked.tiles, setting, asked.turn, model))


def _add_play(app: FastAPI, model: Model, logs: _Shelf[Record], deal: Deal) -> None:
    matches, agent_named = _Shelf[Match]("game"), cache(load_agent)
    opponents = list(dict.fromkeys([model.name, *built_in_agents()]))

    @app.get("/play")
    def play_page() -> Response:
        return live_page({"page": "play", "opponents": opponents})

    @app.post("/api/games")
    def start(body: Body) -> Response:
        asked = decode(body, _NewGame)
        if asked.opponent not in opponents:  # never a file or a module
            raise UsageError(f"the opponent is one of {', '.join(opponents)}")
        seat = random.randrange(4) if asked.seat is None else asked.seat
        names = ["you" if other == seat else f"{asked.opponent} {(other - seat) % 4}" for other in range(4)]
        opponent: Agent = model if asked.opponent == model.name else agent_named(asked.opponent)
        return json_reply({"key": matches.add(Match(deal(Rules(asked.length), names), seat, opponent))})

    @app.get("/api/games/{key}")
    def state(key: str) -> Response:
        return json_reply(matches[key].state())

    @app.post("/api/games/{key}/moves")
    def move(key: str, body: Body) -> Response:
        asked, match = decode(body, _Move), matches[key]
        match.move(asked.number, asked.action)
        return json_reply(match.state())

    @app.get("/api/games/{key}/hint")
    def hint(key: str) -> Response:
        return json_reply(matches[key].hint(model))

    @app.post("/api/games/{key}/review")
    def finish(key: str) -> Response:
        match = matches[key]
        return json_reply({"address": f"/review/{logs.add(replace(match.finish(), owner=match.seat))}"})


def _shuffled(rules: Rules, names: Sequence[str]) -> Game:
    return Game(None, rules, names=names)


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, 400)


def create_app(
    model: Model, host_names: Iterable[str] = (), deal: Deal = _shuffled, reversi_model: str = "default"
) -> FastAPI:
    """`host_names` are accepted beside loopback's. `deal` makes each game that is played."""
    app, logs = FastAPI(openapi_url=None), _Shelf[Record]("log")
    app.middleware("http")(partial(refuse_strangers, LOOPBACK_NAMES | {name.lower() for name in host_names}))
    app.add_exception_handler(SakiyomiError, _explain)
    _add_reviews(app, model, logs)
    _add_play(app, model, logs, deal)
    add_reversi(app, reversi_model)
    return app
