"""A rule on the `local` window as a small board (solver paper, figure 7)."""

from __future__ import annotations

from cogarch import OptionRule, Percepts
from scenarios.sokoban.kernel import CONTENTS
from scenarios.sokoban.percepts.local import WINDOW, cell_name

_CELLS = {cell_name(*at): at for at in WINDOW}
_SIGNS = dict(zip(CONTENTS, "#_.$*", strict=True))
_PLAYER, _BOX = (-2, 0), (-1, 0)


def demands(rule: OptionRule) -> dict[tuple[int, int], tuple[str, ...]]:
    """Return what each cell that `rule` tests may hold, by (ahead, right) from the box's target."""
    allowed: dict[tuple[int, int], tuple[str, ...]] = {}
    for test in rule.conditions:
        if (at := _CELLS.get(test.percept)) is not None and not test.comparison:
            possible = CONTENTS[1:3] if at == (0, 0) else CONTENTS  # a box enters only a free cell
            allowed[at] = tuple(filter(test.passes, allowed.get(at, possible)))
    return allowed


def diagram(rule: OptionRule, percepts: Percepts) -> str:
    """Draw the cells that `rule` tests, for a push upwards. Return "" if it tests none."""
    allowed = demands(rule) if percepts.name.startswith("sokoban/pushes/") else {}
    if not allowed:
        return ""
    signs = {_PLAYER: "@", _BOX: "$", (0, 0): "^"}
    legend: dict[tuple[str, ...], str] = {}
    for at, contents in allowed.items():
        if at == _BOX:
            signs[at] = "*" if contents == ("box-on-goal",) else "$"
        elif len(contents) == 1 and at != _PLAYER:
            signs[at] = _SIGNS[contents[0]]
        elif at != _PLAYER:
            signs[at] = legend.setdefault(contents, chr(ord("a") + len(legend)))
    aheads, rights = zip(*signs, strict=True)
    rows = [
        " ".join(
            signs.get((ahead, right), "·") for right in range(min(*rights, -1), max(*rights, 1) + 1)
        )
        for ahead in range(max(aheads), min(aheads) - 1, -1)
    ]
    notes = ["@ pushes $ up;  # wall  _ floor  . goal  * box on goal  · anything"]
    notes += [f"{letter}  {' or '.join(contents)}" for contents, letter in legend.items()]
    rows += [" " * len(rows[0])] * (len(notes) - len(rows))
    notes += [""] * (len(rows) - len(notes))
    return "\n".join(f"{row}    {note}".rstrip() for row, note in zip(rows, notes, strict=True))
