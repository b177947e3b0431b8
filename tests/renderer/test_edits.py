"""An edit made after the first frame must leave no trace of what was there before."""

import numpy as np
import pytest

import pickframe as pf
from support.clutter import clutter, pixel_centres, random_transform, shapes
from support.stage import A, B, C, card, flat_scene, picked, shown, spot, walk

pytestmark = pytest.mark.gpu

TRANSFORM = ("translation", "rotation", "scale", "scale_orientation", "center")
NODE_FIELDS = ("name", *TRANSFORM, "visible", "pickable", "alpha")
MATERIAL_FIELDS = ("color", "texture", "unlit", "double_sided", "layered", "pick_alpha")


def fields(thing, names):
    return {name: getattr(thing, name) for name in names}


def rebuilt(node):
    """A tree of new nodes and materials with the same fields."""
    own = fields(node, NODE_FIELDS)
    if isinstance(node, pf.Scene):
        camera = pf.PerspectiveCamera(**fields(node.camera, (*TRANSFORM, "fov", "near", "far")))
        copy = pf.Scene(camera=camera, background=node.background, **own)
    elif isinstance(node, pf.Mesh):
        copy = pf.Mesh(node.geometry, pf.Material(**fields(node.material, MATERIAL_FIELDS)), **own)
    else:
        copy = pf.Node(**own)
    for child in node.children:
        copy.add(rebuilt(child))
    return copy


def edit_at_random(rng, scene, nodes, geometries):
    """Change one thing about `nodes`, which may be in the scene or out of it for now."""

    def one_of(things):
        return things[rng.integers(len(things))]

    meshes = [node for node in nodes if isinstance(node, pf.Mesh)]
    node, mesh = one_of(nodes), one_of(meshes)
    match rng.integers(8):
        case 0:
            setattr(node, *one_of(list(random_transform(rng).items())))
        case 1:
            field = one_of(["visible", "pickable"])
            setattr(node, field, not getattr(node, field))
        case 2:
            node.alpha = one_of([0.01, 0.5, 1])
        case 3:
            changes = {
                "color": (*rng.random(3), one_of([0.4, 1])),
                "texture": one_of([None, rng.integers(0, 256, (4, 4, one_of([3, 4])), np.uint8)]),
                "pick_alpha": one_of([0, 0.6]),
            } | {flag: not getattr(mesh.material, flag) for flag in ("unlit", "double_sided", "layered")}
            setattr(mesh.material, *one_of(list(changes.items())))
        case 4:
            setattr(mesh, *one_of([("material", one_of(meshes).material), ("geometry", one_of(geometries))]))
        case 5 if mesh.parent is not None:
            mesh.parent.remove(mesh)
        case 6:
            below = list(walk(node))
            one_of([scene, *(other for other in nodes if other not in below)]).add(node)
        case _:
            new = pf.Mesh(one_of(geometries), mesh.material, name=f"new {len(nodes)}", **random_transform(rng))
            nodes.append(one_of([scene, node]).add(new))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_an_edited_scene_looks_and_picks_like_one_built_afresh(make_app, seed):
    rng = np.random.default_rng(seed)
    scene, geometries = clutter(rng, 24), shapes(rng)
    nodes = [node for node in walk(scene) if isinstance(node, pf.Mesh) or type(node) is pf.Node]
    app = make_app(scene, size=(160, 120))
    hits = 0
    for _ in range(4):
        for _ in range(15):
            rng.choice([app.step, lambda: app.pick(80, 60), lambda: None])()
            edit_at_random(rng, scene, nodes, geometries)
        fresh = make_app(rebuilt(scene), size=(160, 120))
        assert np.abs(app.snapshot().astype(int) - fresh.snapshot()).max() <= 1
        for position in pixel_centres(rng, 30, (160, 120)):
            assert picked(app, position) == picked(fresh, position)
            hits += picked(app, position) is not None
    assert hits > 10


def test_editing_a_shared_material_changes_every_mesh_that_has_it(make_app):
    a, b, c = card("a", A), card("b", B), card("c", C)
    b.material = a.material
    app = make_app(flat_scene(a, b, c))
    app.step()
    a.material.color = "red"
    assert [shown(app, at) for at in (A, B, C)] == [(255, 0, 0), (255, 0, 0), (255, 255, 255)]


def test_meshes_made_without_a_material_do_not_share_one():
    first, second = (pf.Mesh(pf.box(1, 1, 1)) for _ in range(2))
    before = second.material.color
    first.material.color = "red"
    assert second.material.color == before


def test_two_apps_on_one_scene_each_see_every_edit_and_the_scene_outlives_them(make_app):
    node = card("card", A)
    scene = flat_scene(node)
    first, second = make_app(scene), make_app(scene)
    for app in (first, second):
        app.step()
    node.translation = spot(B)
    first.step()
    node.material.color = "red"
    for app in (first, second):
        assert (picked(app, A), picked(app, B), shown(app, B)) == (None, "card", (255, 0, 0))
    first.close()
    node.translation = spot(C)
    for app in (second, make_app(scene)):
        assert (picked(app, B), picked(app, C), shown(app, C)) == (None, "card", (255, 0, 0))


def test_a_node_moved_to_another_scene_is_seen_there_alone(make_app):
    node, other = card("card", A), flat_scene()
    old, new = make_app(flat_scene(node)), make_app(other)
    assert (picked(old, A), picked(new, A)) == ("card", None)
    other.add(node)
    assert (picked(old, A), shown(old, A)) == (None, (0, 0, 0))
    assert (picked(new, A), shown(new, A)) == ("card", (255, 255, 255))


@pytest.mark.parametrize("look", [{"color": "#ffffff80"}, {"layered": True}])
def test_a_blended_mesh_is_redrawn_with_a_geometry_that_the_scene_already_holds(make_app, look):
    def build(swapped):
        scene, ball = pf.Scene(), pf.sphere(0.5)
        scene.add(pf.Mesh(ball, translation=(2, 0, 0)))
        return scene, ball, scene.add(pf.Mesh(ball if swapped else pf.box(), pf.Material(**look)))

    scene, ball, mesh = build(swapped=False)
    app = make_app(scene)
    app.step()
    mesh.geometry = ball
    assert (app.snapshot() == make_app(build(swapped=True)[0]).snapshot()).all()
