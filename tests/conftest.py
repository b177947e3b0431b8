"""Fixtures for every test folder."""

from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import x11  # noqa: E402
from support.isolation import isolate  # noqa: E402

isolate()

# A test that needs a display, a browser or Qt gets it from one of these.
PLATFORM_FIXTURES = {"xvfb", "chrome", "application"}


@pytest.hookimpl(tryfirst=True)  # ahead of the selection by -m
def pytest_collection_modifyitems(items):
    for item in items:
        if PLATFORM_FIXTURES.intersection(item.fixturenames):
            item.add_marker("platform")


@pytest.fixture
def xvfb():
    """The DISPLAY of an X server with no window manager. It is this test's alone, so no press or focus is left over."""
    with x11.xvfb() as display:
        yield display


@pytest.fixture(scope="module")
def chrome():
    """A headless Chromium, which keeps its console's log and its network's."""
    from support.browser import NEEDED, chromium, find_chromium
    from support.distribution import require

    require(find_chromium(), NEEDED)
    with chromium("browser", "performance") as browser:
        yield browser


@pytest.fixture
def make_app():
    """`make_app(scene, **options)` gives a headless app, 320x240 by default, closed after the test.

    Its events are held to the event rules throughout.
    """
    import pickframe as pf
    from pickframe.testing import RuleChecker

    with ExitStack() as apps:

        def make(scene, **options):
            app = pf.App(scene, **{"headless": True, "size": (320, 240), **options})
            apps.callback(RuleChecker(app).assert_at_rest)
            return apps.enter_context(app)

        yield make


@pytest.fixture
def scene():
    """Cards "a" and "b" in a "group", and "c" on its own."""
    from support.stage import three_cards

    return three_cards()


@pytest.fixture
def app(make_app, scene):
    return make_app(scene)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of other people's models and recordings, which is kept outside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent: the outside test data is not part of the repository")
    return folder
