"""A kind of shape that the core has never heard of: a bar chart whose quads exist only in its shader."""

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.scene import DrawableNode
from pickframe.testing import Driver
from pickframe_renderer.drawables.drawable import Binding, Drawable, Triangles
from pickframe_renderer.shaders import chunks
from support.stage import card, collect, flat_scene, play, shown, spot, told, trace

pytestmark = pytest.mark.gpu


class Bars(Drawable):
    """Bars 20 wide and 30 apart, which stand on the X axis."""

    has_elements = True
    triangles = 2
    wgsl = (
        chunks("surface")
        + """
        @group(1) @binding(0) var<storage> heights: array<f32>;

        fn local_vertex(item: Item, corner: u32) -> Vertex {
            let right = f32((0x16u >> corner) & 1u);
            let top = f32((0x34u >> corner) & 1u);
            var out: Vertex;
            out.position = vec3f(30.0 * f32(item.element) + 20.0 * right, heights[item.element] * top, 0.0);
            out.color = vec4f(1.0);
            out.triangle = corner / 3u;
            return out;
        }
        """
    )

    def __init__(self, heights, knows_bounds):
        self._knows_bounds = knows_bounds
        self.set_heights(heights)

    def set_heights(self, heights):
        self._heights, self.count = np.array(heights, np.float32), len(heights)
        if self._knows_bounds:
            self.bounds = np.array((0, 0, 0, 30 * self.count, max(heights), 0.0))
        self._changed()

    def bind(self, gpu, pool, previous):
        buffer = gpu.buffer(self._heights.nbytes, wgpu.BufferUsage.STORAGE)
        gpu.write(buffer, 0, self._heights)
        return Binding((buffer,))


@pytest.fixture(params=[True, False], ids=["padded bounds", "unknown bounds"])
def bars(request):
    return Bars([100, 40, 160], request.param)


@pytest.fixture
def chart(bars):
    return DrawableNode(bars, pf.Material(color="red", unlit=True), name="chart", translation=spot((100, 200), 5))


@pytest.fixture
def app(chart, make_app):
    return make_app(flat_scene(card("wall", (160, 120), size=400, color="blue"), chart))


def test_it_is_hit_on_exactly_the_pixels_where_it_is_drawn(app, chart):
    drawn = app.snapshot()[:, :, 0] == 255
    assert drawn.sum() == 20 * (100 + 40 + 160)
    for y in range(2, 240, 7):
        for x in range(92, 190, 5):
            assert (app.pick(x + 0.5, y + 0.5).node is chart) == drawn[y, x]


def test_a_hit_names_the_element_and_takes_its_point_from_the_depth(app):
    hit = app.pick(170.5, 60.5)
    assert hit.instance == 2
    assert hit.point == pytest.approx((170.5, -60.5, 5), abs=1e-3)
    assert hit.local_point == pytest.approx((70.5, 139.5, 0), abs=1e-3)
    assert hit.distance == pytest.approx(95, abs=1e-3)


def test_the_point_is_right_in_perspective_too(chart, make_app):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(40, -100, 300)))
    scene.camera.look_at((140, -150, 0))
    scene.add(chart)
    app = make_app(scene)
    x, y = (int(part) + 0.5 for part in app.project((110, -150, 5)))
    point = app.pick(x, y).point
    assert point[2] == pytest.approx(5, abs=0.05)
    assert app.project(point) == pytest.approx((x, y), abs=1e-6)


def test_events_tolerance_and_every_query_work_on_it(app, chart):
    clicks = collect(chart.on("click"))
    Driver(app).tap(chart, instance=1)
    assert [event.instance for event in clicks] == [1]
    chart.pick_priority = 1
    assert app.pick(94, 150, radius=10).instance == 0
    assert [hit.node.name for hit in app.pick_all(110, 150)] == ["chart", "wall"]
    assert app.select([(90, 90), (200, 140)])[chart].tolist() == [0, 2]
    app.scene.add(card("cover", (160, 120), z=20, size=400))
    assert chart not in app.select([(90, 90), (200, 140)])
    assert app.select([(90, 90), (200, 140)], through=True)[chart].tolist() == [0, 2]


def test_it_needs_no_buffer_of_its_own(make_app):
    class Fixed(Bars):
        wgsl = Bars.wgsl.replace("@group(1) @binding(0) var<storage>", "var<private>").replace(
            "array<f32>;", "array<f32, 1> = array(100.0);"
        )

        def bind(self, gpu, pool, previous):
            return Binding(())

    chart = DrawableNode(Fixed([100], True), translation=spot((100, 200)))
    app = make_app(flat_scene(chart, card("cover", (110, 150), z=20)))
    assert chart in app.select([(105, 145), (115, 155)], through=True)


def test_both_passes_follow_its_edits_and_its_material(app, bars, chart):
    assert app.pick(200, 100).node.name == "wall"
    bars.set_heights([10, 10, 10, 150])
    assert (app.pick(200, 100).instance, shown(app, (200, 100))) == (3, (255, 0, 0))
    chart.alpha = 0.5
    assert (app.pick(200, 100).instance, shown(app, (200, 100))) == (3, pytest.approx((188, 0, 188), abs=1))
    chart.alpha = 0.01
    assert app.pick(200, 100).node.name == "wall"


def test_a_ray_passes_through_it_since_it_gives_no_triangles(app):
    assert app.scene.pick_ray(spot((110, 150), 50), (0, 0, -1)).node.name == "wall"


