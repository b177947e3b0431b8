"""Scope, alpha and hidden handles, in the picture, the ID pass and ray picks alike."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import A, B, C, card, collect, flat_scene, group, picked, play, shown, three_cards


def cast(app, position, **options):
    hit = app.scene.pick_ray(*app.ray(*position), **options)
    return hit and hit.node.name


def test_a_new_node_has_m3gs_defaults():
    node = pf.Node()
    assert (node.parent, node.visible, node.pickable, node.pick_when_hidden) == (None, True, True, False)
    assert (node.alpha, node.scope, node.alignment) == (1, -1, (None, None))


@pytest.mark.parametrize(
    ("scope", "seen"), [(-1, "abc"), (1, "ac"), (2, "c"), (1 << 31, "bc"), (-(2**31), "bc"), (0, "")]
)
def test_cameras_and_rays_meet_only_nodes_that_share_a_bit_and_scope_is_not_inherited(make_app, scope, seen):
    app = make_app(three_cards())
    app.step()
    for name, own in (("a", 1), ("b", 1 << 31), ("group", 0)):
        app.scene.find(name).scope = own
    app.step()
    app.scene.camera.scope = scope
    for name, position in zip("abc", (A, B, C), strict=True):
        assert picked(app, position) == cast(app, position, scope=scope) == (name if name in seen else None)
        assert shown(app, position) == (255 * (name in seen),) * 3
        assert cast(app, position) == name


def test_alpha_multiplies_down_the_tree_and_rays_ignore_it(make_app):
    outer = group("outer", group("inner", card("a", A), alpha=0.5))
    app = make_app(flat_scene(outer, card("b", B, color=(1, 1, 1, 0.25))))
    app.step()
    outer.alpha = 0.5
    assert shown(app, A) == shown(app, B)
    assert 0 < shown(app, A)[0] < 200
    assert picked(app, A) == "a"
    outer.alpha = 0.08  # 0.04 in all, below the default pick_alpha
    assert (picked(app, A), cast(app, A)) == (None, "a")


@pytest.mark.parametrize("alpha", [-0.01, 1.01, float("nan")])
def test_an_alpha_outside_0_to_1_is_refused(alpha):
    node = pf.Node(alpha=0.5)
    with pytest.raises(ValueError, match="alpha"):
        node.alpha = alpha
    assert node.alpha == 0.5


def test_a_child_of_a_hidden_parent_is_not_hit(make_app):
    app = make_app(flat_scene(group("parent", card("a", A), visible=False)))
    assert (picked(app, A), cast(app, A), shown(app, A)) == (None, None, (0, 0, 0))


@pytest.mark.parametrize("flagged", ["handle", "parent"])
@pytest.mark.parametrize("hidden", ["handle", "parent"])
def test_a_hidden_handle_is_hit_and_no_pixel_changes(make_app, flagged, hidden):
    scene = flat_scene(card("a", A, color="red"))
    app = make_app(scene)
    before = app.snapshot()
    parent = scene.add(group("parent", card("handle", A, z=5, size=90)))
    scene.find(hidden).visible, scene.find(flagged).pick_when_hidden = False, True
    clicks = collect(scene.on("click"))
    play(app, "down up", A)
    assert [click.target.name for click in clicks] == [cast(app, A)] == ["handle"]
    assert np.array_equal(app.snapshot(), before)
    parent.pickable = False
    assert picked(app, A) == cast(app, A) == "a"
