"""Streaming logs out of compressed files and archives, within limits."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.records.record import CutOffError

MAX_FILE_BYTES = 256 * 2**20  # of one log or member, packed or unpacked; some 3,000 games as mjai
MAX_NESTING = 6  # archives and compressions inside one another
MAX_GROWTH = 200  # logs unpack to some 20 times their size
FREE_BYTES = 64 * 2**20  # what any file may unpack to beyond that

_CHUNK = 2**16
_DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_DAMAGE_TO_ARCHIVES = (*_DAMAGE, tarfile.TarError, zipfile.BadZipFile, NotImplementedError, OverflowError)
_COMPRESSIONS: dict[bytes, tuple[str, Callable[[Any], Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bz2", bz2.open),
    b"\xfd7zXZ\0": ("xz", lzma.open),
    b"\x28\xb5\x2f\xfd": ("zstd", zstd.open),
}


class TooLargeError(SakiyomiError):
    pass


class Member(NamedTuple):
    name: str  # the path inside the archives, each part after a slash; empty for a file that is no archive
    content: bytes
    error: SakiyomiError | None = None  # after a CutOffError, `content` is what came before the cut


class Allowance:
    """How much one file may still unpack to."""

    def __init__(self, size: int, limit: int = MAX_FILE_BYTES) -> None:
        self.limit, self.left, self.in_member = limit, min(limit, FREE_BYTES) + MAX_GROWTH * size, 0

    def spend(self, count: int) -> None:
        self.left, self.in_member = self.left - count, self.in_member + count
        if self.left < 0:
            raise TooLargeError(f"it unpacks to more than {MAX_GROWTH} times its size, as no log does")
        if self.in_member > self.limit + _CHUNK:
            raise TooLargeError(f"the file holds more than {self.limit >> 20} MB; split it")


class _Unpacking(io.RawIOBase):
    """Counts what passes, and names the damage."""

    def __init__(self, stream: Any, kind: str, allowance: Allowance) -> None:
        self._stream, self._kind, self._allowance = stream, kind, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read1(len(buffer))
        except EOFError:
            raise CutOffError(f"the {self._kind} data is cut off") from None
        except _DAMAGE as error:
            raise MalformedError(f"the {self._kind} data is damaged ({error})") from None
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


def _read_whole(name: str, stream: Any, limit: int) -> Member:
    chunks, size = [], 0
    try:
        while chunk := stream.read1(_CHUNK):
            chunks.append(chunk)
            if (size := size + len(chunk)) > limit:
                raise TooLargeError(f"the file holds more than {limit >> 20} MB; split it")
    except CutOffError as error:
        return Member(name, b"".join(chunks), error)
    return Member(name, b"".join(chunks))


def _inner_name(path: str) -> str | None:
    """None for a hidden file. The name cannot lead out of a folder that mirrors the archive."""
    parts = [part.replace(":", "_") for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    is_hidden = not parts or any(part.startswith(".") or part == "__MACOSX" for part in parts)
    return None if is_hidden else "".join(f"/{part}" for part in parts)


@contextmanager
def _naming_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except SakiyomiError:
        raise
    except _DAMAGE_TO_ARCHIVES as error:
        raise MalformedError(f"the {kind} archive is damaged or cut off ({error})") from None


def _zip_members(stream: Any, allowance: Allowance) -> Iterator[Member]:
    whole = stream if stream.seekable() else io.BytesIO(_read_whole("", stream, allowance.limit).content)
    with _naming_damage("zip"), zipfile.ZipFile(whole) as archive:
        for entry in archive.infolist():
            if not entry.is_dir() and (name := _inner_name(entry.filename)):
                allowance.in_member = 0
                try:
                    if entry.flag_bits & 1:
                        raise MalformedError("it is encrypted; unpack the archive first")
                    if entry.file_size > allowance.limit:
                        raise MalformedError(f"the file holds more than {allowance.limit >> 20} MB; split it")
                    with _naming_damage("zip"), archive.open(entry) as packed:
                        member = _read_whole(name, packed, allowance.limit)
                    allowance.spend(len(member.content))
                except MalformedError as error:
                    member = Member(name, b"", error)
                yield member


class _CheckedHeader(tarfile.TarInfo):
    """The library takes a damaged or missing header for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> _CheckedHeader:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise tarfile.ReadError(error) from None


def _tar_members(stream: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    with _naming_damage("tar"), tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader) as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            allowance.in_member = 0
            if entry.isreg() and not entry.issparse() and (name := _inner_name(entry.name)):
                yield _read_whole(name, archive.extractfile(entry), allowance.limit)


def _uncompressed(stream: Any, allowance: Allowance, depth: int) -> tuple[Any, bytes, int]:
    """The stream under all its compressions, its first bytes, and how deep it lies."""
    while depth <= MAX_NESTING:
        head = stream.peek(tarfile.BLOCKSIZE)
        found = next((found for magic, found in _COMPRESSIONS.items() if head.startswith(magic)), None)
        if not found:
            return stream, head, depth
        stream, depth = io.BufferedReader(_Unpacking(found[1](stream), found[0], allowance), _CHUNK), depth + 1
    raise TooLargeError(f"it is packed more than {MAX_NESTING} times over")


def _archive_reader(head: bytes) -> Callable[[Any, Allowance], Iterator[Member]] | None:
    return (
        _zip_members if head.startswith((b"PK\3\4", b"PK\5\6")) else _tar_members if head[257:262] == b"ustar" else None
    )


def archive_members(stream: Any, allowance: Allowance) -> Iterator[Member] | None:
    """The members as they are stored, or None if this is no archive."""
    stream, head, _ = _uncompressed(stream, allowance, 0)
    read = _archive_reader(head)
    return read(stream, allowance) if read else None


def unpack(stream: Any, allowance: Allowance, depth: int = 0) -> Iterator[Member]:
    """The plain files in a buffered stream, through all archives and compressions."""
    stream, head, depth = _uncompressed(stream, allowance, depth)
    if not (read := _archive_reader(head)):
        yield _read_whole("", stream, allowance.limit)
        return
    for member in read(stream, allowance):
        if member.error:
            yield member
            continue
        try:
            allowance.in_member = 0
            for inner in unpack(buffered(member.content), allowance, depth + 1):
                yield inner._replace(name=member.name + inner.name)
        except MalformedError as error:
            yield Member(member.name, b"", error)


def buffered(content: bytes) -> io.BufferedReader[Any]:
    return io.BufferedReader(io.BytesIO(content), _CHUNK)
