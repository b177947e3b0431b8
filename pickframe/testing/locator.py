"""Finding a pixel at which a node can really be hit, or saying why there is none."""

import difflib
import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pickframe.app import App, engine_of, picker_of
from pickframe.app.logged_hits import find_node, node_path
from pickframe.picking.backend import ELEMENT, OBJECT, Query
from pickframe.picking.host_backend import HostBackend
from pickframe.picking.id_backend import IdPassBackend
from pickframe.picking.pick_point import PickPoint
from pickframe.scene import DeformedMesh, Hit, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.nodes.host_layer import has_host_id
from pickframe.scene.systems.markers import host_layers
from pickframe.scene.systems.upright import shown_drawable
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array, Vec2
from pickframe_input import Device

__tracebackhide__ = True  # pytest then points at the test's own line

_TRIES = 48  # positions in one view; an overlay or a finger's radius may take some that the view itself shows
_DEEP_ENOUGH = 16  # pixels from a node's edge


class AimError(AssertionError):
    """The driver cannot find a target, or cannot hit it."""


def named(app: App, name: str) -> Node:
    """The node with this name, or if there is none, the one that has it as its path in a log."""
    nodes = [node for scene in dict.fromkeys(view.scene for view in app.views) for node in scene.walk()]
    found = [node for node in nodes if node.name == name]
    if not found and "/" in name and (node := find_node(name, app.views)) is not None:
        return node
    if len(found) > 1:
        path = node_path(found[0], app.views)
        raise AimError(f"{len(found)} nodes are named {name!r}: pass the node itself, or a path such as {path!r}")
    if not found:
        near = difflib.get_close_matches(name, {node.name for node in nodes if node.name}, n=5)
        raise AimError(f"no node is named {name!r}" + (f"; near matches: {', '.join(map(repr, near))}" if near else ""))
    return found[0]


def name_for(app: App, node: Node) -> str | None:
    """What `named` finds the node by: its name if no other has it, or else its path, unless that is another's name."""
    for text in filter(None, (node.name, node_path(node, app.views))):
        with suppress(AimError):
            if named(app, text) is node:
                return text
    return None


@dataclass(frozen=True)
class Goal:
    """A node's own surface, or one instance of it; or with `below`, that of any node at or under it.

    With `below`, a joint also has the part of a skin where it has the most weight.
    """

    node: Node
    instance: int | None
    below: bool

    def __str__(self) -> str:
        return repr(self.node) if self.instance is None else f"instance {self.instance} of {self.node!r}"

    def is_met_by(self, hit: Hit | None) -> bool:
        return hit is not None and (self.includes(hit.node, hit.instance) or (self.below and hit.joint is self.node))

    def may_include(self, node: Node, instance: int | None) -> bool:
        """As `includes`, where None stands for any of the node's instances."""
        return self.includes(node, self.instance if instance is None else instance)

    def includes(self, node: Node, instance: int | None) -> bool:
        return self.instance in (None, instance) and (self.node in lineage(node) if self.below else node is self.node)


def pressed_at(app: App, position: Vec2, device: Device | None) -> Hit | None:
    """What a press of that device would hit, since a node may respond to some only. None stands for an exact point."""
    with engine_of(app).querying():
        return picker_of(app).pick([PickPoint(*position, _radius_of(app, device), device=device)])[0][0]


def _radius_of(app: App, device: Device | None) -> float:
    if device is None:
        return 0.0
    return app.touch_radius if device is Device.TOUCH else app.mouse_radius


