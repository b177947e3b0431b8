"""The Drawable seam: all that the passes, the culling and the queries know about a kind of shape."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple, Self, cast

import numpy as np
import wgpu

from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.resources.buffers import MirroredBuffer
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import Allocation, MeshPool
from pickframe_renderer.resources.tracking import Watched, guards_of, watch
from pickframe_renderer.vectors import Matrix, Ray, cross, dot, subtract

from .clusters import Clusters
from .items import Items
from .patches import patches_of


class Binding(NamedTuple):
    """One app's GPU copy of a drawable."""

    buffers: tuple[wgpu.GPUBuffer, ...]
    """The storage buffers of bind group 1, in order."""
    allocation: Allocation | None = None
    """Where its triangles are in the mesh pool, if they are. The colour pass may then use the index buffer."""
    records: MirroredBuffer | None = None
    """Kept for the next call of `bind`, so that it can send only what has changed."""
    sizes: MirroredBuffer | None = None
    """Kept likewise, for points and lines that each have their own size."""
    first_triangle: int = 0
    """Added to each item's, where drawables that are not in the mesh pool share their buffers."""
    held: object = None
    """Whatever must last for as long as this is drawn."""


class OnTriangle(NamedTuple):
    """A place on one triangle of a mesh. Each field goes by the triangle's corners, in the order drawn."""

    weights: Vec3
    vertices: list[int]
    corners: tuple[Vec3, Vec3, Vec3]
    """In the world, measured from the first."""
    is_reflected: bool
    """Whether the mesh is a mirror image, which draws the last two corners in the other order than they were given."""


class Surface(NamedTuple):
    """A place on a drawable. All the fields but the last are those of a `Hit`."""

    point: Vec3
    normal: Vec3
    local_point: Vec3
    uv: Vec2 | None
    distance: float
    primitive: int
    instance: int | None
    on_triangle: OnTriangle | None = None

    @staticmethod
    def facing(ray: Ray, world: Array, point: Vec3, primitive: int, instance: int | None) -> "Surface":
        """A surface of which only the point is known. It is taken to face the ray."""
        origin, (x, y, z) = ray
        return Surface(
            point, (-x, -y, -z), _in_frame(world, point), None, math.dist(point, origin), primitive, instance
        )


def _in_frame(world: Array, point: Vec3) -> Vec3:
    """A world point in local coordinates, by Cramer's rule. Only a nearly flat frame needs the slow pseudo-inverse."""
    a, b, c, origin = world.T.tolist()
    normals, offset = (cross(b, c), cross(c, a), cross(a, b)), subtract(point, origin)
    volume = dot(a, normals[0])
    if 1e-6 * math.hypot(*a) * math.hypot(*b) * math.hypot(*c) < abs(volume) < math.inf:
        x, y, z = (dot(normal, offset) / volume for normal in normals)
    else:
        x, y, z = (np.linalg.pinv(world[:, :3]) @ offset).tolist()
    return x, y, z


class Triangles(NamedTuple):
    """Triangles for a ray cast on the CPU, with one entry each."""

    item: Array
    """The place of the item that it belongs to."""
    number: Array
    corners: Array
    """(n, 3, 3), in the world."""
    mirrored: Array


