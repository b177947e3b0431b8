"""The ID pass as a picture, for seeing what a pointer would hit."""

import numpy as np
from PIL import Image

from pickframe.scene.view import Window, is_overlay
from pickframe_common.types import Array
from pickframe_renderer.passes.id_pass import Request

from .picker import Picker, candidates

_GOLDEN = (5**0.5 - 1) / 2  # steps of this round the colour wheel keep neighbouring numbers far apart
_APART = 1009  # so that a node's instances do not take the colours of the nodes next to it


def id_picture(picker: Picker, window: Window) -> Array:
    """(h, w, 4) bytes: black where nothing is hit, and elsewhere one colour for each node or instance."""
    hsv = np.zeros((*window.pixels[::-1], 3), np.uint8)
    for number, view in enumerate(picker.views):
        if not view._has_pixels():
            continue
        left, top, right, bottom = box = view._visible_box()
        request = Request.of(view._prepare(), [box], candidates(view, [box]))
        ids = picker.id_pass.run([request])[0][0].pixels[:, :, 0]
        keys = request.items.row + _APART * request.items.element.astype(np.int64) + 3 * number
        colors = np.column_stack((keys * _GOLDEN % 1, 0.95 - keys % 3 * 0.22, 1 - keys // 3 % 2 * 0.3))
        picture = np.vstack(((0, 0, 0), colors * 255)).astype(np.uint8)[ids]
        x, y = view._box[:2]
        region = hsv[y + top : y + bottom, x + left : x + right]
        np.copyto(region, picture, where=(ids[..., None] > 0) | (not is_overlay(picker.views, number)))
    return np.asarray(Image.frombytes("HSV", window.pixels, hsv.tobytes()).convert("RGB").convert("RGBA"))