def places(app: App, node: Node, instance: int | None, device: Device | None) -> Iterator[tuple[Vec2, Goal]]:
    """Positions at which a press of that device hits the node, best first. With none, AssertionError says why.

    Positions on its children come last, since a child may well be a control of its own.
    """
    views = [view for view in reversed(picker_of(app).views) if view.tree.contains(node)]
    drawable = shown_drawable(node)
    is_drawn = drawable.count if drawable else any(host_layers(view.tree) for view in views)
    goals = [Goal(node, instance, False)] if instance is not None or is_drawn else []
    if instance is None and (node.children or not goals):
        goals.append(Goal(node, None, True))
    if not views:
        raise AimError(f"{goals[0]} is not in a scene that the app shows")
    if instance is not None and drawable and not 0 <= instance < (count := drawable.count * drawable.has_elements):
        raise AimError(f"there is no {goals[0]}, which has {count}")
    found = False
    for goal, view in itertools.product(goals, views):
        for position in _positions(app, view, goal):
            if goal.is_met_by(pressed_at(app, position, device)):
                found = True
                yield position, goal
    if not found:
        raise AimError(f"{goals[-1]} cannot be hit: {_why_not(app, views[0], goals[-1], device)}")


def _positions(app: App, view: Viewport, goal: Goal) -> Iterator[Vec2]:
    if goal.below:
        for mesh in _skinned_by(view, goal.node):
            yield from filter(None, map(view.project, _points_of_joint(mesh, goal.node)))
    if goal.instance is None and (bounds := goal.node.bounds) and (centre := view.project(np.mean(bounds, axis=0))):
        yield centre
    if view.has_pixels():
        yield from deepest(view, shown_mask(app, Query(view, [view.visible_box()]), goal))


def _skinned_by(view: Viewport, joint: Node) -> list[DeformedMesh]:
    meshes = (node for node in view.tree.nodes if isinstance(node, DeformedMesh))
    return [mesh for mesh in meshes if mesh.skin and joint in mesh.skin.joints]


def _points_of_joint(mesh: DeformedMesh, joint: Node) -> Array:
    """World points on the triangles where a joint has the most weight: their middle, and then some spread over them."""
    skin, posed = mesh.skin, mesh.posed_geometry()
    if skin is None or len(skin.indices) != len(posed.positions):
        return np.zeros((0, 3))
    strongest = np.take_along_axis(skin.indices, skin.weights.argmax(axis=1)[:, None], 1)[:, 0]
    is_ours = np.array([each is joint for each in skin.joints]).take(strongest)
    triangles = (np.arange(len(is_ours)) if posed.indices is None else posed.indices).reshape(-1, 3)
    triangles = triangles[is_ours[triangles].any(axis=1)]
    if not len(triangles):
        return np.zeros((0, 3))
    shares = (1 + 4 * is_ours[triangles])[..., None]  # lean towards the joint's own corners
    points = (posed.positions[triangles] * shares).sum(axis=1) / shares.sum(axis=1)
    spread = np.random.default_rng(0).permutation(len(points))[:_TRIES]
    return np.asarray(mesh.local_to_world(np.vstack((points.mean(axis=0), points[spread]))))


def shown_mask(app: App, query: Query, goal: Goal) -> Array:
    """The mask of the pixels in the query's box at which the goal is on top."""
    tile = picker_of(app).tiles([query])[0][0]
    objects = tile.pixels[..., OBJECT]
    present = np.bincount(objects.ravel())[1:].nonzero()[0] + 1
    mask: Array = np.isin(objects, [n for n in present.tolist() if goal.includes(tile.node(n), goal.instance)])
    return mask if goal.instance is None else mask & (tile.pixels[..., ELEMENT] == goal.instance)


def deepest(view: Viewport, mask: Array) -> list[Vec2]:
    """Some positions in a mask: the farthest from its edges, and then others spread over all of it."""
    core = mask
    for _ in range(_DEEP_ENOUGH):
        wide = np.pad(core, 1)
        inner = core & wide[:-2, 1:-1] & wide[2:, 1:-1] & wide[1:-1, :-2] & wide[1:-1, 2:]
        if not inner.any():
            break
        core = inner
    inside, anywhere = np.argwhere(core), np.argwhere(mask)
    if not len(inside):
        return []
    middle = inside[np.square(inside - inside.mean(axis=0)).sum(axis=1).argmin()]
    spread = np.random.default_rng(0).permutation(len(anywhere))[:_TRIES]
    corner = np.add(view.box[:2], view.visible_box()[:2])
    positions = (np.vstack((middle, anywhere[spread]))[:, ::-1] + corner + 0.5) / view.pixel_ratio
    return [(x, y) for x, y in positions.tolist()]


