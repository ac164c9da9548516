import os
import subprocess
import sys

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
