"""What an agent has learned, outside it: the knowledge file, and an export for Soar."""
