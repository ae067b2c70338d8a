"""Worlds whose values must come from samples: those with chance, rewards, or no way back."""
