"""Fixtures for every test folder."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

# No test may open a window on the desktop of whoever runs it; those that need one ask for `xvfb`.
for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(variable, None)

# The programs that tests start import `support` too.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]))

pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session")
def xvfb():
    """The DISPLAY of a private X server with no window manager."""
    # Without -noreset the server restarts, refusing clients, whenever its last client leaves.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb ended before it opened a display"
            yield f":{number}"
        finally:
            server.terminate()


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
