"""Learning from objects and relations: percepts are invented, and a few rules are kept."""

from learners.relational.strips import Literal, Schema, Strips
from learners.relational.universe import Signature, Universe

__all__ = ["Literal", "Schema", "Signature", "Strips", "Universe"]
