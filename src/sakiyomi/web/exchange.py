"""Requests and replies."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Response
from fastapi.responses import HTMLResponse

from sakiyomi.errors import MalformedError
from sakiyomi.pages.page import render_page
from sakiyomi.web.guard import limited_body

Body = Annotated[bytes, Depends(limited_body)]
Text = Annotated[str, msgspec.Meta(max_length=2000)]


def decode[Asked](body: bytes, shape: type[Asked]) -> Asked:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise MalformedError(f"bad request: {error}") from None


def json_reply(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def live_page(data: dict[str, Any]) -> Response:
    return HTMLResponse(render_page(data | {"live": True}))
