"""The backends' tiles as a picture, for seeing what a pointer would hit."""

import numpy as np
from PIL import Image

from pickframe_common.types import Array

from .backend import ELEMENT, NO_ELEMENT, OBJECT, Query
from .picker import Picker

_GOLDEN = (5**0.5 - 1) / 2  # steps of this round the colour wheel keep neighbouring numbers far apart
_APART = 1009  # so that a node's instances do not take the colours of the nodes next to it


def id_picture(picker: Picker) -> Array:
    """(h, w, 4) bytes: black where nothing is hit, and elsewhere one colour for each node or instance."""
    size = picker.views.window.pixels
    hsv = np.zeros((*size[::-1], 3), np.uint8)
    for number, view in enumerate(picker.views):
        if not view.has_pixels():
            continue
        left, top, right, bottom = box = view.visible_box()
        tile = picker.tiles([Query(view, [box])])[0][0]
        hit = tile.pixels[..., OBJECT] > 0
        objects, elements = tile.pixels[hit][:, (OBJECT, ELEMENT)].astype(np.int64).T
        present, rows = np.bincount(objects).nonzero()[0], np.zeros(len(tile.nodes), np.int64)
        rows[present] = [view.tree.row_of(tile.node(each)) for each in present.tolist()]
        keys = rows[objects] + _APART * elements * (elements != NO_ELEMENT) + 3 * number
        x, y = view.box[:2]
        region = hsv[y + top : y + bottom, x + left : x + right]
        if not picker.views.is_overlay(view):
            region[:] = 0
        region[hit] = np.column_stack((keys * _GOLDEN % 1, 0.95 - keys % 3 * 0.22, 1 - keys // 3 % 2 * 0.3)) * 255
    return np.asarray(Image.frombytes("HSV", size, hsv.tobytes()).convert("RGB").convert("RGBA"))
