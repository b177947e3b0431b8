"""Materials that are drawn and picked over all else."""

import pytest

import pickframe as pf
from support.host import Host, at
from support.stage import A, card, flat_scene, group, picked, shown, spot

pytestmark = pytest.mark.gpu

ROUND_A = [(60, 100), (100, 140)]


def selected(app):
    return sorted(node.name for node in app.select(ROUND_A))


@pytest.mark.parametrize("cover", [{}, {"color": (0, 0, 1, 0.9)}, {"layered": True}])
def test_it_is_seen_and_hit_through_whatever_covers_it_until_it_is_switched_off(make_app, cover):
    top = card("top", A, z=-20, color="red", on_top=True)
    app = make_app(flat_scene(top, card("cover", A, z=5, **{"color": "blue", **cover}), card("far", A, z=-30)))
    assert (shown(app, A), picked(app, A), selected(app)) == ((255, 0, 0), "top", ["top"])
    assert app.pick(*A).point == pytest.approx(spot(A, -20))
    assert [hit.node.name for hit in app.pick_all(*A)] == ["top", "cover", "far"]
    top.material.on_top = False
    assert shown(app, A)[2] > 200
    assert picked(app, A) == "cover"


def test_they_stack_in_tree_order_at_any_depth(make_app):
    first, second = group("first"), card("second", A, z=-5, color="lime", on_top=True)
    app = make_app(flat_scene(first, second))
    app.step()
    first.add(card("near", A, z=5, color="red", on_top=True))
    assert (shown(app, A), [hit.node.name for hit in app.pick_all(*A)]) == ((0, 255, 0), ["second", "near"])
    app.scene.add(first)
    assert (shown(app, A), picked(app, A)) == ((255, 0, 0), "near")


def test_a_label_on_top_is_hit_over_nearer_layers(make_app):
    label = pf.Label("o o", size=60, name="top", translation=spot(A, -20))
    label.material.on_top = True
    under = pf.Label("    ", size=60, name="under", translation=spot(A, 10))
    assert picked(make_app(flat_scene(label, card("photo", A, layered=True), under)), A) == "top"


def test_select_takes_points_on_top_from_behind_a_surface_and_no_points_from_under_one_on_top(make_app):
    hidden = pf.Points([spot(A, -9)], material=pf.Material(on_top=True), name="on top")
    wall = card("wall", A)
    app = make_app(flat_scene(hidden, wall, pf.Points([spot((70, 110), 9)], name="near")))
    assert selected(app) == ["near", "on top", "wall"]
    wall.material.on_top = True
    assert selected(app) == ["wall"]


def test_it_is_hit_through_what_a_host_draws(make_app):
    host = Host(make_app, "separate")
    host.add("theirs", (*at(160, 120), 1))
    ours = host.app.scene.add(pf.Mesh(pf.plane(), name="ours", translation=(*at(160, 120), -1)))
    assert picked(host.app, (160, 120)) == "theirs"
    ours.material.on_top = True
    assert picked(host.app, (160, 120)) == "ours"
