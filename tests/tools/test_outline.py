"""An outline goes round what is seen, however that is drawn."""

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.testing import Driver
from pickframe_renderer.resources.device import default_gpu
from support.limbs import limb
from support.masks import within
from support.stage import A, B, C, card, flat_scene, group, picked, play, shown, spot, work

RED, GREEN, WHITE, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (255, 255, 255), (0, 0, 255), (0, 0, 0)
PLAIN = pf.Material(unlit=True)


def assert_outlines_the_white(app, node):
    """All else in the scene must be black or blue, so that green tells where the node is seen."""
    before = app.snapshot()
    node.outline = "red"
    after, ratio = app.snapshot(), len(before) / 240
    seen, solid = before[..., 1] > 0, before[..., 1] == 255
    band = within(solid, 3 * ratio - 0.1) & ~seen  # the last pixel's alpha hangs on a single sample
    assert band.sum() > 50
    assert (after[band, :3] == RED).all()
    changed = (after != before).any(axis=2)
    assert not (changed & (solid | ~within(seen, 3 * ratio + 1))).any()
    node.outline = None
    assert (app.snapshot() == before).all()


def painted(wgsl, **options):
    return card("it", B, shader=pf.Shader(wgsl, **options))


def ring_texture():
    radius = np.hypot(*np.mgrid[-31.5:32, -31.5:32])
    return np.dstack([np.full((64, 64, 3), 255), 255 * ((radius > 14) & (radius < 28))]).astype(np.uint8)


def posed():
    model = limb(translation=spot((100, 160)), scale=60)
    model.animations[0].seek(0.6)
    model.find("skin").morph_weights = (0.5,)
    return model


def on_gpu(positions):
    data = np.pad(np.array(positions, np.float32), ((0, 0), (0, 1)))
    return pf.GpuArray(default_gpu().device.create_buffer_with_data(data=data, usage=wgpu.BufferUsage.STORAGE), 3)


def billboard():
    turned = pf.Billboard(translation=spot(B), rotation=pf.axis_angle((0, 1, 0), 1.2))
    turned.add(card("it", (0, 0)))
    return turned


