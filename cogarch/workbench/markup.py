"""Moved to `cogarch.common.markup`."""

from cogarch.common.markup import Markup, joined, tag

__all__ = ["Markup", "joined", "tag"]
