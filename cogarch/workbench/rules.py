"""Moved to cogarch.workbench.rule_views."""

from cogarch.workbench.rule_views import rule_row, rule_table

__all__ = ["rule_row", "rule_table"]
