"""An agent in a world: what it perceives, how it chooses, and where it learns."""