def crowd():
    """Enough of two meshes to be drawn with indices. The window's edge cuts some of each."""
    box, ball = pf.box(12, 12, 12), pf.sphere(9)
    places = [spot((4 + 24 * (n % 14), 60 + 30 * (n // 14))) for n in range(84)]
    return group("it", *(pf.Mesh((box, ball)[n % 2], PLAIN, translation=at) for n, at in enumerate(places)))


SPOTS = [spot(A), spot(B), spot(C)]
SHIFT = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.y += 35.0; return out; }"
WAYS = {
    "union": lambda: group("it", card("a", (140, 110)), card("b", (180, 140), z=1)),
    "sphere": lambda: pf.Mesh(pf.sphere(40), PLAIN, translation=spot(B, -40)),
    "mirrored": lambda: group("it", card("a", (-160, 120)), scale=(-1, 1, 1)),
    "unpickable": lambda: group("it", card("a", B), pickable=False),
    "off the edge": lambda: card("it", (310, 5)),
    "skin and morph": posed,
    "displaced": lambda: painted(SHIFT, reach=35),
    "displaced without reach": lambda: painted(SHIFT),
    "painted": lambda: painted("fn paint(s: Surface) -> vec4f { return vec4f(s.color.rgb, step(s.uv.x, s.uv.y)); }"),
    "cut out": lambda: card("it", B, texture=ring_texture(), alpha_cutoff=0.5, pick_alpha=0),
    "clipped": lambda: group("it", card("a", B), clip_planes=(1, 1, 0, -40)),
    "gpu points": lambda: pf.Points(on_gpu(SPOTS), 20),
    "label": lambda: pf.Label("Hi", size=60, color="white", background="white", translation=spot(B)),
    "layer": lambda: card("it", B, layered=True),
    "billboard": billboard,
    "instances": lambda: pf.Instances(pf.box(30, 30, 1), PLAIN, SPOTS),
    "many of one mesh": crowd,
    "points": lambda: pf.Points(SPOTS, [10, 30, 20]),
    "lines": lambda: pf.Lines([(spot(A), spot((250, 160)))], 6),
}


@pytest.mark.gpu
@pytest.mark.parametrize("way", WAYS)
def test_the_line_goes_round_what_is_seen_however_it_is_drawn(make_app, way):
    node, cover = WAYS[way](), card("cover", (190, 100), z=20, size=50, color="blue")
    cover.pickable = False
    assert_outlines_the_white(make_app(flat_scene(node, cover, card("behind", B, z=-90, color="blue"))), node)


@pytest.mark.parametrize("ratio", [1.5, 3])
def test_its_width_is_in_logical_pixels(make_app, ratio):
    node = card("it", B)
    assert_outlines_the_white(make_app(flat_scene(node), pixel_ratio=ratio), node)


def test_a_slanted_line_is_even_and_antialiased(make_app):
    node = card("it", B, size=160, color="black")
    node.rotation, node.outline = pf.axis_angle((0, 0, 1), 0.06), "red"
    light = (make_app(flat_scene(node)).snapshot()[20:60, 100:220, 0] / 255) ** 2.2
    assert np.abs(light.sum(axis=0) - 3.15).max() < 0.3
    middles = np.arange(40) @ light / light.sum(axis=0)
    assert np.abs(np.diff(middles)).max() < 0.4  # an aliased line would step by a whole pixel


def test_a_floor_that_reaches_behind_the_camera_and_a_scatter_are_outlined(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(), background="black")
    floor = scene.add(pf.Mesh(pf.box(2, 0.1, 20), PLAIN, translation=(0, -1, 0)))
    app = make_app(scene)
    assert_outlines_the_white(app, floor)
    floor.visible = False
    places = np.random.default_rng(0).uniform((-4, -3, -10), (4, 3, -8), (20, 3))
    scatter = scene.add(group("it", *(pf.Mesh(pf.sphere(0.2), PLAIN, translation=at) for at in places)))
    scene.add(pf.Mesh(pf.sphere(1.5), pf.Material("blue"), translation=(0, 0, -6)))
    assert_outlines_the_white(app, scatter)


@pytest.mark.parametrize("layered", [False, True])
def test_of_two_cards_in_one_plane_the_later_covers_the_outlined_one(make_app, layered):
    node = card("it", B, layered=layered)
    assert_outlines_the_white(make_app(flat_scene(node, card("b", (190, 140), color="blue", layered=layered))), node)


@pytest.mark.parametrize("fields", [{"color": (0, 0, 1, 0.3)}, {"transmission": 1, "unlit": False}])
def test_what_is_seen_through_a_pane_keeps_its_whole_line_and_a_pane_can_have_one(make_app, fields):
    node, pane = card("it", B), card("pane", (190, 120), z=5, size=80, **fields)
    app, node.outline = make_app(flat_scene(node, pane)), "red"
    assert shown(app, (191, 120)) == RED
    pane.outline = "lime"
    assert shown(app, (231, 120)) == GREEN


@pytest.mark.gpu
def test_what_is_on_top_lies_over_the_line_and_cuts_no_hole_to_be_outlined(make_app):
    node, handle = card("it", B), card("handle", (185, 120), z=-50, size=30, color="blue", on_top=True)
    app, node.outline = make_app(flat_scene(node, handle)), "red"
    assert [shown(app, at) for at in ((191, 120), (171, 120), (168, 120), (191, 140))] == [BLUE, BLUE, WHITE, RED]
    handle.outline = "lime"
    assert shown(app, (168, 120)) == GREEN


def test_a_label_with_no_background_is_outlined_round_its_ink(make_app):
    label = pf.Label("I   I", size=100, color="white", translation=spot(B), outline="red")
    row = make_app(flat_scene(label)).snapshot()[120, :, :3]
    assert np.count_nonzero(np.diff((row == RED).all(axis=1))) == 8


@pytest.mark.gpu
def test_an_inner_outline_wins_and_the_outer_does_not_lie_on_its_node(make_app):
    inner = card("inner", (190, 120), z=1, size=30)
    outer = group("outer", card("a", B), inner, outline="red")
    app, inner.outline = make_app(flat_scene(outer)), "lime"
    across = [shown(app, (x, 120)) for x in (128, 150, 173, 176, 206, 210)]
    assert across == [RED, WHITE, GREEN, WHITE, GREEN, BLACK]
    inner.outline = None
    assert [shown(app, (x, 120)) for x in (173, 206)] == [WHITE, RED]


@pytest.mark.gpu
def test_hundreds_of_colours_show_at_once(make_app):
    cards = [card("it", (8 + 16 * (n % 20), 8 + 16 * (n // 20)), size=6) for n in range(300)]
    colors = [(n % 256, 255 * (n // 256), 128) for n in range(300)]
    for node, color in zip(cards, colors, strict=True):
        node.outline = np.divide(color, 255)
    picture = make_app(flat_scene(*cards)).snapshot()
    assert np.abs(picture[8::16, 12::16, :3].reshape(-1, 3) - np.array(colors)).max() <= 1


MANY = {
    "instances": lambda: pf.Instances(pf.box(20, 20, 1), PLAIN, SPOTS),
    "points": lambda: pf.Points(SPOTS, 20),
    "gpu points": lambda: pf.Points(on_gpu(SPOTS), 20),
    "lines": lambda: pf.Lines([(spot((x, 100)), spot((x, 140))) for x, _ in (A, B, C)], 20),
}


def beside_each(app):
    return [shown(app, (x + 11, y)) for x, y in (A, B, C)]


@pytest.mark.parametrize("kind", MANY)
def test_the_elements_that_a_lasso_chose_are_outlined_alone(make_app, kind):
    many, other = MANY[kind](), card("other", (160, 40), size=20)
    app = make_app(flat_scene(many, other))
    for node, indices in app.select([(120, 0), (320, 0), (320, 240), (120, 240)]).items():
        node.outline, node.outlined = "red", indices
    assert (beside_each(app), shown(app, (171, 40))) == ([BLACK, RED, RED], RED)
    app.scene.outline = "lime"
    assert beside_each(app) == [GREEN, RED, RED]
    many.outline = None
    assert beside_each(app) == [BLACK, GREEN, GREEN]
    many.outlined = []
    assert beside_each(app) == [BLACK] * 3
    many.outlined = None
    assert beside_each(app) == [GREEN] * 3


def test_outlines_follow_edits_of_the_tree(make_app):
    points = pf.Points(SPOTS, 20, outlined=[0, 2])
    parent = group("parent", points, outline="red")
    app = make_app(flat_scene(parent))
    assert beside_each(app) == [RED, BLACK, RED]
    twin = parent.clone()
    points.positions = SPOTS[:2]
    assert beside_each(app) == [RED, BLACK, BLACK]
    app.scene.add(points)
    assert beside_each(app) == [BLACK] * 3
    app.scene.remove(parent)
    app.scene.remove(points)
    app.scene.add(pf.Points(SPOTS, 20, translation=(0, 0, -1)))  # it takes a row that was outlined
    assert beside_each(app) == [BLACK] * 3
    app.scene.add(twin)
    assert beside_each(app) == [RED, BLACK, RED]
    twin.children[0].visible = False
    assert beside_each(app) == [BLACK] * 3


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_click_can_outline_a_node(app, device):
    app.scene.on("click").subscribe(lambda event: setattr(event.target, "outline", "red"))
    driver = Driver(app)
    (driver.click if device == "mouse" else driver.tap)("c")
    assert (shown(app, (281, 120)), shown(app, (48, 120))) == (RED, BLACK)


def test_an_outline_changes_no_pick_and_only_redraws(app):
    play(app, "move", C)
    before = work(app)
    app.scene.find("c").outline = "red"
    app.step()
    app.step()
    assert (work(app) - before).tolist() == [0, 0, 1]
    assert (shown(app, (281, 120)), picked(app, (281, 120))) == (RED, None)


@pytest.mark.gpu
def test_each_view_has_its_outlines_and_an_overlay_moves_over_those_that_are_kept(make_app):
    scene, tip = flat_scene(group("it", card("a", B), outline="red")), card("tip", A, size=20, color="blue")
    app, tip.outline = make_app(scene), "lime"
    camera = pf.OrthographicCamera(height=240, near=1, far=200, translation=(160, -120, 100))
    app.add_view(scene, camera, rect=(260, -20, 80, 80))
    overlay = flat_scene(tip)
    overlay.background = None
    app.add_view(overlay)
    for x in (100, 110, 120):
        tip.translation = spot((x, 120))
        app.step()
    drawn, tip.translation = app.stats.view_draws, spot((190, 120))
    assert [shown(app, at) for at in ((191, 120), (201, 120), (191, 140), (311, 20))] == [BLUE, GREEN, RED, RED]
    assert app.stats.view_draws == drawn + 1
    scene.find("it").outline = None
    assert [shown(app, at) for at in ((191, 140), (311, 20))] == [BLACK, BLACK]


def test_bad_values_are_refused_and_change_nothing():
    points = pf.Points(SPOTS, outline="red", outlined=[2, 0, 2])
    with pytest.raises(ValueError, match="outline 'reddish' is not a colour"):
        points.outline = "reddish"
    for value in (True, False, 2.5):
        with pytest.raises(TypeError, match="outline must be a colour"):
            points.outline = value
    with pytest.raises(ValueError, match="outlined holds 3"):
        points.outlined = [3]
    with pytest.raises(TypeError, match="no instances, points or segments"):
        card("it", B).outlined = [0]
    assert (points.outline, points.outlined.tolist()) == ((1, 0, 0, 1), [0, 2])


@pytest.mark.parametrize(("background", "cuts"), [(None, False), ((0, 0, 1, 0.3), False), ((0, 0, 1, 0.8), True)])
def test_the_letters_of_a_label_in_front_do_not_take_the_lines_colour(make_app, background, cuts):
    label = pf.Label("Hi", size=30, color="lime", background=background, translation=spot(B, 5))
    node = card("it", B, size=120)
    app = make_app(flat_scene(node, label))
    before, node.outline = app.snapshot(), "red"
    changed = (app.snapshot() != before).any(axis=2)
    assert changed[70:170, 110:210].any() == cuts
