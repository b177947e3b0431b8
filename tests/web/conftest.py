import time

import pytest

from pickframe.web import Server
from support.examples import PATIENCE
from support.stage import collect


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

    def step_until(condition, app=app):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.005)
            app.step(1e-4)
        return result

    return step_until
