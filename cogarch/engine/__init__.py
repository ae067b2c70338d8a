"""The Soar engine: the decision cycle, impasses, substates and chunking."""
