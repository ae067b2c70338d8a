"""A learned rule in words, for people."""

from cogarch.listing.sentences import PolicyTable
from cogarch.listing.text import describe
from cogarch.listing.values import ValueTable
from cogarch.listing.words import evidence, meaning

__all__ = ["PolicyTable", "ValueTable", "describe", "evidence", "meaning"]
