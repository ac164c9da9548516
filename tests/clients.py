"""Trivial mjai clients, well-behaved and not. As a script: one that plays at the URL given last."""

import asyncio
import json
import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

STALL, LEAVE = "stall", "leave"


def trivial_reply(event, seat):
    """Take any offer; otherwise discard the draw."""
    offers = [offer for offer in event.get("possible_actions", []) if offer["type"] in ("hora", "ryukyoku")]
    if event["type"] == "tsumo" and event["actor"] == seat:
        return offers[0] if offers else {"type": "dahai", "actor": seat, "pai": event["pai"], "tsumogiri": True}
    return {"type": "none"}


async def client(port, name="plain", fault=None, at=20, room="default", reply=trivial_reply):
    """Play a game, and return the events received. In place of reply number `at`, commit the fault."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    events, seat = [], None
    try:
        while line := await reader.readline():
            events.append(event := json.loads(line))
            seat = event.get("id", seat)
            is_faulty = fault is not None and len(events) == at + 1
            if event["type"] in ("error", "end_game") or (is_faulty and fault == LEAVE):
                break
            if is_faulty:
                writer.write(b"" if fault == STALL else fault)
            else:
                answer = (
                    {"type": "join", "name": name, "room": room} if event["type"] == "hello" else reply(event, seat)
                )
                writer.write(json.dumps(answer).encode() + b"\n")
    finally:
        writer.close()
    return events


if __name__ == "__main__":
    if len(sys.argv) > 3:  # NAME PID_FOLDER URL: note the process, and stall
        Path(sys.argv[2], str(os.getpid())).touch()
    asyncio.run(client(urlsplit(sys.argv[-1]).port, sys.argv[1], STALL if len(sys.argv) > 3 else None))
    if len(sys.argv) > 3:
        asyncio.run(asyncio.sleep(600))
