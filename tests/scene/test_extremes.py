"""Deep, degenerate and crowded trees."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import B, card, flat_scene, group, picked, spot


def chain(length, **fields):
    nodes = [pf.Node()]
    for _ in range(length):
        nodes.append(nodes[-1].add(pf.Node(**fields)))
    return nodes


def test_the_transform_to_a_parent_is_exact_however_small_the_ancestors_make_both():
    *_, parent, child = chain(10_000, scale=0.9)
    assert np.array_equal(child.transform_to(parent), np.diag([0.9, 0.9, 0.9, 1]))


def test_siblings_under_a_root_scaled_to_zero_still_have_a_transform_between_them():
    a, b = pf.Node(translation=(1, 0, 0)), pf.Node(translation=(0, 2, 0))
    group("root", a, b, scale=0)
    assert a.transform_to(b)[:3, 3].tolist() == [1, -2, 0]


@pytest.mark.parametrize("z", [0.1, 0.2, 0.3, 1e5 + 0.1])
def test_aligning_to_a_node_in_the_same_place_is_no_turn_whatever_the_rounding(z):
    a, b = pf.Node(translation=(0, 0, 0.5)), pf.Node(translation=(0, 0, 0.5))
    group("root", a, b, translation=(0, 0, z))
    a.set_alignment(z=(b, "origin"))
    a.align()
    assert a.rotation == (0, 0, 0, 1)


def test_every_node_of_a_long_chain_can_be_aligned():
    root, *nodes = chain(3000, translation=(0, 0.001, 0))
    for node in nodes:
        node.set_alignment(z=(None, "x_axis"))
    nodes[0].align(root)
    assert nodes[-1].world_matrix[:3, 2] == pytest.approx((1, 0, 0))


def test_a_light_past_the_limit_is_refused_where_it_is_added(make_app):
    app = make_app(flat_scene(card("b", B), *(pf.AmbientLight() for _ in range(1000))))
    with pytest.raises(ValueError, match="1,001 lights"):
        app.scene.add(pf.PointLight())
    assert picked(app, B) == "b"


def test_a_label_faded_away_lets_the_pointer_through(make_app):
    tip = group("tip", pf.Label("tip", size=40, name="label", translation=spot(B, 1)))
    app = make_app(flat_scene(card("b", B), tip))
    assert picked(app, B) == "label"
    tip.alpha = 0
    assert picked(app, B) == "b"


def test_labels_that_are_not_layered_stack_by_depth(make_app):
    labels = [
        pf.Label(name, size=40, name=name, layered=False, translation=spot(B, z))
        for name, z in (("near", 2), ("far", 0))
    ]
    assert picked(make_app(flat_scene(*labels)), B) == "near"
