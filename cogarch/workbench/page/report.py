"""Gathering replays, and writing the page."""

from __future__ import annotations

import base64
import hashlib
from importlib import resources
from string import Template

from cogarch.files import AnyPath, write_atomically
from cogarch.workbench.page.replay import Replay, as_json
from cogarch.workbench.page.scenes import Data, Scene


class Report:
    """Gathers problems as they are played. `noun` is what the page calls one."""

    def __init__(self, scene: Scene, noun: str) -> None:
        self.scene, self.noun = scene, noun
        self._problems: list[str] = []
        self._says: dict[str, int] = {}  # each is on the page once

    def add(self, outcome: Data, replay: Replay | None) -> None:
        """Add a problem: its title, file, reason, note and effort. An invalid one has no replay."""
        problem, says = replay or ({"frames": [], "studied": 0}, [])
        places = [self._says.setdefault(say, len(self._says)) for say in says]
        self._problems.append(as_json({**problem, **outcome, "says": places}))

    def write(self, path: AnyPath) -> None:
        """Write the page, atomically, unless nothing has been played."""
        if not self._problems:
            return
        page, style, scenes, script = (
            resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
            for name in ("page.html", "page.css", "scenes.js", "page.js")
        )
        script = "\n".join([scenes, self.scene.script, script])
        problems, says = ",".join(self._problems), ",".join(self._says)
        filled = Template(page).substitute(
            style=style,
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=f'{{"noun":{as_json(self.noun)},"problems":[{problems}],"says":[{says}]}}',
        )
        with write_atomically(path) as file:
            file.write(filled.encode())
