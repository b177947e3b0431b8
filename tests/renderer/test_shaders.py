"""Users' shaders: the pick sees just what they draw."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import collect, send

pytestmark = pytest.mark.gpu

WAVE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += u.height * sin(2.0 * v.position.x);
    return out;
}
"""
SHIFT = "fn displace(v: Vertex) -> Vertex { var out = v; out.position += u.by; return out; }"
HOLE = "fn paint(s: Surface) -> vec4f { return vec4f(u.color, step(u.radius, distance(s.uv, vec2f(0.5)))); }"


def sheet(size=2.0, cells=128, centre=(0, 0, 0)):
    u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2))
    corner = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    indices = (corner + np.array((0, cells + 1, cells + 2, 0, cells + 2, 1))).reshape(-1, 3)
    positions = np.column_stack(((u - 0.5) * size, (0.5 - v) * size, 0 * u)) + centre
    return pf.Geometry(positions, indices, np.tile((0, 0, 1), (len(u), 1)), np.column_stack((u, v)))


def shaded(geometry, wgsl, reach=None, **uniforms):
    return pf.Mesh(geometry, pf.Material(shader=pf.Shader(wgsl, uniforms, reach), unlit=True), name="shaded")


def color_at(app, position):
    return app.snapshot()[int(position[1]), int(position[0]), :3].tolist()


@pytest.mark.parametrize("reach", [None, 0.4])
@pytest.mark.parametrize("camera", [pf.PerspectiveCamera, lambda: pf.OrthographicCamera(4)])
def test_the_point_normal_and_uv_are_on_the_displaced_surface(make_app, camera, reach):
    scene = pf.Scene(camera())
    scene.camera.translation = (1, 1, 4)
    scene.camera.look_at((0, 0, 0))
    flag = scene.add(shaded(sheet(), WAVE, reach, height=0.4))
    flag.translation = (0.2, 0, -0.1)
    app = make_app(scene)
    for x, y in np.random.default_rng(0).uniform(-0.9, 0.9, (12, 2)):
        at = np.floor(app.project(flag.local_to_world((x, y, 0.4 * math.sin(2 * x))))) + 0.5
        hit = app.pick(*at)
        x, y, z = hit.local_point
        normal = np.array((-0.8 * math.cos(2 * x), 0, 1))
        assert z == pytest.approx(0.4 * math.sin(2 * x), abs=2e-3)
        assert app.project(hit.point) == pytest.approx(tuple(at), abs=1e-3)
        assert hit.uv == pytest.approx((x / 2 + 0.5, 0.5 - y / 2), abs=1e-3)
        assert hit.normal == pytest.approx(tuple(normal / np.linalg.norm(normal)), abs=0.02)
    assert app.stats.readbacks == 12


def test_a_normal_that_the_shader_sets_is_the_hits(make_app):
    tilt = "fn displace(v: Vertex) -> Vertex { var out = v; out.normal = vec3f(0.6, 0.0, -0.8); return out; }"
    scene = pf.Scene()
    scene.add(shaded(pf.Geometry([(-1, -1, 0), (1, -1, 0), (0, 1, 0)]), tilt))
    hit = make_app(scene).pick(160, 120)
    assert (hit.normal, hit.uv) == (pytest.approx((0.6, 0, -0.8), abs=1e-3), None)


@pytest.mark.parametrize("reach", [None, 2])
@pytest.mark.parametrize("geometry", [pf.plane(0.5, 0.5), sheet(0.5, 16)], ids=["one cluster", "many"])
def test_every_query_and_a_resting_mouse_follow_a_uniform(make_app, geometry, reach):
    scene = pf.Scene()
    card = scene.add(shaded(geometry, SHIFT, reach, by=(0, 0, 0)))
    app, entered = make_app(scene), collect(card.on("pointer_enter"))
    x, y = app.project((2, 0, 0))
    send(app, "move", (x, y))
    app.step()
    card.material.shader.uniforms["by"] = (2, 0, 0)
    app.step()
    assert (len(entered), app.pick(160, 120), color_at(app, (x, y))) == (1, None, [255] * 3)
    assert [hit.point for hit in app.pick_all(x, y)] == [pytest.approx((2, 0, 0), abs=0.02)]
    for through in (False, True):
        assert app.select([(x - 5, y - 5), (x + 5, y + 5)], through=through) == {card: None}
        assert app.select([(130, 90), (190, 150)], through=through) == {}
    assert math.dist(Driver(app).locate(card), (x, y)) < 15


