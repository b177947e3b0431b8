"""The ways of answering that are compared, by the names the tables give them."""

from enum import StrEnum


class Way(StrEnum):
    PICKFRAME = "pickframe"
    PYGFX_DRAW = "pygfx, draw then read"
    VTK_HARDWARE = "VTK hardware picker"
    VISPY = "vispy visual_at"
    PYGFX_READ = "pygfx, ids of its last frame"
    VTK_CELL = "VTK cell picker"
    VTK_SELECTOR = "VTK hardware selector"
    PANDA3D = "Panda3D collision ray"
    PYGFX_FRAME = "pygfx frame, 1 sample a pixel"
    PYGFX_SUPERSAMPLED = "pygfx frame, 4 samples a pixel"
    PYGFX_FILTERED = "pygfx frame, 1 sample and FXAA"


DRAW_IDS_AFRESH = Way.PYGFX_DRAW, Way.VTK_HARDWARE, Way.VISPY


def then_pick(change, pick):
    """A function that makes a change to a given state, and gives the hit at a given position."""

    def change_and_pick(state, at):
        change(state)
        return pick(at)

    return change_and_pick