def _why_not(app: App, view: Viewport, goal: Goal, device: Device | None) -> str:
    node = goal.node
    picker = picker_of(app)
    # An added backend may draw any node.
    is_known = all(isinstance(each, IdPassBackend | HostBackend) for each in picker.backends(view))
    parts = [x for x in node.walk() if not is_known or has_host_id(x) or has_geometry(x)]
    is_ours = is_known and all(map(has_geometry, parts))
    if not parts and (meshes := _skinned_by(view, node)):
        return f"no part of {meshes[0]!r} where this joint has the most weight is in view and pickable"
    if not parts:
        return "it has no geometry" + (", and no id from a HostLayer above it" if host_layers(view.tree) else "")
    reasons = [flagged(part, view, node) for part in parts]
    if all(reasons):
        return reasons[0]
    alone = Query(view, [view.visible_box()], goal.may_include)
    if not view.has_pixels() or (is_ours and not picker.estimate(alone).triangles.any()):
        is_listed = any(each.local_clip_planes for each in lineage(node))
        cut = "; it may be scrolled out of sight, or cut off by local_clip_planes" if is_listed else ""
        return f"it is off screen, or outside the camera's near and far planes{cut}"
    try:
        shown = shown_mask(app, alone, goal)
    except NotImplementedError:
        return "the host's picture does not show it, and cannot tell whether something covers it"
    for position in deepest(view, shown)[:1]:
        return _what_covers(app, goal, position, device)
    return (
        "it covers no pixel: it is just off screen, faces away, is smaller than a pixel, or is fainter than pick_alpha"
    )


def _what_covers(app: App, goal: Goal, position: Vec2, device: Device | None) -> str:
    hit, radius = pressed_at(app, position, device), _radius_of(app, device)
    cover = "another view" if hit is None else repr(hit.node)
    if hit and hit.instance is not None:
        cover = f"instance {hit.instance} of {cover}"
    why = f"a pointer of radius {radius:g} prefers" if goal.is_met_by(app.pick(*position)) else "it is covered by"
    return f"{why} {cover} at ({position[0]:g}, {position[1]:g})"


def why_missed(app: App, node: Node, instance: int | None, position: Vec2, device: Device | None) -> str:
    """Why a press of that device at this position does not hit the node's own surface, or "" if it does."""
    goal = Goal(node, instance, False)
    if goal.is_met_by(pressed_at(app, position, device)):
        return ""
    try:
        (x, y), _ = next(places(app, node, instance, device))
    except AimError as error:
        return str(error)
    alone = PickPoint(*position, _radius_of(app, device), goal.may_include)
    with suppress(NotImplementedError), engine_of(app).querying():  # a host's picture may not see behind things
        if not picker_of(app).pick([alone])[0][0]:
            return f"{goal} is no longer there, and can be hit at ({x:.0f}, {y:.0f})"
        return f"{goal} is still there, but {_what_covers(app, goal, position, device)}"
    return f"{goal} has moved or is covered there, and can be hit at ({x:.0f}, {y:.0f})"


def has_geometry(node: Node) -> bool:
    return bool((drawable := drawable_of(node)) and drawable.count * drawable.triangles)


def flagged(part: Node, view: Viewport, top: Node) -> str:
    """Which field keeps a drawn node out of the ID pass, or ""."""
    nodes = lineage(part)
    shows_anyway = any(each.pick_when_hidden for each in nodes)
    for each in nodes:
        who = "it" if each is top else repr(each)
        if not each.visible and not shows_anyway:
            return f"it is hidden, because {who} has visible=False"
        if not each.pickable:
            return f"it is not pickable, because {who} has pickable=False"
        if 0 in each.scale:
            return f"{who} is scaled to zero"
    return "" if part.scope & view.camera.scope & 0xFFFFFFFF else "its scope shares no bit with the camera's"
