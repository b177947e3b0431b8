import pytest

from pickframe.web import Server
from support import waiting
from support.stage import collect


@pytest.fixture(autouse=True)
def no_viewer_falls_silent(monkeypatch):
    """The server drops a viewer after some seconds with no sign of life. The tests of that shorten the tick."""
    monkeypatch.setattr("pickframe.web.viewer._TICK", waiting.PATIENCE)


@pytest.fixture
def server(app):
    with Server(app) as server:
        yield server


@pytest.fixture
def events(app):
    return collect(app.events)


@pytest.fixture
def until(app):
    """`until(condition)` steps the app until that is true. Its clock barely moves, so no press becomes a long one."""
    return lambda condition, app=app: waiting.until(condition, meanwhile=lambda: app.step(1e-4))
