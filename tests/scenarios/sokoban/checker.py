"""The judge of solutions. It shares no code with the product: it replays LURD on the text."""

STEPS = {"l": (-1, 0), "u": (0, -1), "r": (1, 0), "d": (0, 1)}


def solves(board, lurd):
    """Whether `lurd` is legal on `board` (a Board or its text) and leaves every box on a goal.

    A push must be written in upper case, and a walk in lower case.
    """
    drawn = {
        (x, y): character
        for y, row in enumerate(str(board).split("\n"))
        for x, character in enumerate(row)
    }
    free = {cell for cell, character in drawn.items() if character != "#"}
    goals = {cell for cell, character in drawn.items() if character in ".*+"}
    boxes = {cell for cell, character in drawn.items() if character in "$*"}
    [(x, y)] = [cell for cell, character in drawn.items() if character in "@+"]
    for move in lurd:
        dx, dy = STEPS[move.lower()]
        x, y = x + dx, y + dy
        if (x, y) not in free or ((x, y) in boxes) != move.isupper():
            return False
        if move.isupper():
            beyond = (x + dx, y + dy)
            if beyond not in free or beyond in boxes:
                return False
            boxes.remove((x, y))
            boxes.add(beyond)
    return boxes == goals
