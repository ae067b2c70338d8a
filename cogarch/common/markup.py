"""HTML and SVG in which users' text stays text: a string is escaped unless `tag` made it."""

from markupsafe import Markup as Markup

from cogarch.common.text import printable


def tag(element: str, /, *children: object, **attributes: object) -> Markup:
    """Return an element. `_` in an attribute's name stands for `-`, and None leaves it out.

    >>> print(tag("b", "<i>", tag("u", "x"), data_note='"'))
    <b data-note="&#34;">&lt;i&gt;<u>x</u></b>
    """
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{joined(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    if element == "img":  # HTML gives it no end tag
        return Markup(f"<img{written}>")
    return Markup(f"<{element}{written}>{joined(*children)}</{element}>")


def joined(*parts: object) -> Markup:
    """Return `parts` in a row, escaped."""
    return Markup().join(part if isinstance(part, Markup) else _text(part) for part in parts)


def _text(part: object) -> str:
    return f"{round(part, 2):g}" if isinstance(part, float) else printable(str(part))
