"""The benchmark scenes in pickframe."""

import pickframe as pf
from benchmarks import scenes
from benchmarks.peers.report import report_build
from benchmarks.peers.ways import Way

KEEPS_AN_INDEX = True


def app_showing(nodes, **options):
    scene = pf.Scene()
    scene.camera = pf.PerspectiveCamera(fov=scenes.FOV, translation=scenes.EYE)
    for node in nodes:
        scene.add(node)
    return pf.App(scene, headless=True, size=scenes.SIZE, **options)


def field_app(centres, side, **options):
    cube, material = pf.box(side, side, side), pf.Material()
    return app_showing((pf.Mesh(cube, material, translation=centre) for centre in centres), **options)


def instances_app(centres, side, **options):
    return app_showing([pf.Instances(pf.box(side, side, side), translations=centres)], **options)


def points_app(centres, _side):
    return app_showing([pf.Points(centres, size=3)])


def terrain_app(positions, indices):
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


def cube_picker(app):
    indices = {node: index for index, node in enumerate(n for n in app.scene.children if isinstance(n, pf.Mesh))}
    return lambda at: (hit := app.pick(*at)) and indices.get(hit.node, hit.instance)


def field_picks(centres, side):
    return {Way.PICKFRAME: cube_picker(field_app(centres, side))}


def terrain_picks(positions, indices):
    app = terrain_app(positions, indices)
    return {Way.PICKFRAME: lambda at: (hit := app.pick(*at)) and hit.primitive}


def swarm(centres, side):
    cubes = pf.Instances(pf.box(side, side, side), translations=centres)
    pick = cube_picker(app_showing([cubes]))

    def move_and_pick(moved, at):
        cubes.translations = moved
        return pick(at)

    return Way.PICKFRAME, move_and_pick


def orbit(centres, side, instanced):
    app = (instances_app if instanced else field_app)(centres, side)

    def draw(eye):
        app.scene.camera.translation = eye
        app.scene.camera.look_at((0, 0, 0))
        app.step()
        app.device.queue.on_submitted_work_done_sync()

    return {Way.PICKFRAME: draw}, cube_picker(app)


if __name__ == "__main__":
    report_build(build_field)
