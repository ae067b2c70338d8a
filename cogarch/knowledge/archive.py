"""A zip of texts and arrays, sealed by a checksum in its comment. Reading it runs no code."""

from __future__ import annotations

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogarch.errors import CogarchError
from cogarch.files import MAX_TEXT_BYTES, AnyPath, decode

MOST_UNPACKED = 2 * 2**30
SEAL_SIZE = 64  # a SHA-256 in hexadecimal, of every byte before it
_END, _END_SIZE = b"PK\x05\x06", 22  # of the record that ends a zip with no comment
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class KnowledgeError(CogarchError):
    """A knowledge file that cannot be used, and why."""


def pack(name: str, texts: Mapping[str, str], arrays: Mapping[str, NDArray[Any]]) -> Archive:
    """Return what a file called `name` is to hold. The same contents give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member, text in texts.items():
            archive.writestr(_entry(member), text.encode(errors="surrogatepass"))
        for member, array in arrays.items():
            with archive.open(_entry(f"{member}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
        _check_sizes(archive, name)  # what could not be loaded must replace nothing
        archive.comment = bytes(SEAL_SIZE)
    body = packed.getbuffer()[:-SEAL_SIZE]
    return Archive(name, b"".join([body, _seal(body)]))


@dataclass(frozen=True)
class Archive:
    """The bytes of the file called `name`. Its members are unpacked when asked for."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: AnyPath) -> Archive:
        """Raise KnowledgeError if the file is no zip, or is too large."""
        name = os.fspath(path)
        if Path(path).stat().st_size > MOST_UNPACKED:
            raise KnowledgeError(f"{name}: larger than a knowledge file may be (2 GB)")
        with Path(path).open("rb") as file:
            if (start := file.read(2)) != b"PK":
                cause = "not a knowledge file" if start else "the file is empty"
                raise KnowledgeError(f"{name}: {cause}")
            archive = cls(name, start + file.read())
        with archive.reading():
            _check_sizes(archive._zip, name)
        return archive

    @property
    def sealed(self) -> bool:
        """Whether it is as it was written, rather than packed anew by hand."""
        return bool(self._zip.comment)

    @property
    def mark(self) -> bytes:
        """Tells it from others: its end holds the seal, and the checksum of each member."""
        return hashlib.sha256(self.data[-(2**16) :]).digest()

    def check_whole(self) -> None:
        """Raise KnowledgeError if any byte has changed since the file was written."""
        with self.reading():
            if self.data[-_END_SIZE:].startswith(_END) and self.data.endswith(b"\0\0"):
                if member := self._zip.testzip():  # packed anew by hand, so it has no seal
                    raise zipfile.BadZipFile(f"the checksum of {member} is wrong")
            elif self.data[-SEAL_SIZE:] != _seal(memoryview(self.data)[:-SEAL_SIZE]):
                raise zipfile.BadZipFile("its checksum is wrong")

    def __reduce__(self) -> tuple[type[Archive], tuple[str, bytes]]:
        return Archive, (self.name, self.data)

    def __contains__(self, member: str) -> bool:
        return member in self._zip.namelist()

    def text(self, member: str) -> str:
        """Return a member as it was written or, if an editor has saved it since, as a text file."""
        if self.sealed:
            return self._bytes(member).decode(errors="surrogatepass")
        return decode(self._bytes(member), f"{self.name}/{member}")

    def json(self, member: str) -> Any:
        """Return the value in a JSON member."""
        return json.loads(self._bytes(member))

    def array(self, name: str, dimensions: int, *kinds: type) -> NDArray[Any]:
        """Return the array in `name`.npy, which must be of one of these `kinds`."""
        with self._zip.open(f"{name}.npy") as member:
            try:
                array = np.lib.format.read_array(member, allow_pickle=False)
            except (MemoryError, SyntaxError, TokenError):
                raise ValueError(f"{name}.npy has a false header") from None
        if array.ndim != dimensions or array.dtype not in kinds:
            raise ValueError(f"{name}.npy has {array.ndim} dimensions of {array.dtype}")
        return np.ascontiguousarray(array)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report whatever goes wrong in this block as a fault of the file."""
        try:
            yield
        except _DAMAGE as error:
            raise KnowledgeError(f"{self.name}: cut short or damaged ({error})") from None
        except _NONSENSE as error:
            raise KnowledgeError(f"{self.name}: its contents are malformed ({error})") from None

    def _bytes(self, member: str) -> bytes:
        with self._zip.open(member) as file:
            return file.read(MAX_TEXT_BYTES)  # with no size, zipfile unpacks before it counts

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.data))


def _seal(body: memoryview) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # with no date, so that equal knowledge gives equal files
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    entry._compresslevel = 1  # type: ignore[attr-defined]  # public only from Python 3.13
    return entry


def _check_sizes(archive: zipfile.ZipFile, name: str) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MOST_UNPACKED:
        raise KnowledgeError(f"{name}: unpacks to more than a knowledge file may (2 GB)")
    if sum(m.file_size for m in members if not m.filename.endswith(".npy")) > MAX_TEXT_BYTES:
        raise KnowledgeError(f"{name}: holds more text than a knowledge file may (256 MB)")
    # zipfile does not keep the other methods to the size that a member declares.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise KnowledgeError(f"{name}: damaged, or packed by another method than deflate")
