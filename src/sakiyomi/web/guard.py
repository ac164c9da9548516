"""Keeping other sites out: a page elsewhere can make a browser send requests to loopback, or rebind its name to it."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
MAX_UPLOAD_BYTES = 8 * 2**20  # a hanchan is under 0.2 MB in any format
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_ours(request: Request, names: frozenset[str]) -> bool:
    host = request.headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        return False
    return name in names and "@" not in host and request.headers.get("origin") in (None, f"http://{host}")


async def refuse_strangers(
    names: frozenset[str], request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    if not _is_ours(request, names):
        return JSONResponse({"detail": "this server answers only its own pages, at its own address"}, 403)
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


async def limited_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"an upload may have {MAX_UPLOAD_BYTES >> 20} MB at most")
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_UPLOAD_BYTES:
            raise too_large
    return bytes(body)
