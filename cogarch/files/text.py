"""Reading users' files as text, however they were saved."""

import codecs
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from cogarch.errors import SourceError

AnyPath = str | os.PathLike[str]
STANDARD_INPUT = "<stdin>"
MAX_TEXT_BYTES = 256 * 2**20
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_DECLARED = re.compile(r"""^\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


def decode(data: bytes, name: str) -> str:
    r"""Return the text of the file called `name`, with `\n` line ends and no byte-order mark.

    The encoding is the first that fits of: the byte-order mark's, UTF-8, the one that an XML
    declaration names, and Latin-1 (as Windows writes it). Raise SourceError if it is not text.

    >>> decode("café\r\n".encode("utf-16"), "menu.txt")
    'café\n'
    """
    marked = [encoding for encoding, marks in _MARKS.items() if data.startswith(marks)]
    declared = _DECLARED.findall(data[:1024].decode("latin-1"))
    # Latin-1 fits any bytes. Libraries that detect encodings go by statistics, and misread boards.
    for encoding in (*marked, "utf-8", *declared, "windows-1252", "latin-1"):
        with suppress(UnicodeError, LookupError):
            text = data.removeprefix(codecs.BOM_UTF8).decode(encoding)
            break
    if "\0" in text:
        raise SourceError("this is not a text file", name, hint="if it is, save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: AnyPath) -> str:
    """Read a file as `decode` does; `-` is standard input. Refuse more than `MAX_TEXT_BYTES`.

    >>> "def read_text" in read_text(__file__)
    True
    """
    if os.fspath(path) == "-":
        data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    else:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise SourceError(f"the file is larger than {MAX_TEXT_BYTES >> 20} MB", name_of(path))
    return decode(data, name_of(path))


def name_of(path: AnyPath) -> str:
    """Return what messages call the file.

    >>> name_of("-")
    '<stdin>'
    """
    return STANDARD_INPUT if os.fspath(path) == "-" else os.fspath(path)