def test_a_shader_can_be_given_and_taken_away_while_shown(make_app):
    scene = pf.Scene()
    card = scene.add(pf.Mesh(pf.plane(0.5, 0.5)))
    app = make_app(scene)
    aside = app.project((2, 0, 0))
    for shader, there in (None, False), (pf.Shader(SHIFT, {"by": (2, 0, 0)}, reach=2), True), (None, False):
        card.material.shader = shader
        assert (app.pick(*aside) is not None, app.pick(160, 120) is None) == (there, there)
        assert (color_at(app, aside)[0] > 200, card.bounds[1][0]) == (there, 0.25 + 2 * there)


def test_reach_can_be_raised_with_a_uniform(make_app):
    scene = pf.Scene()
    card = scene.add(shaded(sheet(0.5, 16), SHIFT, 0.1, by=(0, 0, 0)))
    app = make_app(scene)
    assert app.pick(160, 120).node is card
    card.material.shader.reach, card.material.shader.uniforms["by"] = 2, (2, 0, 0)
    assert app.pick(*app.project((2, 0, 0))).node is card


def test_paint_sees_a_labels_ink_in_the_pick_too(make_app):
    scene, knock_out = pf.Scene(), "fn paint(s: Surface) -> vec4f { return vec4f(1.0, 1.0, 1.0, 1.0 - s.color.a); }"
    label = scene.add(pf.Label("I", size=3))
    label.material.shader = pf.Shader(knock_out)
    app = make_app(scene)
    assert (app.pick(160, 120), app.pick(190, 120).node) == (None, label)


def test_instances_are_displaced_in_their_own_frames_and_know_their_numbers(make_app):
    rise = "fn displace(v: Vertex) -> Vertex { var o = v; o.position.y += f32(v.instance) * 0.5; return o; }"
    material, places = pf.Material(shader=pf.Shader(rise, reach=1)), [(-1, -1, 0), (0, -1, 0), (1, -1, 0)]
    scene = pf.Scene()
    scene.add(pf.Instances(sheet(0.2, 8), material, places, scales=[[1], [1], [2]]))
    app = make_app(scene)
    for number, point in enumerate([(-1, -1, 0), (0, -0.5, 0), (1, 1, 0)]):
        hit = app.pick(*app.project(point))
        assert (hit.instance, hit.point) == (number, pytest.approx(point, abs=0.02))


def test_index_and_position_are_the_geometrys_own_wherever_it_is_stored(make_app):
    code = """fn displace(v: Vertex) -> Vertex {
        var out = v;
        if v.index == 2u && v.position.x > 999.0 { out.position.y += 1.0; }
        return out;
    }"""
    scene = pf.Scene()
    scene.add(pf.Mesh(pf.box(), translation=(-2, 0, 0)))
    far = pf.Geometry([(999.5, 0, 0), (1000.5, 0, 0), (1000, 0.2, 0)])
    scene.add(shaded(far, code)).translation = (-1000, 0, 0)
    app = make_app(scene)
    assert app.pick(*app.project((0, 1, 0))).node.name == "shaded"


def test_paint_gives_the_colour_and_its_alpha_decides_the_hit(make_app):
    scene = pf.Scene()
    wall = scene.add(pf.Mesh(pf.plane(4, 4), pf.Material("blue", unlit=True), translation=(0, 0, -1)))
    card = scene.add(shaded(pf.plane(2, 2), HOLE, color=(1, 0, 0), radius=0.25))
    app = make_app(scene)
    rim = app.project((0.8, 0, 0))
    assert [color_at(app, at) for at in ((160, 120), rim)] == [[0, 0, 255], [255, 0, 0]]
    assert (app.pick(160, 120).node, app.pick(*rim).node) == (wall, card)
    assert app.pick(*rim).point == pytest.approx((0.8, 0, 0))
    card.material.shader.uniforms["radius"] = 0
    assert app.pick(160, 120).node is card


def test_paint_gets_the_same_colour_position_and_normal_in_both_passes(make_app):
    code = """fn paint(s: Surface) -> vec4f {
        return vec4f(1.0, 1.0, 1.0, f32(s.color.r < 0.3 && s.position.y > 1.0 && s.normal.z > 0.99));
    }"""
    scene = pf.Scene(background="black")
    material = pf.Material(texture=np.array([[128, 255]], np.uint8), shader=pf.Shader(code), unlit=True)
    scene.add(pf.Mesh(pf.plane(2, 2), material, translation=(0, 1, 0)))
    app = make_app(scene)
    for point, shown in ((-0.8, 1.5, 0), True), ((0.8, 1.5, 0), False), ((-0.8, 0.5, 0), False):
        at = app.project(point)
        assert (app.pick(*at) is not None, color_at(app, at)[0]) == (shown, 255 * shown)


