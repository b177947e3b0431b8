"""Renders the report's template, and writes it without overwriting any file but an earlier report."""

from importlib import resources
from pathlib import Path

from pickframe.cli.errors import UsageError
from pickframe_common.files import open_private

from .timeline import Story
from .verdict import Verdict

_OPENING = "<!doctype html><!-- pickframe replay report -->"  # This first line identifies an earlier report.


def require_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and not _is_report(path):
        raise UsageError(f"{path} already exists and is not an earlier report: choose another name")


def write_report(path: Path, log: str, app: str, story: Story, verdict: Verdict) -> None:
    import jinja2  # the other commands start sooner without it

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    template = environment.from_string(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(log=log, app=app, story=story, verdict=verdict)
    require_writable(path)  # again, since the app may have written there
    with open_private(path, overwrite=True) as file:  # it shows what was typed, as the log does
        file.write(f"{_OPENING}\n{page}\n".encode(errors="backslashreplace"))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()
