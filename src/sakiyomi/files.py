"""Writing files so that a reader never sees half of one, and reading our own JSON back."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sakiyomi.errors import MalformedError, UnsupportedError, UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.strerror and error.filename in (None, str(scratch)):  # a full disk names no file
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value)))


def refuse_used_folder(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty; choose another folder, or continue its run with --resume")


def as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")


def create_first_free(paths: Iterable[Path], content: bytes) -> Path:
    """Write to the first path that no one has taken, even with another process trying the same ones."""
    for path in paths:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        try:
            write_atomically(path, content)
        except BaseException:
            path.unlink()
            raise
        return path
    raise FileExistsError


def read_versioned[Stored](path: Path, shape: type[Stored], newest_format: int) -> Stored:
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict)
        if fields.get("format", 0) > newest_format:
            raise UnsupportedError(f"{path}: it has format {fields['format']}; upgrade sakiyomi to read it")
        return msgspec.convert(fields, shape)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError, TypeError) as error:
        raise MalformedError(f"{path}: damaged ({error})") from None
