"""Moved to cogarch.rules.learned."""

from cogarch.rules.learned import LearnedRule

__all__ = ["LearnedRule"]
