"""Problem spaces, Q-learning, RGoal and C4.5: arrays in, arrays out."""
