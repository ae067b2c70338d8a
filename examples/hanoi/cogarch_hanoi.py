"""The Towers of Hanoi as a plug-in for cogarch.

pip install ./examples/hanoi
cogarch solve hanoi 3 4 --save hanoi.zip
cogarch solve hanoi 8 --load hanoi.zip --frozen
"""

from itertools import permutations

from cogarch import World, production

PEGS = "ABC"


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
            (source, target): {
                "smallest": pegs.index(source) == 0,
                "just-moved": pegs.index(source) == last,
                "turn": "right" if source + target in "ABCA" else "left",
                "tower": "odd" if len(pegs) % 2 else "even",
            }
            for source, target in permutations(PEGS, 2)
            if (pegs + PEGS).index(source) < min(len(pegs), (pegs + PEGS).index(target))
        }

    def successor(self, state, move):
        (pegs, _), (source, target) = state, move
        return pegs.replace(source, target, 1), pegs.index(source)

    def solved(self, state):
        return set(state[0]) == {"C"}

    def key(self, state):
        return state[0]


@production
def never_move_a_disk_twice(just_moved):
    return "reject" if just_moved == "true" else None
