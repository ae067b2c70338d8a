"""What a rule says, and how well it is borne out, in a few words each."""

from cogarch.rules.learned import LearnedRule
from memories.option_rules import OptionRule
from memories.productions import BEST, WORST


def evidence(rule: LearnedRule) -> str:
    """Return how well the cases bear a rule out."""
    return "given by you" if rule.planted else f"right in {rule.right:,} of {rule.covered:,} cases"


def meaning(shape: OptionRule | None) -> str:
    """Return what a rule says of the options that it matches."""
    if shape is None:
        return "compares options"
    if WORST in shape.preferences or BEST in shape.preferences:
        return "loses the problem" if WORST in shape.preferences else "is a best choice"
    return "speaks for an option" if (shape.number or 0) > 0 else "speaks against an option"
