"""Soar programs as worlds: search control for one that has none, and Soar-RL values as rules."""
