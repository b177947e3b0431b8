"""The GPU's memory for meshes follows those that are alive, and moving them about in it changes nothing seen."""

import gc

import numpy as np
import pytest
import wgpu

import pickframe as pf

pytestmark = pytest.mark.gpu

SIZE = 160, 120


def buffer_bytes():
    gc.collect()
    return wgpu.diagnostics.object_counts.get_dict()["Buffer"]["resource_mem"]


def new_scene():
    """One unit is ten pixels."""
    return pf.Scene(pf.OrthographicCamera(12, translation=(0, 0, 5)))


def sheet(vertices):
    """A triangle, with many vertices that it does not use."""
    positions = np.zeros((vertices, 3))
    positions[-2:] = (1, 0, 0), (0, 1, 0)
    return pf.Geometry(positions, indices=[(0, vertices - 2, vertices - 1)])


def place(number):
    return number % 14 - 6.5, 4.5 - number // 14, 0


def pixel(node):
    x, y, _ = node.translation
    return 80 + 10 * x + 1, 60 - 10 * y - 2


def assert_as_a_new_app_has_it(make_app, app, nodes):
    """The new one uploads every mesh afresh."""
    hits = [app.pick(*pixel(node)) for node in nodes]
    assert [hit.node for hit in hits] == nodes
    fresh = make_app(app.scene, size=SIZE)
    assert [hit.primitive for hit in hits] == [fresh.pick(*pixel(node)).primitive for node in nodes]
    assert np.array_equal(app.snapshot(), fresh.snapshot())


@pytest.mark.parametrize("way", ["replaced", "of varying size", "resized in place"])
def test_boxes_added_while_another_mesh_keeps_changing_cost_only_their_own_memory(make_app, way):
    scene = new_scene()
    changing = scene.add(pf.Mesh(sheet(5000), translation=(0, -5, 0)))
    app, boxes, used = make_app(scene, size=SIZE), [], []
    for frame in range(60):
        geometry = sheet(5000 if way == "replaced" else 3000 + frame * 1237 % 4000)
        if way == "resized in place":
            changing.geometry.update(positions=geometry.positions, indices=geometry.indices)
        else:
            changing.geometry = geometry
        if frame % 2 == 0:
            boxes.append(scene.add(pf.Mesh(pf.box(0.5 + frame / 300, 0.6, 0.6), translation=place(len(boxes)))))
        assert app.pick(*pixel(changing)).node is changing
        if frame in (9, 59):
            used.append(buffer_bytes())
    assert used[1] - used[0] < 1.5e6  # a page for each box would be 7 MB or more
    assert_as_a_new_app_has_it(make_app, app, [*boxes, changing])


@pytest.mark.parametrize("at_once", [400, 40])
def test_removing_most_of_many_small_meshes_frees_their_memory(make_app, at_once):
    scene = new_scene()
    app = make_app(scene, size=SIZE)
    app.pick(0, 0)
    empty = buffer_bytes()
    nodes = [scene.add(pf.Mesh(sheet(1000), translation=place(number // 100))) for number in range(400)]
    app.pick(0, 0)
    full, kept = buffer_bytes(), nodes[::100]
    for number, node in enumerate(nodes, 1):
        if node not in kept:
            scene.remove(node)
        if number % at_once == 0:
            app.pick(0, 0)
    assert buffer_bytes() - empty < (full - empty) / 10
    assert_as_a_new_app_has_it(make_app, app, kept)


def test_every_kind_of_mesh_looks_and_picks_the_same_in_every_view_and_app_after_it_has_moved(make_app):
    scene, ball = new_scene(), pf.sphere(0.45)
    apps = [make_app(scene, size=SIZE) for _ in range(2)]
    apps[0].add_view(scene, rect=(0, 60, 80, 60))
    positions = np.array([(-0.4, -0.4, 0, 0), (0.9, -0.4, 0, 0), (-0.4, 0.9, 0, 0)], np.float32)
    buffer = apps[0].device.create_buffer_with_data(data=positions, usage=wgpu.BufferUsage.STORAGE)
    by_index = pf.Shader("fn displace(v: Vertex) -> Vertex { var w = v; w.position.y += f32(v.index) / 99; return w; }")
    kept = [
        pf.Mesh(ball),
        pf.Instances(ball, translations=[(0, 0, 0), (0, -1, 0)]),
        pf.Mesh(pf.box(0.8, 0.8, 0.8), pf.Material(shader=by_index)),
        pf.Mesh(pf.Geometry(pf.GpuArray(buffer, 3), indices=[(0, 1, 2)])),
        pf.DeformedMesh(card := pf.plane(0.3, 0.3), morph_targets=[card.positions * 2], morph_weights=[1]),
    ]
    passing = scene.add(pf.Node(visible=False))
    for number, node in enumerate(kept):
        node.translation = place(2 * number)
        for _ in range(8):
            passing.add(pf.Mesh(sheet(9000)))
        scene.add(node)

    def seen(app):
        return app.snapshot().tobytes(), [((hit := app.pick(*pixel(node))).node, hit.primitive) for node in kept]

    before, full = list(map(seen, apps)), buffer_bytes()
    assert [node for node, _ in before[0][1]] == kept
    scene.remove(passing)
    assert list(map(seen, apps)) == before
    assert buffer_bytes() < full - 40e6


def test_meshes_that_arrive_among_passing_ones_share_a_few_draws(make_app, monkeypatch):
    scene = new_scene()
    changing, app = scene.add(pf.Mesh(sheet(5000))), make_app(scene, size=SIZE)
    for number in range(300):
        scene.add(pf.Mesh(pf.box(), translation=place(number % 100)))
        if number % 10 == 0:
            changing.geometry = sheet(5000)
            app.pick(0, 0)
    draws, kind = [], wgpu.backends.wgpu_native.GPURenderPassEncoder
    draw = kind.draw
    monkeypatch.setattr(kind, "draw", lambda *arguments: (draws.append(arguments), draw(*arguments)))
    app.snapshot()
    assert 0 < len(draws) <= 8
