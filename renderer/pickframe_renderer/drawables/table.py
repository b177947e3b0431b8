"""The scene as the renderer knows it: a structure of arrays, with one row for each node."""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import chunks, distinct, grown, room_for
from pickframe_renderer.resources.colors import Rgba, to_linear
from pickframe_renderer.resources.face_colors import FaceColors
from pickframe_renderer.resources.finish import Finish, finish_of
from pickframe_renderer.resources.material import Material
from pickframe_renderer.resources.poses import Poses
from pickframe_renderer.resources.registry import Registry
from pickframe_renderer.resources.shader import Shader, reach_of
from pickframe_renderer.resources.texture import Texture, texels_in
from pickframe_renderer.resources.tracking import Journal, Watched
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.bvh import Bvh

from .drawable import Drawable
from .items import CLUSTER, groups
from .metadata import DOUBLE_SIDED, DRAWABLE_METADATA, MATERIAL_METADATA, drawable_record, material_record
from .patches import PATCH, owned

_ON_PLANE = 1e-12  # of a point's coordinates: rounding must not cut off a face that lies in a clipping plane
_UNSEEN_ALPHA = 1e-4  # of a node and its material: even white on black then rounds to black in eight bits
_OUTWARDS = np.repeat((-1, 1), 3)
_EVERYWHERE = _OUTWARDS * np.inf


class RenderPhase(IntEnum):
    """When a row is drawn. Both passes keep this order."""

    OPAQUE = 0  # seen from the front only, so the GPU culls back faces and may test depth early
    MASKED = 1  # not blended, but the shader decides which pixels and sides to keep
    TRANSPARENT = 2  # blended, far to near
    LAYERED = 3  # blended; the nearest are on top, and among those the last in tree order
    ON_TOP = 4  # blended, in tree order, with no test of depth


PHASE_SHIFT = 56
"""A row's `sort_key` holds its phase from this bit up, and below that the state that a draw of it needs."""

SHADER_SHIFT = 32
"""A material's bind group is named by its texture's slot, with its shader's from this bit up."""

IN_MODEL, WHOLLY_SEEN = 1, 2
"""Bits of a row's `finish`. A row is wholly seen if it is double-sided, and nothing cuts pixels out of it."""


