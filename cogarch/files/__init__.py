"""Users' files: reading them as text, and replacing them safely."""

from cogarch.files.text import MAX_TEXT_BYTES, STANDARD_INPUT, AnyPath, decode, name_of, read_text
from cogarch.files.writing import check_apart, check_text_output, check_writable, write_atomically

__all__ = [
    "MAX_TEXT_BYTES",
    "STANDARD_INPUT",
    "AnyPath",
    "check_apart",
    "check_text_output",
    "check_writable",
    "decode",
    "name_of",
    "read_text",
    "write_atomically",
]