def test_a_snap_onto_it_is_refused_since_it_gives_no_triangles(app):
    with pytest.raises(NotImplementedError, match="snap cannot find"):
        app.snap(110, 150)


def test_a_ray_hits_it_once_it_gives_triangles(app, bars, chart):
    corners = np.array([[(0, 0, 0), (20, 0, 0), (20, 100, 0)]]) + chart.translation
    bars.world_triangles = lambda items, world: Triangles(np.array([0]), np.array([0]), corners, np.array([False]))
    hit = app.scene.pick_ray(spot((115, 190), 50), (0, 0, -1))
    assert (hit.node, hit.instance, hit.local_point) == (chart, 0, pytest.approx((15, 10, 0)))


def test_a_press_on_an_element_that_it_drops_is_cancelled(app, bars):
    events = trace(app.scene, "pointer_down", "pointer_up", "pointer_cancel")
    play(app, "down", (170, 100))
    bars.set_heights([100])
    app.step()
    assert told(events) == "down chart, cancel chart"


@pytest.mark.parametrize("bars", [True], indirect=True)
def test_it_is_blended_in_order_by_its_bounds(app, bars, chart):
    app.scene.add(card("pane", (160, 120), z=7, size=400, color=(0, 1, 0, 0.99)))
    chart.rotation, chart.alpha = pf.axis_angle((1, 0, 0), 0.5), 0.99  # its origin is behind the pane, and its bars not
    assert (app.pick(170, 100).node, np.argmax(shown(app, (170, 100)))) == (chart, 0)


def test_a_node_refuses_what_is_no_drawable():
    with pytest.raises(TypeError, match="drawable must be a Drawable, not Geometry"):
        DrawableNode(pf.box())


class HollowBars(Bars):
    """Bars of which only the upper halves are drawn, though the whole of each can be hit."""

    has_vertex_alpha = True
    wgsl = (
        Bars.wgsl.replace("out.triangle =", "out.uv = vec2f(right, top); out.triangle =")
        + """
        fn drawable_flat(item: Item) -> vec4u {
            return vec4u(0u);
        }

        fn drawable_color(in: Varyings) -> vec4f {
            return vec4f(vec3f(1.0), f32(in.uv.y > 0.5 || IDENTIFIES));
        }
        """
    )


def test_it_can_be_hit_where_it_is_clear_unless_a_nearer_layer_shows_there(make_app):
    near = card("near", (170, 180), z=9, size=10)
    near.material.layered = True
    material = pf.Material(color="red", unlit=True, layered=True)
    chart = DrawableNode(HollowBars([100, 40, 160], True), material, name="chart", translation=spot((100, 200), 5))
    app = make_app(flat_scene(near, chart))
    assert (app.pick(170, 150).node, app.pick(170, 150).instance) == (chart, 2)
    assert shown(app, (170, 150)) != (255, 0, 0)
    assert app.pick(170, 180).node is near
    assert [(hit.node, hit.instance) for hit in app.pick_all(170, 180)] == [(near, None), (chart, 2)]
    near.translation = spot((170, 60), 5)  # in the plane of the third bar's ink, which covers it as the later layer
    assert (app.pick(170, 60).node, app.pick(170, 60).instance) == (chart, 2)


@pytest.mark.parametrize("sees_through", [False, True])
def test_a_lasso_can_see_through_it(make_app, sees_through):
    bars = Bars([100], True)
    bars.lasso_sees_through = sees_through
    charts = [DrawableNode(bars, translation=spot((100, 200), z)) for z in (5, 9)]
    app = make_app(flat_scene(*charts))
    assert set(app.select([(90, 90), (200, 140)])) == set(charts if sees_through else charts[1:])
    app.scene.add(card("cover", (160, 120), z=20, size=400))
    assert [node.name for node in app.select([(90, 90), (200, 140)])] == ["cover"]


def test_it_can_stay_upright_where_y_runs_down(make_app):
    class UprightBars(Bars):
        has_y_up = True

        def reflect(self, original):
            self.set_heights(-original._heights)

    bars = UprightBars([100], False)
    chart = DrawableNode(bars, pf.Material(double_sided=True), translation=(100, 200, 0))
    app = make_app(pf.Scene(pf.ScreenCamera()))
    app.scene.add(chart)
    assert (app.pick(110, 150).node, app.pick(110, 220), app.pick(140, 150)) == (chart, None, None)
    bars.set_heights([100, 80])
    assert app.pick(140, 150).instance == 1


@pytest.mark.parametrize("is_shaded", [True, False])
def test_it_can_do_without_its_materials_shader(make_app, is_shaded):
    bars = Bars([100], True)
    bars.is_shaded = is_shaded
    shader = pf.Shader("fn paint(s: Surface) -> vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }")
    chart = DrawableNode(bars, pf.Material(color="red", unlit=True, shader=shader), translation=spot((100, 200)))
    assert shown(make_app(flat_scene(chart)), (110, 150)) == ((0, 255, 0) if is_shaded else (255, 0, 0))


@pytest.mark.parametrize("hides_outlines", [True, False])
def test_an_outline_behind_it_can_ignore_it(make_app, hides_outlines):
    bars, wall = Bars([100], True), card("wall", (110, 150), size=60, color="blue")
    bars.hides_outlines, wall.outline = hides_outlines, "lime"
    chart = DrawableNode(bars, pf.Material(color="red", unlit=True), translation=spot((100, 200), 5))
    just_inside_the_bar = shown(make_app(flat_scene(wall, chart)), (100, 150))
    assert just_inside_the_bar == ((0, 255, 0) if hides_outlines else (255, 0, 0))
