"""A window in two parts: a stage, and a sidebar that is beside it in a wide window and below it in an upright one."""

from ._hud import Rect

SIDEBAR_COLOR = "#252d43"
WIDE_SHARE, UPRIGHT_SHARE = 0.64, 0.58  # how much of the window the stage takes


def stage_rect(width: float, height: float) -> Rect:
    if width > height:
        return 0, 0, WIDE_SHARE * width, height
    return 0, 0, width, UPRIGHT_SHARE * height


def sidebar_rect(width: float, height: float) -> Rect:
    _, _, stage_width, stage_height = stage_rect(width, height)
    if width > height:
        return stage_width, 0, width - stage_width, height
    return 0, stage_height, width, height - stage_height
