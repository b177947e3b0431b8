"""`mesh.face_colors`: each pixel shows the colour of the triangle that a pick finds there."""

import copy
import pickle

import numpy as np
import pytest

import pickframe as pf
from support.stage import card, flat_scene, shown, spot, work

gpu = pytest.mark.gpu

MIDDLE = (160, 120)
_SHIFT = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.x += 0.2 * v.position.y; return out; }"


def grid(cells=6, size=180):
    """A square whose triangles share their vertices, and are in no spatial order."""
    steps = np.linspace(-size / 2, size / 2, cells + 1)
    positions = np.stack([*np.meshgrid(steps, steps), np.zeros((cells + 1,) * 2)], -1).reshape(-1, 3)
    corners = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    indices = (corners + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])).reshape(-1, 3)
    return pf.Geometry(positions, np.random.default_rng(0).permutation(indices))


def palette(count, seed=0):
    return np.random.default_rng(seed).integers(40, 256, (count, 3), np.uint8)


def unlit(geometry, kind=pf.Mesh, material=None, **fields):
    return kind(geometry, material or pf.Material(unlit=True), **{"translation": spot(MIDDLE), **fields})


def assert_picture_shows_the_picked_faces(app):
    picture, checked = app.snapshot(), 0
    for x, y in np.random.default_rng(0).integers((70, 30), (250, 210), (40, 2)).tolist():
        around = picture[y - 1 : y + 2, x - 1 : x + 2, :3].astype(int)
        if (hit := app.pick(x + 0.5, y + 0.5)) and (around == around[1, 1]).all():
            colors = hit.node.face_colors
            assert around[1, 1] == pytest.approx(255 if colors is None else 255 * colors[hit.primitive, :3], abs=1)
            checked += 1
    assert checked >= 10


def morphed(geometry):
    return unlit(geometry, pf.DeformedMesh, morph_targets=[geometry.positions[:, (1, 0, 2)] / 4], morph_weights=[1])


def skinned(geometry):
    """A joint bends its right half upwards."""
    joints, share = [pf.Node(), pf.Node()], np.clip(geometry.positions[:, :1] / 90, 0, 1)
    skin = pf.Skin(joints, np.tile((0, 1), (len(share), 1)), np.hstack((1 - share, share)), [np.eye(4)] * 2)
    mesh = unlit(geometry, pf.DeformedMesh, skin=skin)
    for joint in joints:
        mesh.add(joint)
    joints[1].translation = 0, 30, 0
    return mesh


KINDS = {
    "plain": unlit,
    "morphed": morphed,
    "skinned": skinned,
    "seen from behind": lambda geometry: unlit(
        geometry, material=pf.Material(unlit=True, double_sided=True), scale=(-1, 1, -1)
    ),
    "displaced": lambda geometry: unlit(geometry, material=pf.Material(unlit=True, shader=pf.Shader(_SHIFT))),
    "cut": lambda geometry: unlit(geometry, clip_planes=[(1, 0, 0, 50)]),
    "mirrored": lambda geometry: unlit(geometry, scale=(-1, 1, 1)),
    "outlined": lambda geometry: unlit(geometry, outline="orange"),
    "layered": lambda geometry: unlit(geometry, material=pf.Material(unlit=True, layered=True)),
}


@gpu
@pytest.mark.parametrize("kind", KINDS)
def test_each_face_shows_its_colour_as_they_are_set_edited_and_dropped(make_app, kind):
    mesh = KINDS[kind](grid())
    scene = flat_scene(card("first in the page", (10, 10), size=4), mesh)
    app, late = make_app(scene), make_app(scene)
    plain = app.snapshot()
    mesh.face_colors = palette(72)
    assert_picture_shows_the_picked_faces(app)
    late.step()
    for seed in (1, 2):
        mesh.update(slice(seed, None, 3), face_colors=palette(24, seed))
        assert_picture_shows_the_picked_faces(app)
    assert np.array_equal(late.snapshot(), app.snapshot())
    mesh.face_colors = palette(72, 3)
    assert_picture_shows_the_picked_faces(app)
    mesh.face_colors = None
    assert np.array_equal(app.snapshot(), plain)


@gpu
def test_a_mesh_with_its_positions_on_the_gpu_shows_its_face_colours(make_app):
    app, source = make_app(flat_scene()), grid()
    buffer = app.device.create_buffer_with_data(data=source.positions.astype(np.float32), usage="STORAGE|COPY_SRC")
    geometry = pf.Geometry(pf.GpuArray(buffer, len(source.positions), stride=12), source.indices)
    app.scene.add(unlit(geometry, face_colors=palette(72)))
    assert_picture_shows_the_picked_faces(app)


@gpu
@pytest.mark.parametrize("finish", [{}, {"metalness": 1, "roughness": 0.4}, {"transmission": 0.5}])
def test_face_colours_are_lit_as_the_material_colour_is(make_app, finish):
    colored = pf.Mesh(pf.sphere(80), pf.Material("yellow", **finish), translation=spot(MIDDLE), face_colors="#80c0ff")
    plain = pf.Mesh(pf.sphere(80), pf.Material("#80c000", **finish), translation=spot(MIDDLE))
    first, second = (make_app(flat_scene(mesh)).snapshot().astype(int) for mesh in (colored, plain))
    assert first[120, 160, 1] > 50
    assert np.abs(first - second).max() <= 1


