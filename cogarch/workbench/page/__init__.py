"""The report: one self-contained page that replays problems, with the reason for each step."""
