"""Users' text, made safe to show."""

import re

# Controls other than tab and newline, marks that reorder a line, and undecodable file names.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Replace whatever a terminal would obey rather than show.

    >>> printable("red \x1b[31m")
    'red ?[31m'
    """
    return _UNPRINTABLE.sub("?", text)
