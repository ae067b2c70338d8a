"""From an impasse to values, cases and new productions (solver paper, sections 2.5 and 2.6)."""
