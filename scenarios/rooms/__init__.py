"""The worlds, programs and experiments of the RGoal paper."""
