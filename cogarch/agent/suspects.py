"""Written rules that keep leading to failure. Repair mends only learned ones, so we name these."""

from collections import Counter
from collections.abc import Collection

SUSPECT_AFTER = 3  # failures, if they are most of the problems that a written rule had a say in


class Suspects:
    """Counts, for each written rule, the problems that it had a say in and those that failed."""

    def __init__(self) -> None:
        self._says: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()

    def found(self) -> dict[str, tuple[int, int]]:
        """Return each suspect's failures, and the problems that it had a say in."""
        return {
            name: (failures, self._says[name])
            for name, failures in sorted(self._failures.items())
            if failures >= SUSPECT_AFTER and 2 * failures > self._says[name]
        }

    def count(self, involved: Collection[str], failed: bool) -> list[str]:
        """Count a problem, and return a report on each rule that it has made a suspect."""
        if not involved:
            return []
        known = self.found()
        self._says.update(involved)
        if failed:
            self._failures.update(involved)
        return [
            f"{name} keeps leading to failure: in {failures} of {problems} problems"
            for name, (failures, problems) in self.found().items()
            if name not in known
        ]
