"""The benchmark scenes in vispy, with a visual for each cube."""

import numpy as np
from vispy import scene
from vispy.geometry import create_box

from benchmarks import scenes
from benchmarks.peers.trial import SOMEWHERE
from benchmarks.peers.ways import Way


def picks(meshes):
    """`meshes` maps each hit to its vertices and faces."""
    canvas = scene.SceneCanvas(size=scenes.SIZE, app="egl", dpi=96)
    view = canvas.central_widget.add_view()
    view.interactive = False
    hits = {scene.Mesh(vertices, faces, parent=view.scene): hit for hit, (vertices, faces) in meshes.items()}
    for visual in hits:
        visual.interactive = True
    view.camera = scene.TurntableCamera(scenes.FOV, elevation=0, azimuth=90, distance=scenes.EYE[2], up="+y")
    view.camera.center = (0, 0, 0)
    view.camera.depth_value = 10  # its default range wastes the depth buffer
    return {Way.VISPY: lambda at: hits.get(canvas.visual_at(at))}


def field_picks(centres, side):
    vertices, faces, _ = create_box(side, side, side)
    return picks({index: (vertices["position"] + np.float32(centre), faces) for index, centre in enumerate(centres)})


def terrain_picks(positions, indices):
    return picks({SOMEWHERE: (positions.astype(np.float32), indices.astype(np.uint32))})
