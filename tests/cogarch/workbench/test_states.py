"""A state reads the same in every process."""

from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple

from cogarch.workbench.states import state_text

LETTERS = frozenset(ascii_lowercase)
IN_ORDER = "{" + ", ".join(map(repr, ascii_lowercase)) + "}"


class Named(NamedTuple):
    held: frozenset


@dataclass(frozen=True, slots=True)
class Spoken:
    held: frozenset

    def __str__(self):
        return "".join(self.held)


def test_sets_are_in_order_at_any_depth():
    assert state_text(frozenset({(1, LETTERS)})) == "{(1, " + IN_ORDER + ")}"
    assert state_text(Named(LETTERS)) == f"Named(held={IN_ORDER})"


def test_a_states_own_text_is_kept_and_the_state_is_left_alone():
    state = Spoken(LETTERS)
    assert state_text(state) == ascii_lowercase
    assert state.held is LETTERS
    assert state_text("#@$.#") == "#@$.#"
