"""A learned rule in words, for people."""

from cogarch.listing.text import describe
from cogarch.listing.words import evidence, meaning

__all__ = ["describe", "evidence", "meaning"]
