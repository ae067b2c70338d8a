"""Worlds, written with no more than an outside plug-in may use."""
