"""A Soar-style cognitive architecture that turns its own impasses into knowledge."""
