import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # before Numba loads: an index out of range then fails its test

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process. Returns its exit status, standard output and standard error."""
    from sakiyomi.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sakiyomi", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return subprocess.CompletedProcess(arguments, exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    """A folder of twelve engine-played hanchan: half mjlog, half mjai."""
    from helpers import lively_game
    from mjlog_writer import write_mjlog

    from sakiyomi.mahjong.records.mjai_writer import write_mjai

    folder = tmp_path_factory.mktemp("logs")
    for seed in range(12):
        suffix, write = (("mjlog", write_mjlog), ("mjson", write_mjai))[seed % 2]
        (folder / f"{seed:02}.{suffix}").write_bytes(write(lively_game(seed).record()))
    return folder


@pytest.fixture(scope="session")
def site():
    """The web server on a free port. A game waiting in `deals` is the next one played."""
    import uvicorn

    from sakiyomi.mahjong import Game
    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.review.demo import warm_up_review
    from sakiyomi.web.app import create_app

    model, deals, listener = Model(), [], socket.create_server(("127.0.0.1", 0))
    warm_up_review(model)
    app = create_app(model, deal=lambda rules, names: deals.pop() if deals else Game(5, rules, names=names))
    server, port = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")), listener.getsockname()[1]
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}", deals=deals)
    server.should_exit = True
    thread.join()


@pytest.fixture
def tenhou(monkeypatch, logs):
    """A stand-in for Tenhou, which lists the paths asked for. Games 0, 1 and 2 exist, are missing and have moved."""
    from sakiyomi.mahjong.records import links

    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response({"0": 200, "1": 404, "2": 302}[self.path[-1]])
            self.send_header("Location", "/elsewhere0")
            self.end_headers()
            self.wfile.write((logs / "00.mjlog").read_bytes())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(links, "TENHOU", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield asked
        server.shutdown()