def test_uniforms_of_every_shape_arrive_and_any_name_is_the_users_to_take(make_app):
    code = """
    struct Item { view: f32 }
    const CLIPPED = step; /* a /* nested */ @group */
    const step = 1.0;
    fn saturate(x: vec3f) -> vec3f { return x; }
    fn vertex(materials: Item) -> f32 { return materials.view * CLIPPED; }
    fn displace(v: Vertex) -> Vertex {
        var out = v;
        out.position = (u.m * vec4f(v.position, 1.0)).xyz + vec3f(vertex(Item(u.a)), u.b.y, u.c.z + u.list[1].w);
        return out;
    }"""
    uniforms = {"a": 1, "b": (0, -1), "c": (0, 0, 0.25), "m": pf.Node(translation=(-0.5, 0.5, 0)).matrix}
    scene = pf.Scene()
    card = scene.add(shaded(pf.plane(0.2, 0.2), code, **uniforms, list=[(0, 0, 0, 0), (0, 0, 0, 0.5)]))
    app = make_app(scene)
    assert app.pick(*app.project((0.5, -0.5, 0.75))).point == pytest.approx((0.5, -0.5, 0.75), abs=0.02)
    assert (card.material.shader.uniforms["a"], card.material.shader.uniforms["b"]) == (1, (0, -1))


def test_a_ray_that_may_meet_a_displaced_mesh_is_refused_and_any_other_is_answered():
    scene = pf.Scene()
    flag = scene.add(shaded(sheet(cells=8), WAVE, 0.4, height=0.4))
    front = scene.add(pf.Mesh(pf.plane(0.5, 0.5), translation=(0, 0, 1)))
    assert scene.pick_ray((0, 0, 5), (0, 0, -1)).node is front
    assert scene.pick_ray((3, 0, 5), (0, 0, -1)) is None
    with pytest.raises(ValueError, match="'shaded'>, which only the GPU can place"):
        scene.pick_ray((1.2, 0, 5), (0, 0, -1))
    flag.scope = 2
    assert scene.pick_ray((0.5, 0, 5), (0, 0, -1), scope=1) is None


def test_the_camera_can_be_worked_over_a_displaced_mesh(make_app):
    scene = pf.Scene()
    flag = scene.add(shaded(sheet(cells=8), WAVE, height=0.4))
    scene.attach(pf.OrbitControls())
    Driver(make_app(scene)).pinch(flag)
    assert scene.camera.translation[2] == pytest.approx(2.5, abs=0.3)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("\nfn paint(s: Surface) -> vec4f {\n  return s.colour;\n}", "line 3, does not compile[^$]*colour"),
        ("fn paint(s: Surface) -> vec4f {\n\n\n  return s.uv;\n}", "line 4, does not compile"),
        ("fn paint(s: Surface) -> vec4f {\r\n  return vec4f(u.missing);\r\n}", "line 2, does not compile[^$]*missing"),
        ("fn paint(s: Surface) -> vec4f { return s.color;", "braces must close"),
        ("fn paint(s: Surface) -> vec3f { return s.normal; }", r"must define .*fn paint\(s: Surface\) -> vec4f"),
        ("// fn paint(s: Surface)\nfn other() {}", "must define fn displace"),
        ("fn displace(v: Vertex) -> Vertex {\n  v.position.y += 1.0;\n  return v;\n}", "line 2, does not compile"),
        ("var<workgroup> x: f32;", "line 1: a Shader cannot use var<workgroup"),
        ("\n@group(3) @binding(0) var<uniform> x: f32;", "line 2: a Shader cannot use @group"),
    ],
)
def test_code_that_does_not_compile_is_refused_with_its_line_and_the_scene_draws_on(make_app, code, complaint):
    scene = pf.Scene()
    card = scene.add(pf.Mesh(pf.plane()))
    app = make_app(scene)
    with pytest.raises(ValueError, match=complaint):
        card.material.shader = pf.Shader(code)
    assert (app.pick(160, 120).node, color_at(app, (160, 120))) == (card, [255] * 3)


def test_a_bad_uniform_is_refused_and_changes_nothing(make_app):
    scene = pf.Scene()
    uniforms = scene.add(shaded(pf.plane(), SHIFT, by=(1, 2, 3))).material.shader.uniforms
    for name, value, error in ("by", 1, "is a vec3f"), ("by", (0, 0, np.nan), "finite"), ("bye", 1, "it has by"):
        with pytest.raises((KeyError, ValueError), match=error):
            uniforms[name] = value
    for bad, error in ({"a b": 1}, "names"), ({"a": [1] * 5}, "2 to 4"), ({"a": np.zeros((5000, 4))}, "past the limit"):
        with pytest.raises(ValueError, match=error):
            pf.Shader(SHIFT, bad)
    make_app(scene).step()
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="cannot be edited on thread"):
        pool.submit(uniforms.__setitem__, "by", (0, 0, 0)).result()
    assert dict(uniforms) == {"by": (1, 2, 3)}
