"""The benchmark scenes in pickframe."""

import pickframe as pf
from benchmarks import scenes
from benchmarks.peers.report import report_build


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


def build_field(centres, side):
    app = field_app(centres, side)
    return lambda position: (hit := app.pick(*position)) and hit.node.translation


if __name__ == "__main__":
    report_build(build_field)
