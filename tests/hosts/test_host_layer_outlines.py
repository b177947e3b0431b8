"""What a host draws is outlined in the frame that is laid over its picture."""

import pytest

import pickframe as pf
from support.host import SHARD, Host, at
from support.masks import within

RED, GREEN, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 0]


def row(host, *columns):
    return host.overlay()[120, list(columns)].tolist()


def assert_outlines(host, seen):
    picture = host.overlay()
    band = within(seen, 2.9) & ~seen
    assert band.sum() > 50
    assert (picture[band] == RED).all()
    assert not picture[seen | ~within(seen, 4)].any()


@pytest.mark.gpu
@pytest.mark.parametrize(("perspective", "reversed_depth"), [(False, False), (True, True)])
def test_the_line_goes_round_what_the_host_shows_of_nodes_and_of_chosen_elements(make_app, perspective, reversed_depth):
    host = Host(make_app, "instanced", perspective, reversed_depth, SHARD)
    nodes = host.scatter(1, 12)
    ids, elements = host.picture()[..., :2].transpose(2, 0, 1)
    for node in nodes[:6]:
        node.outline = "red"
    nodes[0].outlined, nodes[4].outlined = [0, 2], [False, True]
    left_out = (ids == 1) & (elements == 1) | (ids == 5) & (elements != 1)
    assert left_out.any()
    assert_outlines(host, (ids > 0) & (ids <= 6) & ~left_out)
    nodes[0].outlined = nodes[4].outlined = None
    host.scene.outline = "red"
    for node in nodes:
        node.outline = None
    assert_outlines(host, ids > 0)


@pytest.mark.gpu
def test_our_things_lie_over_the_hosts_and_of_two_layers_the_nearer_hides_the_other(make_app):
    host = Host(make_app)
    host.add("far", (0, 0, 0)).outline = "red"
    assert row(host, 118, 160, 201) == [RED, CLEAR, RED]
    other = host.scene.add(pf.HostLayer(lambda render, tile: host.draw(render, [(cover, 0, 0, (0, 0, 0))])))
    cover = other.add(pf.Node(translation=(1.5, 0, 1)))
    assert row(host, 181, 201) == [RED, CLEAR]
    cover.translation = 1.5, 0, -1
    assert row(host, 181, 201) == [CLEAR, RED]
    host.scene.add(pf.Mesh(pf.plane(1, 1), pf.Material("lime", unlit=True), translation=(-1, 0, -5)))
    assert row(host, 118, 138) == [GREEN, RED]


@pytest.mark.gpu
def test_a_view_that_is_partly_outside_the_window_has_the_line_in_its_place(make_app):
    host = Host(make_app)
    host.add("it", (0, 0, 0)).outline = "red"
    host.app.add_view(host.scene, host.camera, rect=(-100, -20, 320, 240))
    picture = host.overlay()
    assert picture[[100, 100, 58, 100], [18, 101, 60, 60]].tolist() == [RED, RED, RED, CLEAR]


def test_the_line_follows_the_host_and_costs_it_no_draw_when_there_is_none(make_app):
    host, tiles = Host(make_app), []
    host.layer.draw_ids = lambda render, tile: (tiles.append(tile), host.draw_ids(render, tile))
    node, host.skips = host.add("it", (0, 0, 0)), True
    host.layer.add(pf.Mesh(pf.box(), translation=(0, 2, 0), outline="lime"))
    assert (row(host, 201), tiles) == ([CLEAR], [])
    node.outline, node.pickable = "red", False
    assert row(host, 201) == row(host, 201) == [RED]
    assert len(tiles) == 1
    host.shape = host.shape / 2
    host.layer.changed()
    assert row(host, 181, 201) == [RED, CLEAR]
    node.visible, host.skips = False, False
    assert row(host, 181) == [CLEAR]
    node.visible = True
    host.scene.add(node)
    assert row(host, 181) == [CLEAR]


def test_what_a_lasso_chose_can_be_outlined_as_it_comes(make_app):
    host = Host(make_app)
    many = host.add("many", (0, 0, 0), [(*at(x, 120), 0) for x in (60, 260)])
    for node, indices in host.app.select([(160, 0), (320, 0), (320, 240), (160, 240)]).items():
        node.outline, node.outlined = "red", indices
    assert row(host, 101, 301) == [CLEAR, RED]
    with pytest.raises(TypeError, match="only its host knows how many"):
        many.outlined = slice(1, None)


def test_a_refused_draw_names_the_layer_and_the_next_frame_is_right(make_app):
    host = Host(make_app, depth="depth24plus")
    host.add("it", (0, 0, 0)).outline = "red"
    with pytest.raises(ValueError, match=r"(?s)wgpu refused what draw_ids drew.*outlining <HostLayer 'host'>"):
        host.overlay()
    host.make_pipeline()
    assert row(host, 201) == [RED]
