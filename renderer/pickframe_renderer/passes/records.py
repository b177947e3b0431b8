"""Rows in the layout of `Pose` and `Look` in scene.wgsl. They are made as they are sent, and not kept."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.table import RowTable

POSE_BYTES = 64
LOOK_BYTES = 48


def poses(rows: RowTable, span: slice) -> Array:
    world, shape = rows.world[span], rows.shape[span]
    records = np.empty((len(world), 4, 4), np.float32)
    records[:, :3] = world
    translations = world[:, :3, 3]
    origins = rows.shapes.facts["origin"].take(shape, 0)
    if origins.any():
        translations = translations + matrices.apply(world[:, :3, :3], origins)
    records[:, :3, 3], records[:, 3, :3] = matrices.split(translations)
    records[:, 3, 3] = rows.shapes.facts["size"].take(shape)
    return records


def looks(rows: RowTable, span: slice) -> Array:
    material = rows.materials.facts.take(rows.material[span])
    records = np.zeros((len(material), LOOK_BYTES // 4), np.float32)
    records[:, :4], records[:, 4] = material["color"], rows.alpha[span]
    records[:, 5], records[:, 6] = material["pick_alpha"], material["cutoff"]
    words = records.view(np.uint32)
    words[:, 7], words[:, 8] = material["style"], rows.scope[span]
    return words
