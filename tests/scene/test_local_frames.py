"""Clipping planes and bounds in a node's own frame."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import card, flat_scene, group, picked, shown, spot


def test_local_planes_add_to_world_planes_and_follow_a_mirrored_node(make_app):
    sheet = card("sheet", (160, 120), size=100)
    sheet.local_clip_planes, sheet.clip_planes = (1, 0, 0, 0), (0, 1, 0, 120)
    app = make_app(flat_scene(sheet))
    corners = (140, 100), (180, 100), (140, 140), (180, 140)
    assert [picked(app, at) for at in corners] == [None, "sheet", None, None]
    sheet.scale = (-1, 1, 1)
    assert [shown(app, at)[0] for at in corners] == [255, 0, 0, 0]
    sheet.local_clip_planes = None
    assert [shown(app, at)[0] for at in corners] == [255, 255, 0, 0]


def test_local_planes_turn_with_a_billboard(make_app):
    scene = pf.Scene(background="black")
    sign = scene.add(pf.Billboard()).add(pf.Mesh(pf.plane(2, 2), name="sign", local_clip_planes=(1, 0, 0, 0)))
    app = make_app(scene)
    for eye in ((0, 0, 5), (0, 0, -5), (5, 0, 0)):
        scene.camera.translation = eye
        scene.camera.look_at((0, 0, 0))
        assert (app.pick(150, 120), app.pick(170, 120).node) == (None, sign)


@pytest.mark.parametrize("color", ["white", (1, 1, 1, 0.5)])
def test_what_was_wholly_cut_off_is_drawn_once_it_or_its_plane_moves(make_app, color):
    part = card("part", (50, 120), color=color)
    app = make_app(flat_scene(top := group("top", part, clip_planes=[(1, 0, 0, -100), (0, 0, 1, 0)])))
    assert not app.snapshot()[..., :3].any()
    part.translation = spot((80, 120))
    assert (shown(app, (105, 120))[0] > 0, shown(app, (95, 120))[0]) == (True, 0)
    part.translation = spot((50, 120))
    assert not app.snapshot()[..., :3].any()
    top.clip_planes = (1, 0, 0, 0)
    assert shown(app, (50, 120))[0] > 0


def test_local_bounds_leave_out_the_own_transform_and_what_is_hidden_or_cut_off():
    top = pf.Node(rotation=pf.axis_angle((0, 1, 0), 1), scale=3, visible=False)
    assert top.local_bounds is None
    arm = top.add(pf.Node(translation=(10, 0, 0), scale=2))
    arm.add(pf.Mesh(pf.box(1, 1, 1), translation=(0, 1, 0)))
    top.add(pf.Mesh(pf.box(99, 99, 99), visible=False))
    assert top.local_bounds == ((9, 1, -1), (11, 3, 1))
    arm.local_clip_planes = (0, -2, 0, 2)
    assert top.local_bounds == ((9, 1, -1), (11, 2, 1))
    arm.local_clip_planes = (0, -1, 0, 0)
    assert top.local_bounds is None


def test_a_node_hears_of_changes_below_it_and_not_of_its_own_moves(make_app):
    class Shelf(pf.Node):
        def on_bounds_change(self):
            widths.append(self.local_bounds[1][0])

    widths, shelf = [], Shelf()
    dots = shelf.add(pf.Node()).add(pf.Points(np.zeros((1, 3))))
    app = make_app(flat_scene(shelf, other := pf.Node()))
    app.update()
    shelf.translation = other.translation = (5, 0, 0)
    app.update()
    dots.translation = (1, 0, 0)
    app.update()
    dots.positions = [(2, 0, 0)]
    app.update()
    assert widths == [0, 1, 3]
