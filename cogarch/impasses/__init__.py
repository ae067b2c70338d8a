"""What the agent does when its rules cannot decide (solver paper, sections 2.2 and 2.5)."""
