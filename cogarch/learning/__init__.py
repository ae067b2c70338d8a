"""From values to cases and productions (solver paper, section 2.6), and their repair."""
