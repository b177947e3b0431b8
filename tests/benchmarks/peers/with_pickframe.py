"""The benchmark scenes in pickframe."""

import math
from contextlib import contextmanager
from functools import partial

import pickframe as pf
from benchmarks import scenes
from benchmarks.peers.report import report_build
from benchmarks.peers.ways import Way, then_pick

KEEPS_AN_INDEX = True


def app_showing(nodes, **options):
    scene = pf.Scene()
    scene.camera = pf.PerspectiveCamera(fov=scenes.FOV, translation=scenes.EYE)
    for node in nodes:
        scene.add(node)
    return pf.App(scene, **{"headless": True, "size": scenes.SIZE, **options})


def field_app(centres, side, **options):
    cube, material = pf.box(side, side, side), pf.Material()
    return app_showing((pf.Mesh(cube, material, translation=centre) for centre in centres), **options)


def instances_app(centres, side, **options):
    return app_showing([pf.Instances(pf.box(side, side, side), translations=centres)], **options)


def points_app(centres, _side):
    return app_showing([pf.Points(centres, size=scenes.POINT_SIZE)])


def mesh_app(positions, indices):
    return app_showing([pf.Mesh(pf.Geometry(positions, indices=indices))])


def graph_app(ends):
    return app_showing([pf.Lines(ends)])


def assembly_nodes(parts):
    """A node for each part, in their order. The first holds all the others."""
    nodes, material = [], pf.Material()
    for parent, matrix, positions, indices in parts:
        node = pf.Node() if positions is None else pf.Mesh(pf.Geometry(positions, indices=indices), material)
        node.matrix = matrix
        nodes.append(node if parent is None else nodes[parent].add(node))
    return nodes


def assembly_app(parts):
    return app_showing(assembly_nodes(parts)[:1])


def build_field(centres, side):
    app = field_app(centres, side)
    return lambda position: (hit := app.pick(*position)) and hit.node.translation


def meshes_of(app):
    return [node for node in app.scene.children if isinstance(node, pf.Mesh)]


def finish_frame(app):
    app.step()
    app.device.queue.on_submitted_work_done_sync()


@contextmanager
def drawing_all(app):
    """Make the frame that is drawn within a whole one, by a slight change of the background."""
    app.scene.background = 0.11, 0.12, 0.14 + app.stats.draws % 2 / 100
    before = app.stats.drawn_pixels
    yield
    assert app.stats.drawn_pixels - before == math.prod(app.size), "the frame was not drawn whole"


def whole_frame(app):
    with drawing_all(app):
        finish_frame(app)


def node_picker(app, nodes=None):
    indices = {node: index for index, node in enumerate(nodes or meshes_of(app))}
    return lambda at: (hit := app.pick(*at)) and indices.get(hit.node, hit.instance)


def field_picks(centres, side):
    return {Way.PICKFRAME: node_picker(field_app(centres, side))}


def triangle_picker(app):
    return lambda at: (hit := app.pick(*at)) and hit.primitive


def terrain_picks(positions, indices):
    return {Way.PICKFRAME: triangle_picker(mesh_app(positions, indices))}


tube_picks = terrain_picks


def face_lasso(positions, indices):
    app = mesh_app(positions, indices)
    return Way.PICKFRAME, lambda polygon: app.select(polygon, faces=True)[meshes_of(app)[0]]


def graph_picks(ends):
    app = graph_app(ends)
    return {Way.PICKFRAME: lambda at: (hit := app.pick(*at)) and hit.instance}


def assembly_picks(parts):
    nodes = assembly_nodes(parts)
    return {Way.PICKFRAME: node_picker(app_showing(nodes[:1]), nodes)}


def node_mover(app):
    nodes = meshes_of(app)

    def move(places):
        for node, place in zip(nodes, places, strict=True):
            node.translation = place

    return move


def reshaper(app):
    return partial(setattr, meshes_of(app)[0].geometry, "positions")


def moved(centres, side):
    app = field_app(centres, side)
    return Way.PICKFRAME, then_pick(node_mover(app), node_picker(app))


def reshaped(positions, indices):
    app = mesh_app(positions, indices)
    return Way.PICKFRAME, then_pick(reshaper(app), triangle_picker(app))


def add_tooltip(app):
    """Add an overlay with a label, and give the label. Its y is that of the window, negated."""
    width, height = scenes.SIZE
    overlay = pf.Scene(pf.OrthographicCamera(height, translation=(width / 2, -height / 2, 1)))
    overlay.pickable = False
    app.add_view(overlay)
    return overlay.add(pf.Label("Point 123,456", size=18, background="black", translation=(200, -100, 0)))


def first_drawn(nodes):
    app = app_showing(nodes)
    finish_frame(app)
    return Way.PICKFRAME, node_picker(app, nodes)


def labels(centres, side, texts):
    return first_drawn([pf.Label(text, size=side / 5, translation=at) for at, text in zip(centres, texts, strict=True)])


def pictures(centres, side, images):
    quad, materials = pf.plane(0.9 * side, 0.9 * side), (pf.Material(texture=image, unlit=True) for image in images)
    return first_drawn([pf.Mesh(quad, each, translation=at) for at, each in zip(centres, materials, strict=True)])


def swarm(centres, side):
    cubes = pf.Instances(pf.box(side, side, side), translations=centres)
    pick = node_picker(app_showing([cubes]))

    def move_and_pick(moved, at):
        cubes.translations = moved
        return pick(at)

    return Way.PICKFRAME, move_and_pick


def orbit(centres, side, instanced):
    app = (instances_app if instanced else field_app)(centres, side)

    def draw(eye):
        app.scene.camera.translation = eye
        app.scene.camera.look_at((0, 0, 0))
        finish_frame(app)

    return {Way.PICKFRAME: draw}, node_picker(app)


if __name__ == "__main__":
    report_build(build_field)
