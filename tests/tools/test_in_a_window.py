"""Each tool in a real SDL window, under a real X server's mouse, keys and touches. The scene is in workbench.py."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.remote import await_picture, find_window, remote, xdotool
from support.waiting import let_pass, until
from support.xorg import xorg

pytestmark = pytest.mark.platform

ORANGE, CYAN = (255, 165, 0), (0, 255, 255)


def test_every_tool_works_by_real_mouse_and_real_touches(tmp_path):
    with xorg() as desk, remote(desk.display, Path(__file__).with_name("workbench.py")) as bench:
        window, send = find_window(desk.display, bench), partial(xdotool, desk.display)

        def mouse(*path, lift=True):
            moves = [word for place in path[1:] for word in ("mousemove", *place)]
            send("mousemove", *path[0], "mousedown", 1, *moves, *(["mouseup", 1] if lift else []))

        def finger(*path, lift=True):
            bench.wait("not held")  # the mouse and the touches reach X by different ways, in no sure order
            desk.touch("down", 1, *path[0])
            for place in path[1:]:
                desk.touch("move", 1, *place)
            if lift:
                desk.touch("up", 1, *path[-1])

        def expect(expression, value):
            with suppress(AssertionError):  # the comparison below says more
                until(lambda: bench.ask(expression) == value, expression)
            assert bench.ask(expression) == value

        def screen():
            await_picture(desk.display, bench, tmp_path)
            return np.asarray(Image.open(tmp_path / "screen.png"))

        # The part's left edge is at x = 50, and its outline is just outside that.
        mouse((60, 140))
        expect("clicks", ["part"])
        assert tuple(screen()[140, 48]) == ORANGE

        mouse((140, 120), (160, 125), (180, 130), lift=False)
        expect("part.translation", pytest.approx([-1.6, 0.6, 0], abs=0.01))
        send("key", "Escape", "mouseup", 1)
        expect("changes, part.translation", [[True], [-2, 0.6, 0]])
        finger((140, 120), (155, 125), (170, 130))
        expect("changes", [True, False])
        assert bench.ask("part.translation") == pytest.approx([-1.7, 0.6, 0], abs=0.01)

        mouse((60, 280), (100, 280), (165, 280))
        expect("drops", [["coin", "mouse"]])
        finger((165, 280), (100, 280), (195, 295))
        expect("drops[1:]", [["coin", "touch"]])

        for draw, top, bottom, inside in ((mouse, 160, 205, [0]), (finger, 205, 300, [1, 2])):
            draw((270, top), (330, top), (330, bottom), (270, bottom))
            expect("list(map(int, stars.outlined))", inside)

        # The hair is one pixel wide, at x = 370.
        mouse((373, 60))
        mouse((378, 100))
        expect("clicks[1:]", ["hair", None])
        finger((377, 140))
        expect("clicks[3:]", ["hair"])

        mouse((195, 295), (160, 200), lift=False)  # a tap while the mouse holds the coin
        bench.wait("held")
        desk.touch("down", 1, 377, 140)
        desk.touch("up", 1, 377, 140)
        expect("clicks[4:]", ["hair"])
        bench.ask("clicks.pop()")
        send("mousemove", 900, 200, "mouseup", 1)  # and a release outside the window, all at once
        bench.wait("not held")

        send("mousemove", 470, 100, "click", 5)
        expect("rows.offset", 100)
        for draw, offset in ((mouse, 160), (finger, 220)):
            draw((470, 200), (470, 170), (470, 140), lift=False)
            expect("rows.offset", pytest.approx(offset, abs=0.1))
            let_pass(0.2)  # a rest, so that the list is not thrown
            send("mouseup", 1) if draw is mouse else desk.touch("up", 1, 470, 140)

        send("windowsize", window, 700, 360)
        expect("app.size", [700, 360])
        mouse((610, 55))
        expect("clicks[4:]", ["row 6"])
        finger((610, 95))
        expect("clicks[5:]", ["row 7"])

        picture = screen()  # the scene has stayed in the middle, 70 pixels farther right
        assert tuple(picture[140, 148]) == ORANGE
        assert [tuple(picture[y, 376]) == CYAN for y in (180, 230, 280)] == [False, True, True]
