"""The field in Panda3D, as collision boxes in a flat graph."""

from panda3d import core

from benchmarks import scenes
from benchmarks.peers.ways import Way


def field_ray_caster(centres, side):
    """A function from a ray to the centre of the first cube on it, or None."""
    root = core.NodePath("root")
    for centre in centres:
        cube = core.CollisionNode("cube")
        cube.add_solid(core.CollisionBox((0, 0, 0), side / 2, side / 2, side / 2))
        root.attach_new_node(cube).set_pos(*centre)
    ray, holder = core.CollisionRay(), core.CollisionNode("ray")
    holder.add_solid(ray)
    holder.set_into_collide_mask(core.BitMask32.all_off())
    traverser, found = core.CollisionTraverser(), core.CollisionHandlerQueue()
    traverser.add_collider(root.attach_new_node(holder), found)

    def cast(origin, direction):
        ray.origin, ray.direction = origin, direction
        traverser.traverse(root)
        found.sort_entries()
        return tuple(found.get_entry(0).get_into_node_path().get_pos()) if found.get_num_entries() else None

    return cast


def field_picks(centres, side):
    cast, (width, height) = field_ray_caster(centres, side), scenes.SIZE
    indices = {tuple(core.Point3(*centre)): index for index, centre in enumerate(centres)}
    focal = scenes.FOCAL
    return {Way.PANDA3D: lambda at: indices.get(cast(scenes.EYE, (at[0] - width / 2, height / 2 - at[1], -focal)))}
