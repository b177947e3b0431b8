"""The scene as the renderer knows it: numpy columns with one row for each node."""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import chunks, distinct, grown, room_for
from pickframe_renderer.resources.colors import to_linear
from pickframe_renderer.resources.material import Material
from pickframe_renderer.resources.registry import Registry
from pickframe_renderer.resources.texture import Texture
from pickframe_renderer.resources.tracking import Journal, Watched
from pickframe_renderer.spatial.bvh import BoxIndex

from .drawable import Kind, Shape
from .geometry import CLUSTER
from .metadata import DOUBLE_SIDED, MATERIAL_FACTS, SHAPE_FACTS, material_facts, shape_facts


class Phase(IntEnum):
    """When a row is drawn. Both passes keep this order."""

    PLAIN = 0  # opaque, and seen from the front only: the GPU culls it and may test depth early
    SOLID = 1  # opaque, but the shader decides which pixels and sides to keep
    GLASS = 2  # blended, far to near
    LAYERED = 3  # blended, in tree order


PHASE_SHIFT = 56
"""A row's `batch` holds its phase from this bit up."""


class RowTable:
    """The owner writes the given columns, says which rows with `refresh` or `place`, and the rest follows."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        """`on_change` is called when a shape or material in use is edited; the owner then calls `refresh`."""
        self.count = 0
        # Given.
        self.world = np.zeros((0, 3, 4))
        self.alpha = np.zeros(0, np.float32)
        self.visible = np.zeros(0, bool)
        self.pickable = np.zeros(0, bool)
        self.scope = np.zeros(0, np.uint32)
        self.priority = np.zeros(0, np.int32)
        self.sequence = np.zeros(0, np.int64)  # of rows that tie, the higher is drawn later
        self.shape = np.zeros(0, np.int32)
        self.material = np.zeros(0, np.int32)
        # Derived.
        self.batch = np.zeros(0, np.int64)  # rows are drawn in this order
        self.mixed = np.zeros(0, bool)  # opaque by its batch, but for the elements whose colour has alpha
        self.triangles = np.zeros(0, np.int32)  # of a mesh small enough to be drawn whole, or else 0
        self.alpha_texture = np.zeros(0, np.int32)  # the texture's slot, if the ID pass has need of it
        self.drawn_scope = np.zeros(0, np.uint32)  # `scope`, or 0 for a row that is not drawn
        self.picked_scope = np.zeros(0, np.uint32)
        self._wide = np.zeros(0, bool)

        self.shapes = Registry[Shape](self, SHAPE_FACTS)
        self.shapes.facts["bounds"] = np.nan
        self.materials = Registry[Material](self, MATERIAL_FACTS)
        self.textures = Registry[Texture](self, np.dtype([]))
        self.moved, self.restyled = Journal(), Journal()
        self.layout = 0  # rises whenever the colour pass's list of draws may differ
        self.layered: set[int] = set()
        self.restack = False  # set when a row becomes layered; the owner then renumbers `sequence`
        self.widest = 0.0  # logical pixels, of any point or line
        self._index = BoxIndex()
        self._wide_index = BoxIndex()  # points and lines, which reach outside their boxes by some pixels
        self._unboxed: list[Array] = []
        self._edited_shapes: set[int] = set()
        self._edited_materials: set[int] = set()
        self._on_change = on_change

    def reserve(self, count: int) -> None:
        """Have at least `count` rows."""
        self.count = max(self.count, count)
        if count > len(self.world):
            capacity = room_for(count)
            for name, column in list(vars(self).items()):
                if isinstance(column, np.ndarray):
                    setattr(self, name, grown(column, capacity))

    def assign(self, rows: Array, shapes: Sequence[Shape | None], materials: Sequence[Material | None]) -> None:
        """Say what distinct rows draw; None for nothing."""
        old = self.shape[rows]
        self.shape[rows] = new = self.shapes.exchange(old, shapes)
        self.layout += new != old.tolist()
        self.material[rows] = self.materials.exchange(self.material[rows], materials)

    def notice(self, changed: Watched) -> None:
        if isinstance(changed, Shape):
            self._edited_shapes.add(self.shapes.mark(changed))
        else:
            self._edited_materials.add(self.materials.mark(changed))
        self._on_change()

    def refresh(self, rows: Array) -> None:
        """Derive everything for distinct `rows`, and for those whose shape or material was edited."""
        if self.shapes.stale:
            self._learn_shapes()
        if self.materials.stale:
            self._learn_materials()
        moved = self._with_users(rows, self.shape, self._edited_shapes)
        restyled = self._with_users(moved, self.material, self._edited_materials)
        self.place(moved)
        self.restyled.record(restyled)
        for chunk in chunks(restyled):
            self._restyle(chunk)

    def place(self, rows: Array) -> None:
        """Follow a change to `world` that neither mirrors nor unmirrors these distinct rows."""
        self.moved.record(rows)
        if not self._unboxed or self._unboxed[-1] is not rows:
            self._unboxed.append(rows)
        if len(self._unboxed) > 64:
            self._unboxed = [distinct(np.concatenate(self._unboxed))]

    def query(self, planes: Array, widening: Array | None = None) -> tuple[Array, Array]:
        """(volume, row) pairs that may touch. `widening` moves the planes out by one logical pixel."""
        if self._unboxed:
            self.prepare()
        volumes, rows = self._index.query(planes)
        if self.widest and widening is not None:
            more_volumes, more_rows = self._wide_index.query(planes + widening * (self.widest / 2 + 1))
            return np.concatenate((volumes, more_volumes)), np.concatenate((rows, more_rows))
        return volumes, rows

    def prepare(self) -> None:
        """Bring the index up to date. Drawing does not need it, so it waits for a query."""
        pending, self._unboxed = self._unboxed, []
        if not pending:
            return
        rows = pending[0] if len(pending) == 1 else distinct(np.concatenate(pending))
        self._index.reserve(len(rows))
        for chunk in chunks(rows):
            boxes = self.boxes(chunk)
            wide = self.shapes.facts["size"].take(self.shape.take(chunk)) > 0
            if (either := wide | self._wide.take(chunk)).any():
                self._wide_index.set(chunk[either], np.where(wide[either, None], boxes[either], np.nan))
                self._wide[chunk] = wide
                boxes[wide] = np.nan
            self._index.set(chunk, boxes)
        self._index.prepare()

    def boxes(self, rows: Array) -> Array:
        """(n, 6) world boxes; NaN for a row that draws nothing."""
        world, bounds = self.world.take(rows, 0), self.shapes.facts["bounds"].take(self.shape.take(rows), 0)
        return matrices.moved_boxes(world[:, :3, :3], world[:, :3, 3], bounds)

    def _with_users(self, rows: Array, column: Array, slots: set[int]) -> Array:
        if not slots:
            return rows
        chosen = np.isin(column[: self.count], list(slots))
        chosen[rows] = True
        slots.clear()
        return np.flatnonzero(chosen)

    def _restyle(self, rows: Array) -> None:
        shape_slots = self.shape.take(rows)
        shape = self.shapes.facts.take(shape_slots)
        material = self.materials.facts.take(self.material.take(rows))
        alpha, scope, layered = self.alpha.take(rows), self.scope.take(rows), material["layered"]
        strokes, cut = shape["size"] > 0, material["cutoff"] >= 0

        see_through = (material["color"][:, 3] < 1) | material["texture_has_alpha"] | shape["has_alpha"]
        mirrored = matrices.is_mirrored(self.world.take(rows, 0))
        two_sided = material["style"] & DOUBLE_SIDED > 0
        phase = (cut | two_sided | strokes | shape["has_mirrored"] | mirrored).astype(np.int64)  # SOLID, or PLAIN
        phase[(alpha < 1) | (see_through & ~cut)] = Phase.GLASS
        phase[layered] = Phase.LAYERED
        mixed = shape["has_tints"] & ~cut & (phase < Phase.GLASS)
        state = material["texture"].astype(np.int64) << 28 | shape_slots
        batch = phase << PHASE_SHIFT | state * (phase < Phase.GLASS)

        present = shape["triangles"] * shape["count"] > 0
        drawn_scope = scope * (present & self.visible.take(rows) & (alpha > 0))
        rebatched = (batch != self.batch.take(rows)) | (mixed != self.mixed.take(rows))
        if rebatched.any() or (drawn_scope != self.drawn_scope.take(rows)).any():
            self.layout += 1
        self.batch[rows], self.mixed[rows], self.drawn_scope[rows] = batch, mixed, drawn_scope
        self.alpha_texture[rows] = material["texture"] * material["texture_cuts"]
        self.picked_scope[rows] = scope * (present & self.pickable.take(rows))
        self.triangles[rows] = shape["triangles"] * ((shape["kind"] == Kind.MESH) & (shape["triangles"] <= CLUSTER))

        if self.layered or layered.any():
            stacked = set(rows[layered].tolist())
            self.restack |= not stacked <= self.layered
            self.layered.difference_update(rows[~layered].tolist())
            self.layered |= stacked

    def _learn_shapes(self) -> None:
        slots = [slot for slot in self.shapes.take_stale() if self.shapes.objects[slot] is not None]
        facts = np.array([shape_facts(self.shapes[slot]) for slot in slots], SHAPE_FACTS)
        old = self.shapes.facts[slots]
        if any((facts[name] != old[name]).any() for name in ("kind", "triangles", "count", "tints")):
            self.layout += 1
        self.shapes.facts[slots] = facts
        self.widest = float(self.shapes.facts["size"].max())

    def _learn_materials(self) -> None:
        slots = self.materials.take_stale()
        materials = [self.materials.objects[slot] for slot in slots]
        facts = np.array([material_facts(material) for material in materials], MATERIAL_FACTS)
        facts["color"][:, :3] = to_linear(facts["color"][:, :3])
        textures = [material.texture if material else None for material in materials]
        facts["texture"] = self.textures.exchange(self.materials.facts["texture"][slots], textures)
        self.materials.facts[slots] = facts
        if self.textures.stale:
            self.textures.take_stale()
