"""Building a page from the assets and its data."""

import base64
import gzip
import hashlib
import html
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from sakiyomi.errors import UsageError
from sakiyomi.files import write_atomically

PAGE_START = b"<!doctype html><!-- sakiyomi -->"
_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("dom", "words", "tiles", "table", "advice", "summary", "viewer", "home", "play", "hand", "reversi", "main")


@cache
def _code() -> tuple[str, str, str]:
    """The style, the script, and the script's hash."""
    script = "\n".join((_ASSETS / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (_ASSETS / "style.css").read_text("utf-8"), script, digest


def render_page(data: dict[str, Any]) -> bytes:
    """`data["page"]` names the view. The data travels gzipped in base 64, so no text in it can become markup."""
    style, script, digest = _code()
    packed = base64.b64encode(gzip.compress(msgspec.json.encode(data), 3, mtime=0)).decode()
    policy = f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:"
    policy += "; connect-src 'self'" * ("live" in data)
    return (
        PAGE_START
        + f"""
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}"><link rel="icon" href="data:,">
<title>sakiyomi</title><style>{style}</style></head>
<body data-packed="{packed}"><noscript>This page needs JavaScript.</noscript>
<script type="module">{script}</script></body></html>
""".encode()
    )


def check_page_path(path: Path) -> None:
    """A page may replace an earlier page, and nothing else."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path}: a report's name ends in .html")
    if path.exists():
        with path.open("rb") as existing:
            if existing.read(len(PAGE_START)) != PAGE_START:
                raise UsageError(f"{path} exists and is no report of ours; choose another name")


def save_page(path: Path, data: dict[str, Any]) -> None:
    check_page_path(path)
    write_atomically(path, render_page(data))


def notebook_frame(data: dict[str, Any]) -> str:
    page = html.escape(render_page(data).decode())
    return f'<iframe sandbox="allow-scripts" style="width:420px;height:492px;border:0" srcdoc="{page}"></iframe>'
