"""How a notebook shows what lies below the workbench: by the entry-point group `cogarch.views`."""

from importlib.metadata import entry_points


def html_of(kind: str, subject: object) -> str:
    """Return `subject` as the view that is installed for its `kind` shows it."""
    return str(entry_points(group="cogarch.views")[kind].load()(subject)._repr_html_())
