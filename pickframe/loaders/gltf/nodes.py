"""Builds pickframe nodes from a glTF file's default scene."""

import math
from functools import cache, partial

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors
from pickframe.loaders.gltf.animations import AnimationReader
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.deforming import Deformer
from pickframe.loaders.gltf.draco import decode_draco
from pickframe.loaders.gltf.hierarchy import Hierarchy, transform
from pickframe.loaders.gltf.lights import expose, read_light
from pickframe.loaders.gltf.materials import read_materials
from pickframe.loaders.gltf.meshes import Maker, Meshes, read_instances
from pickframe.loaders.gltf.schema import item
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.progress import Progress
from pickframe.scene import Instances, Lines, Mesh, Node, OrthographicCamera, PerspectiveCamera, Points
from pickframe_renderer import Material
from pickframe_renderer.limits import LIGHTS, refuse_past

_DEFAULT_FAR_RATIO = 1e7
"""The ratio of the far plane's distance to the near plane's, for a camera with an infinite projection."""

_WIDEST_FOV = 179.0


def read_gltf(folder: ModelFolder, budget: Budget, progress: Progress, faults: list[str]) -> Node:
    """The default scene under one new node. A file without scenes gives all its nodes."""
    container = Container(folder, budget)
    document = container.document
    accessors = Accessors(container)
    hierarchy = Hierarchy(container, accessors)

    uses = [mesh for index in hierarchy.order if (mesh := document.nodes[index].mesh) is not None]
    sizes = [len(item(document.meshes, mesh, "mesh").primitives) for mesh in uses]
    refuse_past(MAX_NODES, len(hierarchy.order) + sum(size for size in sizes if size > 1), "nodes")
    lights = sum(document.nodes[index].extensions.punctual.light is not None for index in hierarchy.order)
    refuse_past(LIGHTS, lights, "lights")
    decode_draco(container, used_meshes := dict.fromkeys(uses))
    deformer = Deformer(container, accessors, hierarchy, faults.append)
    materials = dict.fromkeys(part.material for mesh in used_meshes for part in document.meshes[mesh].primitives)
    meshes = Meshes(container, accessors, deformer, read_materials(container, materials, progress, faults))

    # All the data is read before any node is made, so that a refusal comes early.
    contents: dict[int, list[Maker]] = {}
    hidden: set[int] = set()
    selectable: set[int] = set()
    for index, share in progress.shares(hierarchy.order, 0.65, 0.85):
        source = document.nodes[index]
        if index in hidden or not source.extensions.visibility.visible:
            hidden.update((index, *source.children))
        if index in selectable or source.extensions.selectability == schema.Selectability(selectable=True):
            selectable.update((index, *source.children))
        makers = contents[index] = []
        with located(_label(index, source)):
            if source.mesh is not None:
                instances = read_instances(source, document, accessors)
                makers += meshes.parts(index, source.mesh, hierarchy.joints(index), instances, share)
            if source.camera is not None:
                makers.append(_camera(item(document.cameras, source.camera, "camera")))
            if (used := source.extensions.punctual.light) is not None:
                makers.append(read_light(item(document.extensions.punctual.lights, used, "light")))

    # Leaves first: a parent that has no ancestors yet takes a child in constant time.
    made: dict[int, Node] = {}
    hit_area = cache(_hit_area)
    for index in progress.over(hierarchy.order[::-1], 0.85, 0.95):
        source = document.nodes[index]
        with located(_label(index, source)):
            made[index] = _node(source, contents[index], index in hidden)
        if index in selectable:
            for part in made[index].walk():
                if isinstance(part, Mesh | Instances | Points | Lines):
                    part.material = hit_area(part.material)
        for child in source.children:
            made[index].add(made[child])
    model = Node()
    for root in hierarchy.roots:
        model.add(made[root])
    deformer.give_skins(made)
    if animations := AnimationReader(container, accessors, made, deformer.morphed).read(faults.append, progress):
        model.animations = animations
    if lights:
        expose(model)
    return model


def _label(index: int, source: schema.Node) -> str:
    return f"node {index} ({quoted(source.name)})" if source.name else f"node {index}"


def _node(source: schema.Node, contents: list[Maker], hidden: bool) -> Node:
    """Make a node. A single primitive, camera or light is the node itself, and several become unnamed children."""
    fields = {"name": source.name, **transform(source)}
    if not source.extensions.visibility.visible:
        fields["visible"] = False
    if (selectability := source.extensions.selectability) is not None:
        fields["pickable"] = selectability.selectable
        # Hidden, yet marked selectable: that is how a file makes an invisible hit area.
        fields["pick_when_hidden"] = hidden and selectability.selectable
    if len(contents) == 1:
        return contents[0](**fields)
    node = Node(**fields)
    for make in contents:
        node.add(make())
    return node


def _hit_area(material: Material) -> Material:
    """A copy that is hit however clear it is, since that is a file's other way to make an invisible hit area."""
    return material.copy(pick_alpha=0)


def _camera(camera: schema.Camera) -> Maker:
    """The window decides the aspect ratio, so only the vertical extent is kept."""
    if camera.type == "perspective" and (lens := camera.perspective) is not None:
        far = lens.znear * _DEFAULT_FAR_RATIO if lens.zfar is None else lens.zfar
        return partial(PerspectiveCamera, fov=_degrees(lens.yfov), near=lens.znear, far=far)
    if camera.type == "orthographic" and (box := camera.orthographic) is not None:
        return partial(OrthographicCamera, height=2 * abs(box.ymag), near=box.znear, far=box.zfar)
    raise ValueError(f"its camera has no {camera.type} settings")


def _degrees(yfov: float) -> float:
    """A number past a full turn is from an exporter that wrote degrees. A view too wide to project is narrowed."""
    degrees = yfov if yfov > math.tau else math.degrees(yfov)
    return degrees if degrees < 180 else _WIDEST_FOV