@gpu
def test_meshes_and_clones_that_share_a_geometry_keep_their_own_colours(make_app):
    geometry = grid(1, 20)
    places = [(15 + 30 * (number % 10), 20 + 30 * (number // 10)) for number in range(40)]
    meshes = [unlit(geometry, translation=spot(place)) for place in places]
    meshes[3].face_colors, meshes[4].face_colors = "red", "lime"
    app = make_app(flat_scene(*meshes))
    app.snapshot()
    twin = app.scene.add(meshes[3].clone())
    twin.translation = spot((160, 200))
    meshes[3].update([0, 1], face_colors="blue")
    assert [shown(app, place) for place in (*places[2:5], (160, 200))] == [
        (255, 255, 255),
        (0, 0, 255),
        (0, 255, 0),
        (255, 0, 0),
    ]
    app.scene.remove(meshes[4])
    app.scene.add(unlit(geometry, translation=spot(places[4])))  # it takes the same row
    assert shown(app, places[4]) == (255, 255, 255)


@gpu
def test_colours_follow_a_geometry_that_is_replaced_or_resized(make_app):
    mesh = unlit(grid(4), face_colors=palette(32))
    app, before = make_app(flat_scene(mesh)), mesh.face_colors
    app.snapshot()
    mesh.geometry = grid(5)
    assert np.array_equal(mesh.face_colors, np.vstack((before, np.ones((18, 4)))))
    assert_picture_shows_the_picked_faces(app)
    mesh.update(slice(40, 50), face_colors="red")
    assert_picture_shows_the_picked_faces(app)
    mesh.geometry.update(positions=grid(3).positions, indices=grid(3).indices)
    assert np.array_equal(mesh.face_colors, before[:18])
    assert_picture_shows_the_picked_faces(app)


@gpu
def test_colours_stay_right_when_their_mesh_moves_to_another_page(make_app):
    others = [unlit(grid(20, 1), translation=spot((5, 5))) for _ in range(40)]
    app = make_app(flat_scene(*others[:3], unlit(grid(), face_colors=palette(72)), *others[3:]))
    before = app.snapshot()[20:]
    for other in others:
        app.scene.remove(other)
        assert np.array_equal(app.snapshot()[20:], before)


@gpu
def test_a_label_and_a_shape_under_a_screen_camera_show_their_face_colours(make_app):
    scene = pf.Scene(background="black")
    scene.camera = pf.ScreenCamera()
    scene.add(unlit(pf.plane(180, 180), translation=(160, 120, 0), face_colors=["red", "blue"]))
    scene.add(pf.Label(" ", size=20, background="white", translation=(30, 30, 0), face_colors="lime"))
    app = make_app(scene)
    assert_picture_shows_the_picked_faces(app)
    assert shown(app, (30, 30)) == (0, 255, 0)


@gpu
def test_recolouring_a_few_faces_sends_only_those_and_needs_no_pick(make_app, monkeypatch):
    mesh = unlit(grid(150), face_colors="white")
    app = make_app(flat_scene(mesh))
    app.input.push(pf.PointerInput("move", *MIDDLE))
    app.step()
    sizes, write, before = [], app.device.queue.write_buffer, work(app)
    monkeypatch.setattr(app.device.queue, "write_buffer", lambda *given: (sizes.append(given[2].nbytes), write(*given)))
    mesh.update(np.r_[100:200, 40_000:40_100], face_colors="red")
    app.step()
    assert 800 <= sum(sizes) < 2000
    assert (work(app) - before).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("kind", "twin_of"),
    [(unlit, pf.Mesh.clone), (morphed, copy.deepcopy), (unlit, lambda each: pickle.loads(pickle.dumps(each)))],
)
def test_an_update_changes_no_copy_and_no_array_that_was_read(kind, twin_of):
    mesh = kind(grid(1))
    mesh.update([False, True], face_colors=(1, 0, 0))
    twin, read = twin_of(mesh), mesh.face_colors[1]
    mesh.update(1, face_colors="blue")
    twin.update(0, face_colors="black")
    assert mesh.face_colors.tolist() == [[1, 1, 1, 1], [0, 0, 1, 1]]
    assert twin.face_colors.tolist() == [[0, 0, 0, 1], [1, 0, 0, 1]]
    assert read.tolist() == [1, 0, 0, 1]
    assert not read.flags.writeable


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda mesh: setattr(mesh, "face_colors", ["red"] * 3), "face_colors has 3 entries, but 2 are needed"),
        (lambda mesh: setattr(mesh, "face_colors", (2, 0, 0)), "face_colors must be floats from 0 to 1"),
        (lambda mesh: setattr(mesh, "face_colors", "#ff000080"), "face_colors must be opaque"),
        (lambda mesh: mesh.update([0], face_colors=[(1, 0, 0, 0.5)]), "face_colors must be opaque"),
        (lambda mesh: mesh.update([0], face_colors=["red", "blue"]), "face_colors has 2 entries, but 1 are needed"),
        (lambda mesh: mesh.update([0, 2], face_colors="red"), "indices holds 2, which is out of range"),
        (lambda mesh: mesh.update([True], face_colors="red"), "indices is a mask of shape"),
    ],
)
def test_bad_face_colours_are_refused_and_change_nothing(edit, message):
    mesh = pf.Mesh(grid(1))
    with pytest.raises(ValueError, match=message):
        edit(mesh)
    assert mesh.face_colors is None
