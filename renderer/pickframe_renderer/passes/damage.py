"""Damage tracking: which pixels of a view may look different from the last time that it was drawn."""

from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.columns import distinct, grown
from pickframe_renderer.drawables.items import element_keys, matches
from pickframe_renderer.drawables.patches import WHOLE, owned, patches_of
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.resources.texture import texels_in
from pickframe_renderer.resources.tracking import Journal
from pickframe_renderer.spatial import aabb
from pickframe_renderer.spatial.rectangles import on_screen
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .paint_damage import painted_patches
from .view_resources import ViewResources

_MOST_ROWS, _MOST_MOVED, _MOST_PATCHES = 2**13, 2**15, 2**17  # in one frame; more are not worth examining
_MOST_PAINTED = 16  # rows with one texture; any more are redrawn whole when it is updated
_MARGIN = 2  # pixels, for antialiasing and for the thinnest strokes
_ROUNDING = 2**-20  # of a row's distance and size: how far float32 may draw it from where it is
_OUTWARDS = np.repeat((-1, 1), 3)


class Changes(NamedTuple):
    """What has changed in a view."""

    rows: Array
    """Those that have changed as a whole."""
    elements: Array
    """The `element_keys` of those that have changed in other rows."""
    boxes: Array
    """(n, 4) boxes of pixels that hold all these, where they were and where they are."""

    @property
    def touched(self) -> Array:
        """The rows that have changed as a whole or in part."""
        return distinct(np.append(self.rows, self.elements >> 32))


