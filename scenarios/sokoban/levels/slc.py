"""SLC, the XML form of a collection: a `<Level>` for each board and an `<L>` for each row."""

from scenarios.sokoban.board import LevelError
from scenarios.sokoban.levels.level import Level


def parse_slc(text: str, file: str) -> list[Level]:
    """Return the levels of an SLC document. Raise LevelError if it is not well-formed XML."""
    from xml.etree.ElementTree import TreeBuilder  # here, to keep them out of `cogarch --help`
    from xml.parsers import expat

    document = text.lstrip()  # XML forbids the blank line that pasting often leaves on top
    skipped = text.count("\n", 0, len(text) - len(document))
    builder, lines = TreeBuilder(), {}
    # Unlike ElementTree's own parser, expat tells the line that each element is on.
    parser = expat.ParserCreate("utf-8")  # the declared encoding was obeyed in decoding

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = skipped + parser.CurrentLineNumber

    def refuse_entity(*_: object) -> None:
        """Entities can expand a small file without bound, and SLC has no use for them."""
        line = skipped + parser.CurrentLineNumber
        raise LevelError("XML entity declarations are not allowed", file, line)

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(document.encode(errors="replace"), True)
    except expat.ExpatError as error:
        cause = f"bad XML: {expat.ErrorString(error.code)}"
        raise LevelError(cause, file, skipped + error.lineno, error.offset + 1) from None
    levels = []
    for number, level in enumerate(builder.close().iter("Level"), 1):
        rows = level.findall("L") + level.findall("*/L")
        drawing, title = "\n".join(row.text or "" for row in rows), level.get("Id", "").strip()
        levels.append(Level.parse(drawing, file, lines[rows[0] if rows else level], number, title))
    return levels
