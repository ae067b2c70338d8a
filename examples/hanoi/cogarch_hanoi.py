"""The Towers of Hanoi as a plug-in for cogarch.

pip install ./examples/hanoi
cogarch solve hanoi 3 4 --save hanoi.zip
cogarch solve hanoi 8 --load hanoi.zip --frozen
"""

from itertools import permutations
from typing import NamedTuple

from cogarch import World, production

PEGS = "ABC"


class Move(NamedTuple):
    """The top disk goes from one peg to another."""

    source: str
    target: str

    def __str__(self):
        return self.source + self.target


class Hanoi(World):
    """Move all disks from A to C. A state is the peg of each disk, and the disk that moved last.

    Disk 0 is the smallest. No percept says which peg or disk it is, so rules fit any tower.
    """

    def __init__(self, disks=3):
        if not isinstance(disks, int) or disks < 1:
            raise ValueError("give the number of disks")
        self.start = "A" * disks, None

    def options(self, state):
        pegs, last = state
        return {
            Move(source, target): {
                "smallest": pegs.index(source) == 0,
                "just-moved": pegs.index(source) == last,
                "turn": "right" if source + target in "ABCA" else "left",
                "tower": "odd" if len(pegs) % 2 else "even",
            }
            for source, target in permutations(PEGS, 2)
            if source in pegs and target not in pegs[: pegs.index(source)]
        }

    def successor(self, state, move):
        pegs, _ = state
        return pegs.replace(move.source, move.target, 1), pegs.index(move.source)

    def solved(self, state):
        return set(state[0]) == {"C"}

    def key(self, state):
        return state[0]


@production
def never_move_a_disk_twice(just_moved):
    return "reject" if just_moved == "true" else None
