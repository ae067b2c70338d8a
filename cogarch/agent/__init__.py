"""The agent, which puts the parts together, and what it keeps watch over."""
