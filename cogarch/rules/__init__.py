"""An agent's productions, in Soar or in Python, and the matcher that each goes to."""
