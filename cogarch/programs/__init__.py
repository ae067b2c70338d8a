"""Search control for a Soar program that has none, learned in its own working memory."""

from cogarch.programs.control import SearchControl
from cogarch.programs.rules import Indistinct, search_rules
from cogarch.programs.world import Unsolved

__all__ = ["Indistinct", "SearchControl", "Unsolved", "search_rules"]
