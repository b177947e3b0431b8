"""The ways of answering that are compared, by the names the tables give them."""

from enum import StrEnum


class Way(StrEnum):
    PICKFRAME = "pickframe"
    PYGFX_DRAW = "pygfx drawing ids"
    VTK_HARDWARE = "VTK hardware picker"
    VISPY = "vispy"
    PYGFX_READ = "pygfx's last frame"
    VTK_CELL = "VTK cell picker"
    VTK_SELECTOR = "VTK hardware selector"
    VTK_FRAME = "VTK"
    PANDA3D = "Panda3D ray"
    PYGFX_FRAME = "pygfx"
    PYGFX_SUPERSAMPLED = "pygfx supersampled"
    PYGFX_FILTERED = "pygfx FXAA"


DRAW_IDS_AFRESH = Way.PYGFX_DRAW, Way.VTK_HARDWARE, Way.VISPY


def then_pick(change, pick):
    """A function that makes a change to a given state, and gives the hit at a given position."""

    def change_and_pick(state, at):
        change(state)
        return pick(at)

    return change_and_pick
