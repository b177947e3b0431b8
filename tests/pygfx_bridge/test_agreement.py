"""The bridge's hits, against what pygfx itself says is there."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygfx as gfx
import pylinalg as la
import pytest
from pygfx.renderers.wgpu import BaseShader, Binding, register_wgpu_render_function
from rendercanvas.offscreen import RenderCanvas

import pickframe.pygfx
from pickframe.testing import Driver
from support import pygfx_scenes
from support.pygfx_scenes import GALLERY, SIZE, flat_camera, projected, scene_of, tile
from support.stage import collect

SHEET = """
{$ include 'pygfx.std.wgsl' $}
struct Corner { @builtin(position) place: vec4f };

@vertex
fn vs_main(@builtin(vertex_index) index: u32) -> Corner {
    return Corner(vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.25, 1.0));
}

@fragment
fn fs_main({{ parameters }}) -> FragmentOutput {
    let pick = pick_pack(u32(u_wobject.global_id), 20); /* as in file://mesh.wgsl, whose fn fs_main does more */
    $$ if depth
    var out: FragmentOutput;
    out.pick = pick;
    out.depth = {{ depth }};
    return out;
    $$ else
    return FragmentOutput(vec4f(1.0), pick);
    $$ endif
}
"""


def agreeing_hits(bridge, camera, rect, count=120):
    """Holds picks at seeded positions in a rect to `get_pick_info` and to the camera, and gives those that hit."""
    hits = []
    for position in np.random.default_rng(1).uniform(np.add(rect[:2], 1), np.add(rect[:2], rect[2:]) - 1, (count, 2)):
        info, hit = gfx.WgpuRenderer.get_pick_info(bridge.renderer, position), bridge.app.pick(*position)
        del info["rgba"]
        if hit is None:
            assert info["world_object"] is None
            continue
        assert bridge.object(hit.node) is info["world_object"]
        assert hit.info == info
        assert hit.instance == info.get("instance_index", info.get("vertex_index"))
        assert np.hypot(*(projected(hit.point, camera, rect) - position)) < 1
        hits.append(hit)
    assert len(hits) >= 8
    return hits


@pytest.mark.parametrize("build", GALLERY, ids=lambda build: build.__name__)
def test_it_names_what_get_pick_info_does(make_host, build):
    host = make_host(*build())
    host.draw()
    hit = agreeing_hits(host.bridge, host.camera, (0, 0, *SIZE))[0]
    assert host.app.pick(*host.app.project(hit.point), radius=1, exclude=host.app.scene) is None


@pytest.mark.parametrize(("build", "ratio"), [("meshes", 1), ("instances", 1.5), ("glass", 2)])
def test_a_hit_on_a_mesh_is_on_the_face_that_it_names(make_host, build, ratio):
    host = make_host(*getattr(pygfx_scenes, build)(), pixel_ratio=ratio)
    host.draw()
    for hit in agreeing_hits(host.bridge, host.camera, (0, 0, *SIZE)):
        mesh = host.bridge.object(hit.node)
        matrix = mesh.world.matrix if hit.instance is None else mesh.get_matrix_at(hit.instance)
        corners = mesh.geometry.indices.data[hit.primitive]
        a, b, c = triangle = la.vec_transform(mesh.geometry.positions.data[corners], matrix)
        assert np.linalg.norm(hit.info["face_coord"] @ triangle - hit.point) < 0.08
        assert np.dot((b - a, c - a), hit.normal) == pytest.approx((0, 0), abs=1e-6)
        assert np.dot(hit.normal, host.camera.world.position - hit.point) > 0
        assert hit.uv == pytest.approx(hit.info["face_coord"] @ mesh.geometry.texcoords.data[corners], abs=1e-5)
        assert hit.node.local_to_world(hit.local_point) == pytest.approx(hit.point)


def test_a_hit_on_an_image_or_a_volume_has_the_flat_index_of_its_cell(make_host):
    for build in pygfx_scenes.image, pygfx_scenes.volume:
        host = make_host(*build())
        host.draw()
        for hit in agreeing_hits(host.bridge, host.camera, (0, 0, *SIZE), 40):
            data = host.bridge.object(hit.node).geometry.grid.data
            assert data.flat[hit.primitive] == data[hit.info["index"][::-1]]
            if build is pygfx_scenes.image:
                assert np.multiply(hit.uv, (20, 12)) - 0.5 == pytest.approx(hit.local_point[:2], abs=0.2)


def lifted(kind, **options):
    """An object that is drawn at z = 20 over the middle of the window. Only the GPU puts the meshes there."""
    if kind == "points":
        return gfx.Points(gfx.Geometry(positions=[(0, 0, 20)]), gfx.PointsMaterial(size=30, **options))
    if kind == "line":  # which has no vertex at that height
        return gfx.Line(
            gfx.Geometry(positions=[(1.5, -39, 0), (1.5, 42, 40)]), gfx.LineMaterial(thickness=9, **options)
        )
    if kind == "image":
        found = gfx.Image(gfx.Geometry(grid=np.ones((9, 9), "f4")), gfx.ImageBasicMaterial(**options))
    elif kind == "text":
        found = gfx.Text(text="I", font_size=150, material=gfx.TextMaterial(**options))
    else:
        found = tile("bent", **options)
        found.nonlinear_transform = "fn nonlinear_transform(pos: vec3f) -> vec3f { return pos + vec3f(0, 0, 20); }"
        return found
    found.local.z = 20
    return found


@pytest.mark.parametrize("kind", ["points", "line", "image", "text", "deformed mesh"])
def test_an_object_is_hit_at_its_own_depth_though_it_writes_none_or_lies_behind_a_veil(make_host, kind):
    front, veil = lifted(kind, alpha_mode="blend", opacity=0.6), tile("veil", z=50, opacity=0.4, render_queue=4000)
    host = make_host(scene_of(tile("wall", z=-30, size=100), front, veil), flat_camera())
    veil.material.pick_write = False
    for is_veiled in False, True:
        veil.visible = front.material.depth_write = is_veiled
        host.draw()
        hit = host.app.pick(101.5, 73.5)
        assert host.bridge.object(hit.node) is front
        assert hit.point == pytest.approx((1.5, 1.5, 20), abs=0.2 if kind == "line" else 1e-3)


@pytest.mark.parametrize(
    ("parameters", "depth", "z"),
    [("", "", 50), ("@builtin(position) at: vec4f", "at.z + 0.5", -50), ("given: Corner", "", 50)],
)
def test_a_programs_own_shader_is_hit_at_the_depth_that_it_gives(make_host, parameters, depth, z):
    class Sheet(gfx.WorldObject):
        pass

    @register_wgpu_render_function(Sheet, gfx.Material)
    class SheetShader(BaseShader):
        type = "render"

        def get_bindings(self, sheet, shared, scene):
            bindings = {0: Binding("u_stdinfo", "buffer/uniform", shared.uniform_buffer)}
            bindings[1] = Binding("u_wobject", "buffer/uniform", sheet.uniform_buffer)
            self["parameters"], self["depth"] = parameters, depth
            self.define_bindings(0, bindings)
            return {0: bindings}

        def get_pipeline_info(self, sheet, shared):
            return {"primitive_topology": "triangle-list", "cull_mode": "none"}

        def get_render_info(self, sheet, shared):
            return {"indices": (3, 1)}

        def get_code(self):
            return SHEET

    host = make_host(scene_of(Sheet(material=gfx.Material(alpha_mode="blend"))), flat_camera())
    assert host.app.pick(100.5, 75.5).point == pytest.approx((0.5, -0.5, z), abs=1e-3)


@pytest.mark.parametrize("kind", ["isosurface", "slice"])
@pytest.mark.slow
def test_a_hit_is_on_the_object_though_pygfxs_shader_gives_another_depth(make_host, kind):
    if kind == "slice":
        shown = gfx.Mesh(gfx.box_geometry(40, 40, 40), gfx.MeshSliceMaterial(plane=(0, 0, 1, -12.5), thickness=9))
    else:
        shown = gfx.Volume(gfx.Geometry(grid=np.ones((3, 40, 40), "f4")), gfx.VolumeIsoMaterial(threshold=0.5))
    shown.local.position = -20, -9, 10
    host = make_host(scene_of(shown), gfx.OrthographicCamera(*SIZE, depth_range=(-9000, 9000)))
    assert host.app.pick(100.5, 75.5).point == pytest.approx((0.5, -0.5, 12.5), abs=0.02)


@pytest.mark.parametrize("kind", ["text", "volume"])
def test_blended_text_and_volumes_are_hit_where_they_are_and_not_at_their_origin(make_host, kind):
    scene, camera = pygfx_scenes.volume()
    if kind == "text":
        scene = scene_of(gfx.Text(text="**WMB\nEH8**", font_size=8, material=gfx.TextMaterial(weight_offset=400)))
    host, points = make_host(scene, camera), []
    for scene.children[0].material.depth_write in True, False:
        host.draw()
        points.append([hit.point for hit in agreeing_hits(host.bridge, camera, (0, 0, *SIZE), 60)])
    assert np.array(points[1]) == pytest.approx(np.array(points[0]), abs=0.2)


def test_an_object_is_hit_at_its_own_depth_through_a_skin_that_lets_presses_through(make_host):
    organ, skin = tile("organ", z=-5, size=20, pick_write=True), tile("skin", z=5, opacity=0.4)
    host = make_host(scene_of(organ, skin), flat_camera())
    host.draw()
    assert host.app.pick(100.5, 75.5).point == pytest.approx((0.5, -0.5, -5), abs=1e-3)


def test_viewports_each_have_their_own_camera_and_place():
    canvas = RenderCanvas(size=(320, 150))
    renderer = gfx.WgpuRenderer(canvas, ppaa="none", pixel_filter="nearest")
    (shapes, first), (cloud, second) = pygfx_scenes.meshes(), pygfx_scenes.instances()
    above = gfx.PerspectiveCamera(0)
    above.show_object(shapes, view_dir=(0, -1, -0.1), scale=0.7)
    rects = (0.4, 10.3, 100.3, 130.3), (101.3, 0, 109.4, 150), (211, 20, 109, 120)
    parts = list(
        zip((gfx.Viewport(renderer, x) for x in rects), (shapes, cloud, shapes), (first, second, above), strict=True)
    )
    [bridge] = set(itertools.starmap(pickframe.pygfx.attach, parts))
    with bridge.app:
        unseen = bridge.app.pick(150, 75, radius=20)
        for viewport, scene, camera in parts:
            viewport.render(scene, camera)
        renderer.flush()
        assert len(bridge.app.views) == 3
        assert bridge.app.pick(150, 75, radius=20) == unseen, "before the first frame, the bridge draws for itself"
        for viewport, _, camera in parts:
            agreeing_hits(bridge, camera, viewport.rect, 80)


def test_the_views_follow_a_change_of_camera_and_a_minimap_that_comes_and_goes(host):
    other, wide = flat_camera(), gfx.OrthographicCamera(*np.multiply(SIZE, 4))
    other.local.x = 50
    host.renderer.render(host.scene, other, flush=False)
    host.renderer.render(host.scene, wide, rect=(0, 0, 100, 75))
    assert host.app.pick(100.5, 90.5).point == pytest.approx((50.5, -15.5, 0), abs=1e-3)
    assert host.app.pick(44, 37).node.name == "left"
    host.draw()
    assert host.app.pick(50.5, 70.5).point == pytest.approx((-49.5, 4.5, 0), abs=1e-3)


@pytest.mark.parametrize("clears_depth", [False, True])
def test_what_shows_through_a_minimap_is_hit_in_the_view_that_drew_it(make_host, clears_depth):
    host = make_host(scene_of(card := tile("card", -50, 30, 5, size=70), tile("dot", 60, -60, 9)), flat_camera())
    presses, wide = collect(host.app.scene.on("pointer_down")), gfx.OrthographicCamera(400, 300, depth_range=(-20, 4e3))

    def draw():
        host.renderer.render(host.scene, host.camera, flush=False)
        if clears_depth:
            host.renderer.clear(depth=True)
        host.renderer.render(host.scene, wide, rect=(0, 0, 100, 75))

    host.canvas.request_draw(draw)
    host.draw()
    main, minimap = host.app.views
    expected = {
        (20.5, 60.5): (main, "card", (-79.5, 14.5, 5)),
        (37.5, 30.5): (minimap, "card", (-50, 28, 5)),
        (65.5, 52.5): (minimap, "dot", (62, -60, 9)),  # which lies over the main view's card
        (5.5, 5.5): (minimap, None, None),
    }
    for position, (view, name, point) in expected.items():
        Driver(host.app).click(position)
        hit = presses[-1].hit
        assert (presses[-1].view, hit and hit.node.name) == (view, name)
        assert (hit and hit.point) == (point and pytest.approx(point, abs=1e-2))
    assert [node.name for node in host.app.select([(63, 50), (67, 54)])] == ["dot"]
    assert host.app.pick(65.5, 52.5, exclude=host.app.scene.find("dot")).point == pytest.approx((-34.5, 22.5, 5))
    assert list(host.app.select([(16, 55), (26, 65)])) == [host.node(card)]


@pytest.mark.parametrize("is_attached", [False, True])
@pytest.mark.parametrize(("alpha", "clears_depth"), [(1, True), (1, False), (0.5, True)])
def test_the_background_of_an_inset_takes_the_presses_on_what_it_hides(host, is_attached, alpha, clears_depth):
    inset = host.scene if is_attached else gfx.Scene()
    inset.add(gfx.Background.from_color((0, 0, 0, alpha)))
    host.renderer.render(host.scene, host.camera, flush=False)
    if clears_depth:
        host.renderer.clear(depth=True)
    host.renderer.render(inset, gfx.OrthographicCamera(4000, 3000), rect=(0, 0, 100, 75))
    is_seen = host.renderer.snapshot()[130, 70, 0] > 0
    assert is_seen == (alpha < 1 or not clears_depth)
    for options in {}, {"exclude": host.node(host.tiles["right"])}:
        assert [bool(host.app.pick(35, y, **options)) for y in (65, 85)] == [is_seen, True]


def test_a_layer_that_clears_the_depth_costs_the_one_beneath_nothing(make_host):
    host = make_host(scene_of(tile("deep", z=-30)), flat_camera())
    caption = scene_of(tile("caption", y=60, size=10))
    for _ in range(3):
        host.renderer.render(host.scene, host.camera, flush=False)
        host.renderer.clear(depth=True)
        host.renderer.render(caption, host.camera)
        assert host.app.pick(100, 75).point[2] == pytest.approx(-30, abs=1e-3)
        assert host.renderer.snapshot()[30, 200, :3].min() == 255, "the caption is drawn"


@pytest.mark.platform
def test_each_subplot_of_a_fastplotlib_figure_agrees():
    """In a process of its own, since importing fastplotlib loads ImGui, which changes the glfw of later windows."""
    ended = subprocess.run(
        [sys.executable, "-m", "pygfx_bridge.figure_program"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
        check=False,
    )
    assert (ended.returncode, ended.stdout.count("agrees")) == (0, 4), ended.stderr