class RowTable:
    """The owner writes the given columns, and passes the rows to `refresh` or `mark_moved`, which derive the rest."""

    def __init__(self, on_change: Callable[[int], None], guards: Callable[[Watched], list[ThreadGuard]]) -> None:
        """`on_change` is told what each edit of a drawable or material in use affects. The owner then calls `refresh`.

        `guards` returns the thread guards that such an edit must hold.
        """
        self.guards = guards
        self.count = 0
        # Given.
        self.world = np.zeros((0, 3, 4))
        self.alpha = np.zeros(0, np.float32)
        self.visible = np.zeros(0, bool)
        self.pickable = np.zeros(0, bool)
        self.scope = np.zeros(0, np.uint32)
        self.priority = np.zeros(0)
        self.sequence = np.zeros(0, np.int64)  # breaks ties in the draw order: higher is later
        self.drawable = np.zeros(0, np.int32)  # a slot of `drawables`
        self.material = np.zeros(0, np.int32)  # a slot of `materials`
        self.clipper = np.zeros(0, np.int32)  # the row's key in `clip_planes`, or 0
        self.clip_planes: dict[int, Array] = {}  # (n, 4), in the world. An edit replaces the dict.
        self.outliner = np.zeros(0, np.int32)  # the row's key in `outlines`, or 0
        self.outlines: dict[int, tuple[Rgba, ...]] = {}  # colours, outermost first. An edit replaces the dict.
        self.outlined: dict[int, Array] = {}  # by row, the only elements that have its outline
        self.face_colors: dict[int, FaceColors] = {}  # by row. An edit of them restyles the row.
        self.has_face_colors = np.zeros(0, bool)
        self.first_pose_texel = np.zeros(0, np.uint32)  # in `poses`, for a deformed mesh
        self.poses = Poses()
        self.model = np.zeros(0, np.int32)  # the row of the model whose own lights shine on this one, or 0
        # Derived.
        self.sort_key = np.zeros(0, np.int64)
        self.mixed = np.zeros(0, bool)  # not transparent by its phase, though some of its elements are
        self.is_veil = np.zeros(0, bool)  # blended and drawn, but hits go through it
        self.small_triangles = np.zeros(0, np.int32)  # the triangle count of a one-cluster row, or else 0
        self.id_group = np.zeros(0, np.int64)  # as `material_groups`, less a texture that the ID pass does not need
        self.finish = np.zeros(0, np.int64)  # a slot of `finishes` times 4, plus the bits above; 0 is shaded plainly
        self.drawn_scope = np.zeros(0, np.uint32)  # `scope`, or 0 for a row that is not drawn
        self.picked_scope = np.zeros(0, np.uint32)  # `scope`, or 0 for a row that cannot be hit
        self._is_screen_sized = np.zeros(0, bool)

        self.drawables = Registry[Drawable](self, DRAWABLE_METADATA)
        self.drawables.metadata["bounds"] = np.nan
        self.materials = Registry[Material](self, MATERIAL_METADATA)
        self.textures = Registry[Texture](self, np.dtype([]))
        self.shaders = Registry[Shader](self, np.dtype([]))
        self.finishes = Registry[Finish](self, np.dtype([]))
        self.lit_models: set[int] = set()  # the values of `model` that some light has
        self.has_finishes = False  # whether any row ever has had a `finish`, or a `model`
        self.has_shaders = self.displaces = False  # whether any material in use has a shader, and one that displaces
        self.priorities: set[float] = set()  # those that drawn rows have had; it stops growing at two or more
        self._has_gpu_arrays = False  # whether any drawable has ever had its positions in a GpuArray
        self.moved, self.restyled, self.reposed = Journal(), Journal(), Journal()
        self.repainted = Journal()  # the rows whose own fields, or their ancestors', may have changed their looks
        self.patched = Journal(PATCH)  # the parts of drawables, and of single rows, that edits have changed
        self.draw_list_version = 0  # rises whenever the colour pass's draw list may differ
        self.layered: set[int] = set()
        self.on_top: set[int] = set()  # the layered rows that ignore depth
        self.needs_restack = False  # set when a row becomes layered; the owner then renumbers `sequence`
        self._widest = 0.0  # the largest `screen_size`
        self._has_boxes = False  # whether `_bvh` has ever been given one
        self._bvh = Bvh()
        self._screen_sized_bvh = Bvh()  # apart, because it is queried with frusta widened by `_widest`
        self._stale_aabbs: list[Array] = []
        self._noticed: set[Watched] = set()
        self._on_change = on_change

    def reserve(self, count: int) -> None:
        """Have at least `count` rows."""
        self.count = max(self.count, count)
        if count > len(self.world):
            capacity = room_for(count)
            for name, column in list(vars(self).items()):
                if isinstance(column, np.ndarray):
                    setattr(self, name, grown(column, capacity))

    def assign(self, rows: Array, drawables: Sequence[Drawable | None], materials: Sequence[Material | None]) -> None:
        """Say what distinct rows draw; None for nothing."""
        old = self.drawable[rows]
        self.drawable[rows] = new = self.drawables.exchange(old, drawables)
        self.draw_list_version += new != old.tolist()
        self.material[rows] = self.materials.exchange(self.material[rows], materials)

    def notice(self, changed: Watched, affects: int) -> None:
        """Any thread may call this: a tree that a worker builds hears of edits to a material that is shown."""
        self._noticed.add(changed)
        if isinstance(changed, Drawable):
            self.patched.record(owned(changed.patches, slot := self.drawables.slot_of(changed)))
            if (changed.count < self.drawables.metadata["count"][slot : slot + 1]).any():
                affects |= Affects.PRESENCE  # a pointer may be on an element that has gone
        if affects & Affects.LOOKS and self.has_shaders:
            affects |= Affects.HITS  # a shader may cut by colour
        self._on_change(affects)

    def users_of_edits(self) -> Array:
        """The rows whose drawable or material has been edited since the last `refresh`."""
        rows = np.zeros(0, np.intp)
        for registry, column in (self.drawables, self.drawable), (self.materials, self.material):
            rows = self._with_users(rows, column, set(map(registry.slot_of, self._noticed.copy())) - {0})
        return rows

    def refresh(self, rows: Array) -> Array:
        """Derive everything for distinct `rows`, and for those whose drawable or material was edited.

        Returns those whose bounds may have changed.
        """
        edited_drawables, edited_materials = set[int](), set[int]()
        while self._noticed:
            changed = self._noticed.pop()
            if slot := self.drawables.mark(changed):
                edited_drawables.add(slot)
            elif slot := self.materials.mark(changed):
                edited_materials.add(slot)
            elif slot := self.shaders.mark(changed):
                self._notice_materials("shader", slot, "reach", reach_of(self.shaders[slot]))
            elif slot := self.textures.mark(changed):
                self._notice_materials("texture", slot, "texture_has_alpha", texels_in(self.textures[slot]).has_alpha)
            else:
                self.finishes.mark(changed)
        if self.drawables.stale:
            self._read_drawables()
        displaced = self.displaces
        if self.materials.stale:
            self._read_materials()
        for registry in (self.textures, self.finishes, self.shaders):
            if registry.stale:
                registry.take_stale()
        moved = self._with_users(rows, self.drawable, edited_drawables)
        restyled = self._with_users(moved, self.material, edited_materials)
        self.mark_moved(restyled if displaced or self.displaces else moved)  # a shader's reach is part of the AABB
        self.restyled.record(restyled)
        for chunk in chunks(restyled):
            self._restyle(chunk)
        return moved

    def mark_moved(self, rows: Array) -> None:
        """Note that `world` has changed for these distinct rows. If it changed their handedness, use `refresh`."""
        self.moved.record(rows)
        self._mark_aabbs(rows)

    def _mark_aabbs(self, rows: Array) -> None:
        if not self._stale_aabbs or self._stale_aabbs[-1] is not rows:
            self._stale_aabbs.append(rows)
        if len(self._stale_aabbs) > 64:
            self._stale_aabbs = [distinct(np.concatenate(self._stale_aabbs))]

    def mark_reposed(self, rows: Array) -> None:
        """Note that the bounds of these rows' drawables have changed. Nothing needs to be sent to the GPU."""
        self.reposed.record(rows)
        self._mark_aabbs(rows)

    def query(self, frusta: Array, pixel_padding: Array | None = None) -> tuple[Array, Array]:
        """The (frustum, row) pairs that may touch. Rows sized in pixels are found only given `pixel_padding`."""
        if self._stale_aabbs:
            self.update_bvh()
        found, rows = self._bvh.query(frusta)
        if self._widest and pixel_padding is not None:
            more_found, more_rows = self._screen_sized_bvh.query(frusta + pixel_padding * (self._widest / 2 + 1))
            return np.concatenate((found, more_found)), np.concatenate((rows, more_rows))
        return found, rows

    def update_bvh(self) -> None:
        """Bring the BVHs up to date. Drawing does not need them, so this waits for a query."""
        pending, self._stale_aabbs = self._stale_aabbs, []
        if not pending:
            return
        rows = pending[0] if len(pending) == 1 else distinct(np.concatenate(pending))
        self._bvh.reserve(len(rows))
        for chunk in chunks(rows):
            boxes, slots = self.aabbs(chunk), self.drawable.take(chunk)
            if (is_unbounded := self.drawables.metadata["is_unbounded"].take(slots)).any():
                boxes[is_unbounded] = _EVERYWHERE
            if self.displaces:
                boxes[np.isinf(self.reaches(chunk))] = _EVERYWHERE
            sized = self.drawables.metadata["screen_size"].take(slots) > 0
            if (either := sized | self._is_screen_sized.take(chunk)).any():
                self._screen_sized_bvh.set(chunk[either], np.where(sized[either, None], boxes[either], np.nan))
                self._is_screen_sized[chunk] = sized
                boxes[sized] = np.nan
            self._has_boxes = self._has_boxes or not np.isnan(boxes).all()
            if self._has_boxes:  # a scene of only points and lines then has nothing there to scan
                self._bvh.set(chunk, boxes)
        self._bvh.prepare()

    def aabbs(self, rows: Array, exact: bool = False) -> Array:
        """(n, 6) world AABBs; NaN for a row that draws nothing, or whose bounds are unknown.

        A shader's reach is included, if that is known. `exact` is as in `own_bounds`.
        """
        world, slots = self.world.take(rows, 0), self.drawable.take(rows)
        is_shared = len(rows) > 256 and not self.displaces and (slots == slots[0]).all()  # as in most crowds
        bounds = self.own_bounds(rows[:1], exact)[0] if is_shared else self.own_bounds(rows, exact)
        if self.displaces:
            bounds += np.outer(np.nan_to_num(self.reaches(rows), posinf=0), _OUTWARDS)
        return aabb.transformed(world[:, :3, :3], world[:, :3, 3], bounds)

    def own_bounds(self, rows: Array, exact: bool) -> Array:
        """(n, 6) AABBs in the rows' own frames. `exact` measures those that are loose, which is too slow for a pass."""
        bounds = self.drawable_metadata(rows, "bounds")
        if exact:
            for place in np.flatnonzero(self.drawable_metadata(rows, "has_loose_bounds")).tolist():
                bounds[place] = self.drawables[self.drawable.item(rows[place])].exact_bounds()
        return bounds

    def drawable_metadata(self, rows: Array, name: str) -> Array:
        """One field of `DRAWABLE_METADATA`, for each row's drawable."""
        return self.drawables.metadata[name].take(self.drawable.take(rows), 0)

    def material_metadata(self, rows: Array, name: str) -> Array:
        """One field of `MATERIAL_METADATA`, for each row's material."""
        return self.materials.metadata[name].take(self.material.take(rows), 0)

    def shader_metadata(self, rows: Array, name: str) -> Array:
        """As `material_metadata`, for a field that describes a user's shader. It is zero for a row that runs none."""
        values = self.material_metadata(rows, name)
        values[~self.drawable_metadata(rows, "is_shaded")] = 0
        return values

    def reaches(self, rows: Array) -> Array:
        """How far a shader may move each row's vertices, in the row's frame."""
        scales = self.drawable_metadata(rows, "largest_scale")
        return self.shader_metadata(rows, "reach") * np.maximum(scales, 1e-300)

    @property
    def may_have_gpu_only_rows(self) -> bool:
        """Whether `are_on_gpu_only` can be true of any row."""
        return self.displaces or self._has_gpu_arrays

    def are_on_gpu_only(self, rows: Array) -> Array:
        """Whether only the GPU knows where each row's triangles are."""
        in_buffer = self.drawable_metadata(rows, "is_on_gpu_only")
        return in_buffer | self.shader_metadata(rows, "displaces") if self.displaces else in_buffer

    def material_groups(self, rows: Array) -> Array:
        """The key of each row's bind group in the colour pass."""
        keys = self.material_metadata(rows, "texture").astype(np.int64)
        if self.has_shaders:
            keys |= self.shader_metadata(rows, "shader").astype(np.int64) << SHADER_SHIFT
        return keys

    def are_clipped(self, rows: Array, points: Array) -> Array:
        """Whether each of (n, 3) world points is cut off by the clipping planes of the row at the same index."""
        clipped = np.zeros(len(points), bool)
        for clipper, places in groups(self.clipper.take(rows)):
            if clipper:
                planes = self.clip_planes[clipper]
                allowance = _ON_PLANE * (1 + np.abs(points[places]).max(axis=1, keepdims=True))
                clipped[places] = (points[places] @ planes[:, :3].T + planes[:, 3] < -allowance).any(axis=1)
        return clipped

    def _notice_materials(self, part: str, slot: int, field: str, value: float) -> None:
        """Read again the materials that have this shader or texture, unless their `field` has its value already."""
        known = self.materials.metadata
        stale = (known[part] == slot) & (known[field] != value)
        self._noticed.update(filter(None, map(self.materials.objects.__getitem__, stale.nonzero()[0].tolist())))

    def _with_users(self, rows: Array, column: Array, slots: set[int]) -> Array:
        if not slots:
            return rows
        chosen = np.isin(column[: self.count], list(slots))
        chosen[rows] = True
        return np.flatnonzero(chosen)

    def _restyle(self, rows: Array) -> None:
        slots = self.drawable.take(rows)
        drawable = self.drawables.metadata.take(slots)
        material = self.materials.metadata.take(self.material.take(rows))
        alpha, scope, layered = self.alpha.take(rows), self.scope.take(rows), material["layered"]
        cut, triangles = material["cutoff"] >= 0, drawable["triangles"]

        translucent = (material["color"][:, 3] < 1) | material["texture_has_alpha"] | drawable["has_vertex_alpha"]
        if self.has_shaders:
            translucent |= self.shader_metadata(rows, "sets_color")
        mirrored = matrices.is_mirrored(self.world.take(rows, 0))
        two_sided = material["flags"] & DOUBLE_SIDED > 0
        clipped = self.clipper.take(rows) > 0
        masked = cut | two_sided | drawable["is_masked"] | mirrored | clipped
        phase = masked.astype(np.int64)  # MASKED, or else OPAQUE
        phase[(alpha < 1) | (translucent & ~cut)] = RenderPhase.TRANSPARENT
        state = material["texture"].astype(np.int64)
        if self.has_finishes:
            is_lit = material["is_lit"] & drawable["is_shaded"]
            in_model = np.isin(self.model.take(rows), list(self.lit_models)) if self.lit_models else False
            finish = (4 * material["finish"] + IN_MODEL * in_model) * is_lit
            finish += WHOLLY_SEEN * ((finish > 0) & two_sided & ~(cut | drawable["is_masked"] | clipped))
            self.draw_list_version += bool((finish != self.finish.take(rows)).any())
            self.finish[rows] = finish
            phase[material["is_glass"] & is_lit] = RenderPhase.TRANSPARENT
            state ^= (finish & 0x3FFF) << 14  # two states that collide only cost more draws
        phase[layered] = RenderPhase.LAYERED + material["on_top"][layered]
        unblended = phase < RenderPhase.TRANSPARENT
        mixed = drawable["has_element_alpha"] & ~cut & unblended
        sort_key = phase << PHASE_SHIFT | (state << 28 | slots) * unblended

        present = triangles * drawable["count"] > 0
        most_alpha = material["color"][:, 3]
        if self.has_shaders:
            most_alpha = np.where(self.shader_metadata(rows, "sets_color"), 1, most_alpha)
        most_alpha = np.where(cut, 1, most_alpha)  # what passes a cutoff is opaque
        drawn_scope = scope * (present & self.visible.take(rows) & (alpha * most_alpha > _UNSEEN_ALPHA))
        resorted = (sort_key != self.sort_key.take(rows)) | (mixed != self.mixed.take(rows))
        if resorted.any() or (drawn_scope != self.drawn_scope.take(rows)).any():
            self.draw_list_version += 1
        self.sort_key[rows], self.mixed[rows], self.drawn_scope[rows] = sort_key, mixed, drawn_scope
        self.id_group[rows] = self.material_groups(rows) - material["texture"] * ~material["texture_masks_hits"]
        self.picked_scope[rows] = scope * (present & self.pickable.take(rows))
        is_hit = self.pickable.take(rows) & (material["pick_alpha"] <= alpha * most_alpha)
        is_veil = (mixed | ~unblended) & ~material["on_top"] & (drawn_scope > 0) & ~is_hit
        if len(changed := rows[is_veil != self.is_veil.take(rows)]):
            self.is_veil[rows] = is_veil
            self.repainted.record(changed)  # the colour pass peels what is hit behind it
        if len(self.priorities) < 2 and len(priorities := self.priority.take(rows)[present]):
            self.priorities |= {float(priorities.min()), float(priorities.max())}
        self.small_triangles[rows] = triangles * ((drawable["count"] == 1) & (triangles <= CLUSTER))

        if self.layered or layered.any():
            stacked = set(rows[layered].tolist())
            self.needs_restack |= not stacked <= self.layered
            self.layered.difference_update(rows[~layered].tolist())
            self.layered |= stacked
            self.on_top.difference_update(rows.tolist())
            self.on_top.update(rows[material["on_top"]].tolist())

    def _read_drawables(self) -> None:
        registry = self.drawables
        slots = [slot for slot in registry.take_stale() if registry.objects[slot] is not None]
        new, old = (
            np.array([drawable_record(registry[x]) for x in slots], DRAWABLE_METADATA),
            registry.metadata[slots],
        )
        if any((new[name] != old[name]).any() for name in ("triangles", "count", "element_alpha_version")):
            self.draw_list_version += 1
        registry.metadata[slots] = new
        self._widest = float(registry.metadata["screen_size"].max())
        self._has_gpu_arrays |= bool(new["is_on_gpu_only"].any())

    def _read_materials(self) -> None:
        slots = self.materials.take_stale()
        materials = [self.materials.objects[slot] for slot in slots]
        finishes = [finish_of(material) if material else None for material in materials]
        new = np.array(list(map(material_record, materials, finishes)), MATERIAL_METADATA)
        new["finish"] = self.finishes.exchange(self.materials.metadata["finish"][slots], finishes)
        self.has_finishes |= bool(self.finishes.stale)
        new["color"][:, :3] = to_linear(new["color"][:, :3])
        textures = [material.texture if material else None for material in materials]
        new["texture"] = self.textures.exchange(self.materials.metadata["texture"][slots], textures)
        shaders = [material.shader if material else None for material in materials]
        old = self.materials.metadata["shader"][slots]
        new["shader"] = self.shaders.exchange(old, shaders)
        self.draw_list_version += bool((new["shader"] != old).any())
        self.materials.metadata[slots] = new
        if self.shaders.stale:
            self.shaders.take_stale()
            self.has_shaders, self.displaces = (bool(self.materials.metadata[x].any()) for x in ("shader", "displaces"))
