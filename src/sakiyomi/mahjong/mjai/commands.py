"""Starting outside bots for one game, so that none outlives this process."""

import asyncio
import os
import shlex
import signal
import subprocess
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from sakiyomi.errors import UsageError
from sakiyomi.mahjong.mjai.connection import Connection
from sakiyomi.mahjong.mjai.lobby import MAX_NAME_LENGTH, Lobby
from sakiyomi.mahjong.mjai.table import Absentee

# A watcher in the command's process group reads a pipe that only this process holds open. When the pipe closes,
# even because this process was killed, the watcher kills the group.
_WATCHER = "exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 &\nexec 3<&-\n"
_NOT_RUNNABLE = (126, 127)  # the shell's statuses
_POLL_SECONDS = 0.01
_EXIT_SECONDS = 5.0


def _start(command: str, url: str, quiet: bool) -> subprocess.Popen[bytes]:
    line = f"{_WATCHER}{command} {shlex.quote(url)}" if os.name == "posix" else f'{command} "{url}"'
    output = subprocess.DEVNULL if quiet else 2  # standard output is for our own report
    return subprocess.Popen(line, shell=True, stdin=subprocess.PIPE, stdout=output, start_new_session=True)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if os.name != "posix":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    elif process.poll() is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.communicate()  # closes the watcher's pipe, and waits


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = asyncio.get_running_loop().time() + seconds
    while not condition() and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def launched(
    commands: Sequence[str], lobby: Lobby, seconds: float, quiet: bool = False
) -> AsyncIterator[list[Connection | Absentee]]:
    """Run each command with the lobby's URL, and yield a player for each: an Absentee where one fails to join."""
    processes: list[subprocess.Popen[bytes]] = []

    def running() -> int:
        return sum(process.poll() is None for process in processes)

    try:
        processes.extend(_start(command, lobby.url, quiet) for command in commands)
        await _wait_until(lambda: lobby.count() >= running(), seconds)
        exited = [
            (command, process.returncode)
            for command, process in zip(commands, processes, strict=True)
            if process.returncode is not None
        ]
        for command, status in exited:
            if status in _NOT_RUNNABLE:
                raise UsageError(f"{command}: neither an agent nor a command that can be run")
        absent = [
            Absentee(command[:MAX_NAME_LENGTH], f"it exited with status {status} before joining")
            for command, status in exited
        ]
        absent += [Absentee("absent", f"it did not join in {seconds:g} s")] * len(commands)
        players: list[Connection | Absentee] = [*await lobby.take(min(lobby.count(), len(commands))), *absent]
        yield players[: len(commands)]
        await _wait_until(lambda: not running(), _EXIT_SECONDS)
    finally:
        for process in processes:
            _stop(process)
