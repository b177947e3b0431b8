"""Positions that only the GPU has behave as the same positions do in numpy."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.testing import Driver
from pickframe_renderer.resources.device import Gpu, default_gpu
from support.crowds import SMALL, arrays, listed, many, staged, who
from support.stage import A, B, C, card, flat_scene, picked, play, shown, spot, told, trace, work

pytestmark = pytest.mark.gpu
USAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_DST


def padded(positions, stride=16):
    positions = np.reshape(positions, (-1, 3))
    data = np.full((len(positions), stride // 4), np.nan, np.float32)
    data[:, :3] = positions
    return data


def on_gpu(positions, stride=16, device=None):
    data = padded(positions, stride)
    buffer = (device or default_gpu().device).create_buffer_with_data(data=data, usage=USAGE)
    return pf.GpuArray(buffer, len(data), stride)


def rewrite(array, positions):
    default_gpu().queue.write_buffer(array.buffer, 0, padded(positions, array.stride))
    array.changed()


def node_of(kind, place):
    """A seeded node whose positions have been through `place`."""
    rng, fields = np.random.default_rng(5), {"name": "it", "rotation": (0.1, 0.2, 0, 1), "scale": (1, 0.9, 1.2)}
    if kind == "mesh":
        ball = pf.sphere(1.5, segments=16)
        return pf.Mesh(pf.Geometry(place(ball.positions), ball.indices, ball.normals, ball.uvs), **fields)
    values = arrays({"points": pf.Points, "lines": pf.Lines}.get(kind, pf.Instances), rng, 40)
    if kind == "far balls":  # many triangles each, and far from their own origin
        ball, far = pf.sphere(0.4, segments=12), (128, 0, 0)
        geometry = pf.Geometry(ball.positions + far, ball.indices)
        return pf.Instances(geometry, None, place(np.round(values["translations"] * 64) / 64 - far), **fields)
    first = next(iter(values))
    values[first] = place(values[first])
    return many({"points": pf.Points, "lines": pf.Lines}.get(kind, pf.Instances), values, **fields)


@pytest.mark.parametrize(
    ("kind", "stride"), [("points", 16), ("lines", 12), ("boxes", 32), ("far balls", 16), ("mesh", 20)]
)
def test_the_picture_and_every_query_are_those_of_the_same_positions_in_numpy(make_app, kind, stride):
    places = (lambda array: array.astype(np.float32), lambda array: on_gpu(array, stride))
    cpu, gpu = (
        make_app(staged(pf.Mesh(pf.plane(2, 9), name="wall"), node_of(kind, place)), size=SMALL) for place in places
    )
    assert np.array_equal(cpu.snapshot(), gpu.snapshot())
    hits = 0
    for at in np.random.default_rng(0).integers((10, 8), (54, 40), (25, 2)) + 0.5:
        for radius in (0, 5):
            ours, theirs = gpu.pick(*at, radius), cpu.pick(*at, radius)
            assert who(ours) == who(theirs)
            if ours:
                hits += ours.node.name == "it"
                assert (ours.primitive, ours.uv) == (theirs.primitive, pytest.approx(theirs.uv))
                assert np.allclose((ours.point, ours.normal), (theirs.point, theirs.normal), atol=1e-5)
        assert list(map(who, gpu.pick_all(*at))) == list(map(who, cpu.pick_all(*at)))
    assert hits > 15
    for through in (False, True):
        lasso = [(5, 5), (50, 10), (30, 40)]
        assert listed(gpu.select(lasso, through)) == listed(cpu.select(lasso, through)) != set()


def trio(kind):
    """Three things at A, B and C, and their positions with one row for each thing."""
    corners = {"lines": [(-9, 0, 0), (9, 0, 0)], "mesh": [(-9, -9, 0), (9, -9, 0), (0, 9, 0)]}.get(kind, [(0, 0, 0)])
    positions = np.array([spot(at) for at in (A, B, C)], float)[:, None] + corners
    array, white = on_gpu(positions), pf.Material(unlit=True)
    makers = {
        "points": lambda: pf.Points(array, [9, 9, 9]),
        "lines": lambda: pf.Lines(array, 9),
        "instances": lambda: pf.Instances(pf.plane(9, 9), white, array),
        "mesh": lambda: pf.Mesh(pf.Geometry(array), white),
    }
    node = makers[kind]()
    node.name = "it"
    return node, array, positions


@pytest.mark.parametrize("kind", ["points", "lines", "instances", "mesh"])
def test_changed_reaches_the_picture_a_resting_mouse_and_a_clone_and_bad_numbers_are_gaps(make_app, kind):
    node, array, positions = trio(kind)
    app, other = make_app(flat_scene(node)), make_app(flat_scene(node.clone()))
    events = trace(node, "pointer_over", "pointer_out", "click")
    play(app, "move", A)
    whole = app.snapshot()
    broken = positions.copy()
    broken[0, 0, 0], broken[1, -1, 2] = np.nan, np.inf
    rewrite(array, broken)
    app.step()
    assert told(events) == "over it, out it"
    for each in (app, other):
        assert [picked(each, at) for at in (A, B, C)] == [None, None, "it"]
        assert (each.snapshot()[:, :200, :3].max(), shown(each, C)) == (0, (255, 255, 255))
        assert each.select([(0, 0), (200, 240)], through=True) == {}
    Driver(app).tap(node)
    assert "click it" in told(events)
    rewrite(array, positions)
    assert np.array_equal(app.snapshot(), whole)


@pytest.mark.slow
def test_four_translucent_surfaces_blend_in_order_wherever_the_buffer_has_them(make_app):
    def picture(place):
        positions = place(np.float32([(0, 0, 1), (0.1, 0, 0.5), (0.5, 0.3, 1.2)]))
        points = pf.Points(positions, size=40, colors=["red", "lime", "yellow"], alpha=0.5, translation=(0, 0, -1))
        pane = pf.Mesh(pf.plane(3, 3), pf.Material("blue"), alpha=0.4, translation=(0, 0, -0.75))
        return make_app(staged(points, pane), size=SMALL).snapshot()

    assert np.array_equal(picture(np.asarray), picture(on_gpu))


def test_a_pick_reads_back_a_bit_for_each_point_and_one_position(make_app, monkeypatch):
    places = np.tile(spot(C), (32_000, 1))
    places[12_345] = spot(A, 3)
    app = make_app(flat_scene(pf.Points(on_gpu(places))))
    sizes, read = [], Gpu.read
    app.pick(*A)
    monkeypatch.setattr(Gpu, "read", lambda gpu, buffer, size: (sizes.append(size), read(gpu, buffer, size))[1])
    before, hit = work(app), app.pick(*A)
    assert (hit.instance, hit.point, (work(app) - before).tolist()) == (12_345, spot(A, 3), [1, 3, 0])
    assert (sizes[0], sizes[2]) == (4000, 12)


def test_a_node_can_change_between_numpy_and_gpu_arrays(make_app):
    dots = pf.Points([spot(A)], 9, "red", name="dots")
    app = make_app(flat_scene(dots))
    for positions, at in ((on_gpu([spot(B)] * 2), B), (on_gpu([spot(C)] * 2), C), ([spot(A)] * 2, A)):
        dots.positions = positions
        assert [picked(app, each) for each in (A, B, C)] == ["dots" if each == at else None for each in (A, B, C)]
        dots.update(1, colors="blue")
        assert (shown(app, at), dots.bounds is None) == ((0, 0, 255), at != A)
    dots.positions = pf.GpuArray(on_gpu([spot(A)]).buffer, 0)
    assert (dots.count, app.pick(*A)) == (0, None)


def test_what_cannot_be_done_with_a_gpu_array_is_refused():
    array = on_gpu(np.eye(3))
    geometry, dots = pf.Geometry(array), pf.Points(array)
    assert dots.positions is geometry.positions is copy.deepcopy(geometry).positions is array
    mapped = default_gpu().device.create_buffer(size=48, usage=USAGE, mapped_at_creation=True)
    for words, attempt in {
        "too short": lambda: pf.GpuArray(array.buffer, 4),
        "stride": lambda: pf.GpuArray(array.buffer, 1, 14),
        "count": lambda: pf.GpuArray(array.buffer, -1),
        "GPUBuffer": lambda: pf.GpuArray(np.eye(3), 3),
        "STORAGE": lambda: pf.GpuArray(default_gpu().buffer(48, wgpu.BufferUsage.VERTEX), 3),
        "unmap": lambda: pf.GpuArray(mapped, 3),
        "pairs": lambda: pf.Lines(array),
        "changed": lambda: dots.update(0, positions=(0, 0, 0)),
        "new Geometry": lambda: geometry.update(positions=np.eye(3)),
        "Instances": lambda: pf.Instances(geometry),
        "skinned": lambda: pf.DeformedMesh(geometry),
        "GpuArray": lambda: flat_scene(pf.Mesh(geometry)).pick_ray((0, 0, 5), (0, 0, -1)),
    }.items():
        with pytest.raises((TypeError, ValueError), match=words):
            attempt()
    with pytest.raises(AttributeError, match="count"):
        array.cont = 2


def test_a_destroyed_buffer_raises_and_the_app_goes_on(make_app):
    array = on_gpu([spot(A), spot(B)])
    app = make_app(flat_scene(pf.Points(array, name="dots"), card("c", C)))
    app.step()
    array.changed()
    array.buffer.destroy()
    for attempt in (app.step, array.changed, lambda: pf.GpuArray(array.buffer, 1)):
        with pytest.raises(ValueError, match="has been destroyed"):
            attempt()
    app.step()
    assert [picked(app, at) for at in (A, C)] == ["dots", "c"]


def test_a_buffer_of_another_device_raises_and_the_app_goes_on(make_app):
    device = default_gpu().device.adapter.request_device_sync()
    Gpu(device)  # on OpenGL this keeps it alive, which the other devices need
    app = make_app(flat_scene(pf.Points(on_gpu([spot(A), spot(B)], device=device)), card("c", C)))
    with pytest.raises(ValueError, match="another device"):
        app.step()
    app.step()
    assert ([picked(app, at) for at in (A, C)], shown(app, C)) == ([None, "c"], (255, 255, 255))


def test_changed_is_refused_on_another_thread(make_app):
    array = on_gpu([spot(A)])
    app = make_app(flat_scene(pf.Points(array)))
    app.step()
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="GpuArray"):
        pool.submit(array.changed).result()


def test_a_buffer_that_cannot_be_read_costs_the_frame_no_tap(make_app):
    array = on_gpu([spot(A)])
    app = make_app(flat_scene(pf.Points(array), card("c", C)))
    clicks = []
    app.scene.on("click").subscribe(lambda event: clicks.append(event.target.name))
    array.buffer.destroy()
    app.input.push(pf.PointerInput("down", *C), pf.PointerInput("up", *C))
    with pytest.raises(ValueError, match="has been destroyed"):
        app.step()
    assert clicks == ["c"]


def test_shaders_and_planes_work_on_positions_in_a_buffer(make_app):
    down = pf.Shader("fn displace(v: Vertex) -> Vertex { var o = v; o.position.y -= 60.0; return o; }", reach=60)
    array = on_gpu([spot(A), spot(B)])
    cards = pf.Instances(pf.plane(20, 20), pf.Material(shader=down), array, name="cards")
    app = make_app(flat_scene(cards, pf.Points(array, name="dots")))
    app.scene.clip_planes = (1, 0, 0, -120)
    places = A, B, (A[0], A[1] + 60), (B[0], B[1] + 60)
    assert [picked(app, at) for at in places] == [None, "dots", None, "cards"]
    assert [chosen.tolist() for chosen in app.select([(0, 0), (320, 240)]).values()] == [[1], [1]]


@pytest.mark.parametrize("distance", [5, 1.3], ids=["whole", "cut by the near plane and the sides"])
def test_a_gap_in_a_mesh_does_not_rely_on_nan_surviving_arithmetic(make_app, distance):
    """The shader turns NaN into a number, as Metal's fast maths may."""
    shader = pf.Shader("""
        fn displace(v: Vertex) -> Vertex {
            var out = v;
            let is_nan = (bitcast<vec3u>(v.position) << vec3u(1u)) > vec3u(0xff000000u);
            out.position = select(v.position, vec3f(2.0), is_nan);
            return out;
        }""")
    ball = pf.sphere(1.2, segments=24)
    is_gap = np.arange(len(ball.positions)) % 7 == 0
    broken = pf.Geometry(on_gpu(np.where(is_gap[:, None], np.nan, ball.positions)), ball.indices)
    whole = pf.Geometry(ball.positions, ball.indices[~is_gap[ball.indices].any(axis=1)])
    results = []
    for geometry in broken, whole:
        scene = pf.Scene()
        scene.camera = pf.PerspectiveCamera(fov=90, near=0.15, translation=(0.1, 0.2, distance))
        scene.add(pf.Mesh(geometry, pf.Material(unlit=True, double_sided=True, shader=shader)))
        app = make_app(scene)
        hits = app.pick_many([(x, y) for x in range(120, 200, 7) for y in range(80, 160, 7)])
        results.append((app.snapshot(), [hit is None for hit in hits]))
    assert np.array_equal(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]
    assert set(results[0][1]) == {True, False}
