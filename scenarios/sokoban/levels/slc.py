"""SLC, the XML form of a collection: a `<Level>` for each board and an `<L>` for each row."""

from xml.parsers import expat

from scenarios.sokoban.board import LevelError
from scenarios.sokoban.levels.level import Level


def parse_slc(text: str, file: str) -> list[Level]:
    """Return the levels of an SLC document. Raise LevelError if it is not well-formed XML."""
    document = text.lstrip()  # XML forbids the blank line that pasting often leaves on top
    reader = _Reader(file, skipped=text.count("\n", 0, len(text) - len(document)))
    try:
        reader.parser.Parse(document.encode(errors="replace"), True)
    except expat.ExpatError as error:
        cause = f"bad XML: {expat.ErrorString(error.code)}"
        raise LevelError(cause, file, reader.skipped + error.lineno, error.offset + 1) from None
    return reader.levels


class _Reader:
    """Listens to expat, which unlike ElementTree tells the line that each element is on."""

    def __init__(self, file: str, skipped: int) -> None:
        self.file, self.skipped = file, skipped
        self.levels: list[Level] = []
        self.title = ""
        self.first_line = 0
        self.rows: list[str] = []
        self.characters: list[str] = []
        self.parser = expat.ParserCreate("utf-8")  # the declared encoding was obeyed in decoding
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.characters.append
        self.parser.EntityDeclHandler = self.refuse_entity

    @property
    def line(self) -> int:
        return self.skipped + self.parser.CurrentLineNumber

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.characters.clear()
        if tag == "Level":
            self.title, self.first_line, self.rows = attributes.get("Id", "").strip(), self.line, []
        elif tag == "L" and not self.rows:
            self.first_line = self.line

    def end(self, tag: str) -> None:
        if tag == "L":
            self.rows.append("".join(self.characters))
        elif tag == "Level":
            drawing, number = "\n".join(self.rows), len(self.levels) + 1
            self.levels.append(Level.parse(drawing, self.file, self.first_line, number, self.title))
            self.rows = []
        self.characters.clear()

    def refuse_entity(self, *_: object) -> None:
        """Entities can expand a small file without bound, and SLC has no use for them."""
        raise LevelError("XML entity declarations are not allowed", self.file, self.line)
