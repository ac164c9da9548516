"""web."""

import socket
from typing import Annotated

import typer

from sakiyomi.cli.common import ModelName
from sakiyomi.errors import SakiyomiError

app = typer.Typer()


@app.command()
def web(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 11680,
    host: Annotated[str, typer.Option(help="Whoever can reach this address can use the server.")] = "127.0.0.1",
    model: ModelName = "default",
    reversi_model: ModelName = "default",
) -> None:
    """Review, play and ask about hands in the browser."""
    import uvicorn

    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.review.demo import warm_up_review
    from sakiyomi.web.app import create_app

    loaded = Model(model)
    site = create_app(loaded, [host], reversi_model=reversi_model)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SakiyomiError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    warm_up_review(loaded)
    print(f"Open http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/", flush=True)
    uvicorn.Server(uvicorn.Config(site, log_level="warning", ws="none")).run([listener])
