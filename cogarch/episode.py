"""Moved to cogarch.impasses.episode."""

from cogarch.impasses.episode import Episode

__all__ = ["Episode"]
