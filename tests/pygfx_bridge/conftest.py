import pygfx as gfx
import pytest

from pickframe.testing import RuleChecker
from support.pygfx_scenes import Host, flat_camera, scene_of, tile


@pytest.fixture
def make_host():
    """`make_host(scene, camera)` gives a `Host`, whose events are held to the event rules."""
    made = []

    def make(*arguments, **options):
        host = Host(*arguments, **options)
        made.append((host, RuleChecker(host.app)))
        return host

    yield make
    for host, rules in made:
        host.app.close()
        rules.assert_at_rest()


@pytest.fixture
def host(make_host):
    """Tiles "left" at (50, 75) and, in a "group", "right" at (150, 75), drawn once. `host.tiles` has them."""
    tiles = {"left": tile("left", -50), "right": tile("right", 50), "group": gfx.Group(name="group")}
    host = make_host(scene_of(tiles["left"], tiles["group"].add(tiles["right"])), flat_camera())
    host.tiles = tiles
    host.draw()
    return host
