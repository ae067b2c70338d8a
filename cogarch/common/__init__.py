"""What any program needs: text that is safe to show, the terminal, and views by name."""
