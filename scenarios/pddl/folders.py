"""A folder of problems."""

import re
from pathlib import Path

DOMAIN_FILE = "domain.pddl"


def problems_in(folder: Path) -> list[Path]:
    """Return the folder's problem files, with `p2` before `p10`."""
    files = (file for file in folder.glob("*.pddl") if file.name != DOMAIN_FILE)
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(12), file.name))
