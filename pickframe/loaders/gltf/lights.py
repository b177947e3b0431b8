"""Reads the lights of KHR_lights_punctual, and scales them as a camera's automatic exposure would.

Exporters disagree about units by a factor of a thousand. So a file's lights keep their ratios, and are scaled together
to suit its surfaces. They shine on nothing else.
"""

import math
from functools import partial

import numpy as np

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.materials import encode_srgb
from pickframe.loaders.gltf.meshes import Maker
from pickframe.scene import DirectionalLight, Instances, Mesh, Node, PointLight
from pickframe.scene.core.tree import flushed_tree
from pickframe.scene.nodes.lights import Light, light_data
from pickframe.scene.systems.lighting import confine_lights
from pickframe_renderer import quaternions
from pickframe_renderer.limits import MAGNITUDE
from pickframe_renderer.resources.lights import LightData, LightKind

_SHARE = 0.7  # of the light on a model. The scene's default lighting gives the rest: see DEFAULT_LIGHT in finish.wgsl.
_MESHES, _SAMPLES = 64, 2048
_BRIGHT = 95  # a percentile, so that one hot spot beside a bulb does not darken all the rest


def read_light(source: schema.Light) -> Maker:
    """The light in the file's own units, until `expose`."""
    fields = tuple(encode_srgb(np.array(source.color, np.float64)).tolist()), source.intensity
    if source.type == "directional":
        return partial(DirectionalLight, *fields)
    cone = (source.spot.inner_cone_angle, source.spot.outer_cone_angle) if source.type == "spot" else None
    return partial(PointLight, *fields, range=source.range, cone=cone)


def expose(model: Node) -> None:
    """Scale the model's lights to bring its brightest parts to about 1, and confine them to it."""
    tree = flushed_tree(model)
    world, visible = tree.table.world, tree.table.visible
    lights = [node for node in model.walk() if isinstance(node, Light)]
    shining = [node for node in lights if visible[tree.row_of(node)]]
    # With every light hidden, expose for when they are shown.
    sources = [light_data(node, world[tree.row_of(node)]) for node in shining or lights]
    meshes = [node for node in model.walk() if isinstance(node, Mesh | Instances) and visible[tree.row_of(node)]]
    meshes = meshes[:: math.ceil(len(meshes) / _MESHES) or 1]
    samples = [_sample(mesh, world[tree.row_of(mesh)], _SAMPLES // len(meshes)) for mesh in meshes]
    points = np.concatenate([np.empty((0, 3)), *samples])
    arriving = sum((_arriving(light, points) for light in sources), np.zeros((len(points), 3))).max(axis=1)
    lit = arriving[np.isfinite(arriving) & (arriving > 0)]
    level = float(np.percentile(lit, _BRIGHT)) if len(lit) else max(max(light.color) for light in sources)
    for node in lights:
        node.intensity = min(node.intensity * _SHARE / (level or 1), MAGNITUDE)
    confine_lights(model)


def _sample(mesh: Mesh | Instances, world: Floats, count: int) -> Floats:
    """World points on the mesh's triangles, the same each time."""
    positions, indices = mesh.geometry.positions, mesh.geometry.indices
    triangles = np.reshape(np.arange(len(positions)) if indices is None else indices, (-1, 3))
    if not len(triangles) or (isinstance(mesh, Instances) and not mesh.count):
        return np.empty((0, 3))
    random = np.random.default_rng(0)
    corners = positions[triangles[random.integers(len(triangles), size=count)]]
    local = np.einsum("nc,ncx->nx", random.dirichlet((1, 1, 1), count), corners)
    if isinstance(mesh, Instances):
        chosen = random.integers(mesh.count, size=count)
        turns = quaternions.to_matrices(mesh.rotations[chosen])
        local = np.einsum("nij,nj->ni", turns, local * mesh.scales[chosen]) + mesh.translations[chosen]
    points: Floats = local @ world[:, :3].T + world[:, 3]
    return points


def _arriving(light: LightData, points: Floats) -> Floats:
    """The light on a surface at each point that faces the light, as lighting.wgsl works it out."""
    strength = np.ones(len(points))
    if light.kind is LightKind.POINT:
        offset = np.subtract(light.position, points)
        distance = np.linalg.norm(offset, axis=1)
        strength = np.clip(1 - (distance / (light.range or math.inf)) ** 4, 0, 1) / distance**2
        if light.cone:
            inner, outer = np.cos(light.cone)
            strength *= np.clip((offset @ light.to_light / distance - outer) / max(inner - outer, 1e-3), 0, 1) ** 2
    return np.outer(strength, light.color)