class Drawable(Watched, ABC):
    """Something that rows draw: `count` elements of `triangles` triangles each. Any number of rows can share one.

    A new kind needs `wgsl`, `triangles` and `bind`. The rest has defaults that are right but may be slow or coarse.
    After an edit it calls `_changed()`, and every table and GPU copy catches up.
    """

    # Bounds

    bounds: Array | None = None
    """An AABB in the row's frame, as six numbers, that holds it exactly or with room to spare.

    None is unknown: it is then never culled, and is no part of `node.bounds`.
    """
    has_loose_bounds = False
    """Whether `bounds` has room to spare, to be cheap to keep up. Users are then told its `exact_bounds`."""
    screen_size = 0.0
    """The width in logical pixels of its widest element, if it is sized so. It overhangs its bounds by half that."""
    origin: Array = np.zeros(3)
    """The point of the row's frame that the positions on the GPU are relative to."""
    is_on_gpu_only = False
    """Whether only the GPU knows where it is, so that a ray cast on the CPU cannot tell if it is met."""

    largest_scale = 1.0
    """The most by which it enlarges a vertex's displacement."""

    @property
    def vertex_origin(self) -> Array:
        """As `origin`, for the vertices that a user's shader displaces."""
        return self.origin

    # Draws

    count = 1
    triangles = 0
    spans_elements: ClassVar[bool] = False
    """Whether its shader lets an item's triangles continue into the next elements, so that one item can draw all."""
    is_masked = True
    """Whether the colour pass must run `drawable_covers`. Without that it only culls back faces, which is quicker."""
    is_solid = False
    """Whether it is known to be closed and wound outwards, so that no back face can be seen from outside it."""
    is_shaded = True
    """Whether it has normals and uvs, so that its material's finish and shader apply. `IS_SURFACE` says so in WGSL."""
    hides_outlines = True
    """Whether the outline of something behind it goes round it. Otherwise the outline ignores it."""
    has_vertex_alpha = False
    """Whether alpha varies within an element, which makes all of it transparent."""
    has_element_alpha = False
    """Whether `element_alphas` may give less than 1. Only those elements are then transparent."""
    element_alpha_version = 0
    """Rises whenever the set of transparent elements may have changed."""

    patches: Array = patches_of()
    """While `_changed` runs, the parts that the edit has changed, where they were and where they are."""

    @property
    def has_elements(self) -> bool:
        """Whether a hit names the element, as `hit.instance`. Set it to True if there may also be just one."""
        return self.count != 1

    # Mirror image

    has_y_up = False
    """Whether it has a right way up, as text does. It then needs `reflect`, and is mirrored where y runs down."""
    _mirror: "_Mirror | None" = None

    def __getstate__(self) -> object:
        """A copy makes a mirror image of its own."""
        state = cast("dict[str, object]", super().__getstate__())
        return {name: value for name, value in state.items() if name != "_mirror"}

    def with_y_down(self) -> Self:
        """What to draw where y runs down the screen."""
        if not self.has_y_up:
            return self
        self._mirror = self._mirror or _Mirror(self)
        return cast("Self", self._mirror.image)

    def mirror_image(self) -> Self:
        """A new drawable that is this one, mirrored in y."""
        image = copy.copy(self)
        image.reflect(self)
        return image

    def reflect(self, original: Self) -> None:
        """Become the mirror image in y of `original`. This is called again after each edit of that."""
        raise NotImplementedError(f"{type(self).__name__} sets has_y_up, so it must define reflect")

    # Shader chunks

    wgsl: str
    """The code that vertex.wgsl asks for, with the declarations of bind group 1. Every pass runs it."""

    @abstractmethod
    def bind(self, gpu: Gpu, pool: MeshPool, previous: Binding | None) -> Binding:
        """Upload what the shader reads. This is called before the first draw, and again after each edit."""

    def cull(self, frusta: Array, tile: Array, row: Array) -> Items:
        """The items that may lie in (n, p, 4) frusta, given in the row's frame, each with its tile and row.

        A drawable of one element and one cluster of triangles is culled by its bounds alone, and is not asked.
        """
        elements = np.tile(np.arange(self.count), len(row))
        return Items.of(tile.repeat(self.count), row.repeat(self.count), elements, 0, self.triangles)

    def clusters(self) -> Clusters | None:
        """A mesh's triangles as they lie in the row's frame. They are culled with other meshes', not by `cull`."""
        return None

    def cull_by_size(self, padded: Callable[[float], Array], tile: Array, row: Array) -> Items:
        """As `cull`, for a drawable with a `screen_size`. `padded(size)` widens the frusta for such elements."""
        return self.cull(padded(self.screen_size), tile, row)

    def element_centres(self, elements: Array) -> Array:
        """The points of the row's frame by which transparent elements are sorted."""
        return np.tile(
            np.zeros(3) if self.bounds is None else np.reshape(self.bounds, (2, 3)).mean(0), (len(elements), 1)
        )

    def exact_bounds(self) -> Array | None:
        """The least AABB round what it draws. This is for queries, so it may visit every vertex."""
        return self.bounds

    def element_bounds(self, elements: Array) -> Array:
        """(n, 6) AABBs in the row's frame that hold these elements. They mean nothing while `bounds` is None."""
        return np.tile(np.zeros(6) if self.bounds is None else self.bounds, (len(elements), 1))

    def patches_on(self, triangles: Array) -> Array:
        """Records of `PATCH` that hold these triangles."""
        return patches_of()

    def mapped_triangles(self, most: int) -> tuple[Array, Array] | None:
        """Each triangle's corners in the row's frame, and their uvs, if these are known and there are few enough."""
        return None

    def element_alphas(self, elements: Array) -> Array:
        return np.ones(len(elements))

    # Hit data

    lasso_sees_through = False
    """Whether a lasso also takes the elements that it covers, of any drawable that sets this, as in a point cloud."""
    has_faces = False
    """Whether a lasso can list its triangles. It then has no elements, and its shader starts at an item's `first`."""

    def surface(
        self, world: Matrix, element: int, triangle: int, ray: Ray, pixel_ray: Ray, same_pixel: bool
    ) -> Surface | None:
        """The exact hit, in float64, on a triangle that was drawn at a pixel. None leaves it to the pixel's depth.

        `ray` goes through the pointer, and `pixel_ray` through the centre of that pixel, which for a finger
        need not be the `same_pixel`.
        """
        return None

    def world_triangles(self, items: Items, world: Array) -> Triangles | None:
        """The items' triangles under their (n, 3, 4) transforms, or None if a ray cannot hit this drawable."""
        return None

    def world_segments(self, items: Items, world: Array) -> Array | None:
        """Likewise the (n, 2, 3) ends of items that are lines, for snapping. A point has both ends in one place."""
        return None

    def anchors(self, items: Items) -> Array | None:
        """A point of the row's frame that lies on each item. A lasso takes the item at once if that is inside."""
        return None

    def disc_sizes(self, elements: Array) -> Array | None:
        """If each element is a disc on the screen, their logical diameters. `disc_centres` must then place them."""
        return None

    def disc_centres(self, elements: Array) -> Array:
        """In the row's frame, with NaN for one that is not drawn."""
        return self.element_centres(elements)

    def cluster_order(self) -> Array:
        """The triangles' numbers, in the order in which items count them."""
        return np.arange(self.triangles, dtype=np.uint32)


class _Mirror:
    """Keeps a drawable's mirror image up to date with its edits."""

    def __init__(self, original: Drawable) -> None:
        self.image = original.mirror_image()
        watch(original, self)

    def notice(self, changed: Watched, affects: int) -> None:
        self.image.reflect(cast("Drawable", changed))

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        return guards_of(self.image)