class Damage:
    """Reads a table's journals for one view, and remembers where each row was when the view was last drawn."""

    def __init__(self, of_picks: bool = False) -> None:
        """With `of_picks` it follows what can be hit, and not what can be seen."""
        self._of_picks = of_picks
        self._world = np.zeros((0, 3, 4))
        self._bounds = np.zeros((0, 6))  # in the row's frame: NaN if it is empty, and infinite if unknown
        self._scopes = np.zeros(0, np.uint32)  # its `drawn_scope` or `picked_scope`
        self._screen_size = np.zeros(0, np.float32)
        self._serials: dict[Journal, int] = {}
        self._texel_serials: dict[int, int] = {}  # by slot, for the textures that have been updated
        self._planes: dict[int, Array] = {}
        self._setting: object = None

    def take(self, view: ViewResources, visible: Box) -> Changes | None:
        """The changes since the last call, or None if any pixel may differ. Call this just after `view.sync`."""
        table = view.table
        self._reserve(len(table.world))
        old_setting, self._setting = self._setting, (view.setting, visible, table.lit_models)
        moved, edited, patches = self._news(table.moved), self._edited_rows(table), self._patches(view)
        if edited is None or patches is None:
            self._remember(table, np.arange(table.count), moved=None)
            return None
        patched, patches = _by_row(table, patches)
        altered = distinct(np.concatenate((edited, patched)))
        if moved is not None and len(moved) > _MOST_MOVED:
            moved = None
        if moved is None or old_setting != self._setting:
            self._remember(table, altered, moved)
            return None
        # Any edit of a drawable marks its rows as moved, and any edit at all marks the pins.
        moved = moved[(table.world.take(moved, 0) != self._world.take(moved, 0)).any(axis=(1, 2))]
        whole = distinct(np.concatenate((moved, edited, patched[patches["element"] == WHOLE])))
        if len(whole) > _MOST_ROWS:
            self._remember(table, altered, moved)
            return None
        before = self._pixels(view.viewpoint, visible, whole, patched, patches["box"])
        self._remember(table, altered, moved)
        after = self._pixels(view.viewpoint, visible, whole, patched, patches["box"])
        return Changes(whole, element_keys(patched, patches["element"]), np.concatenate((before, after)))

    def _reserve(self, rows: int) -> None:
        if rows > len(self._world):
            self._world, self._bounds = grown(self._world, rows), grown(self._bounds, rows)
            self._scopes, self._screen_size = grown(self._scopes, rows), grown(self._screen_size, rows)

    def _news(self, journal: Journal) -> Array | None:
        """What has been recorded since the last call, or None if the journal no longer reaches so far back."""
        serial, self._serials[journal] = self._serials.get(journal, -1), journal.serial
        return journal.as_written(serial)

    def _edited_rows(self, table: RowTable) -> Array | None:
        """The rows whose own fields, pose, material or clipping planes have changed."""
        journals = (
            table.repainted,
            table.reposed,
            table.materials.journal,
            table.shaders.journal,
            table.finishes.journal,
        )
        news = [entries for entries in map(self._news, journals) if entries is not None]
        planes, self._planes = self._planes, table.clip_planes
        if len(news) < len(journals):
            return None
        repainted, reposed, materials, shaders, finishes = news
        known = table.materials.metadata
        materials = np.concatenate((materials, _holding(known["shader"], shaders), _holding(known["finish"], finishes)))
        clippers = [key for key, now in table.clip_planes.items() if not np.array_equal(now, planes.get(key, ()))]
        count = table.count
        users = _holding(table.material[:count], materials), _holding(table.clipper[:count], np.array(clippers))
        if self._of_picks:  # no journal has the rows that have only become pickable, or ceased to be
            repainted = np.append(repainted, np.flatnonzero(table.picked_scope[:count] != self._scopes[:count]))
        return np.concatenate((repainted, reposed, *users))

    def _patches(self, view: ViewResources) -> Array | None:
        """The patches that edits have recorded, and those of the rows whose base colour textures have been updated."""
        table = view.table
        recorded, slots = self._news(table.patched), self._news(table.textures.journal)
        if recorded is None or slots is None:
            self._texel_serials.clear()
            return None
        patches = [recorded]
        for slot in distinct(slots).tolist():
            serial = self._texel_serials.pop(slot, 0)
            if (texture := table.textures.objects[slot]) is None or not texels_in(texture).serial:
                continue
            self._texel_serials[slot] = texels_in(texture).serial
            materials = np.flatnonzero(table.materials.metadata["texture"] == slot)
            rows = _holding(table.material[: table.count], materials)
            few, others = np.split(rows, [_MOST_PAINTED])
            patches += [owned(painted_patches(view, row, texture, serial), -row) for row in few.tolist()]
            patches.append(owned(patches_of().repeat(len(others)), -others))
        return np.concatenate(patches)

    def _remember(self, table: RowTable, rows: Array, moved: Array | None) -> None:
        """Copy all about some rows, and the matrices of those that have moved. With None, any may have."""
        placed = slice(table.count) if moved is None else moved
        self._world[placed] = table.world[placed]
        bounds = table.own_bounds(rows, exact=False)
        if table.displaces:
            bounds += np.outer(table.reaches(rows), _OUTWARDS)
        bounds[table.drawable_metadata(rows, "is_unbounded")] = np.inf
        self._world[rows], self._bounds[rows] = table.world.take(rows, 0), bounds
        self._scopes[rows] = (table.picked_scope if self._of_picks else table.drawn_scope).take(rows)
        self._screen_size[rows] = table.drawable_metadata(rows, "screen_size")

    def _pixels(self, viewpoint: Viewpoint, visible: Box, whole: Array, patched: Array, patches: Array) -> Array:
        """The boxes of pixels that hold some whole rows, and an AABB in each of some others, as remembered."""
        rows = np.concatenate((whole, patched))
        world, bounds = self._world.take(rows, 0), self._bounds.take(rows, 0)
        bounds[self._scopes.take(rows) & viewpoint.scope == 0] = np.nan
        if np.isinf(bounds).any():
            return np.array([visible])
        linear, translations = world[:, :, :3], world[:, :, 3]
        boxes = aabb.transformed(linear, translations, bounds)
        slack = _ROUNDING * np.abs(boxes - np.tile(viewpoint.eye, 2)).max(axis=1, initial=0)
        boxes[len(whole) :] = aabb.transformed(linear[len(whole) :], translations[len(whole) :], patches)
        padding = _MARGIN + np.maximum(self._screen_size.take(rows) / 2, 1) * viewpoint.pixel_ratio
        return on_screen(viewpoint, boxes + np.outer(slack, _OUTWARDS), padding, visible)[0]


def _holding(column: Array, slots: Array) -> Array:
    """The places in a column that hold any of these slots."""
    return np.flatnonzero(np.isin(column, slots[slots > 0])) if len(slots) else np.zeros(0, np.intp)


def _by_row(table: RowTable, patches: Array) -> tuple[Array, Array]:
    """Each row that has a patch, and that patch. Where a shader may move the part, it stands for the whole."""
    owners = patches["owner"]
    users = _holding(table.drawable[: table.count], distinct(owners))
    users = users[table.drawable.take(users).argsort()]
    slots = table.drawable.take(users)
    if (slots.searchsorted(owners, "right") - slots.searchsorted(owners)).sum() > _MOST_PATCHES:
        patches = patches[np.unique(owners, return_index=True)[1]]
        patches["element"], owners = WHOLE, patches["owner"]
    patch, user = matches(owners, slots)
    own = np.flatnonzero(owners < 0)
    rows, patches = np.append(users.take(user), -owners.take(own)), patches[np.append(patch, own)]
    if table.displaces:
        patches["element"][table.shader_metadata(rows, "displaces")] = WHOLE
    return rows, patches
