"""Print the lowest version of each dependency that pyproject.toml allows, as pip constraints."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in project["dependencies"], *project["optional-dependencies"].values():
    for need in group:
        if bound := re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", need):
            print(f"{bound[1]}=={bound[2]}")
