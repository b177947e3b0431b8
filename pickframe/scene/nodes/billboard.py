"""The node that turns its children to the camera."""

from typing import Any

from pickframe.scene.systems.billboards import Turning
from pickframe.scene.systems.placement import ViewPlaced

from .node import Node


class Billboard(Turning, ViewPlaced, Node):
    """Turns its +Z to the camera of whichever view is drawn or picked. The turn never shows in `rotation`.

    | `mode` | +Z points | The other axes |
    |---|---|---|
    | `rigid_face_camera` | along the view axis | follow the camera's, roll included |
    | `always_face_camera` | along the view axis | turn as little as they can |
    | `rotate_about_up` | as near the view axis as it can | Y stays put |
    | `always_face_center` | at the eye | turn as little as they can |
    | `rigid_face_center` | at the eye | Y follows the camera's |
    """

    def __init__(self, mode: str = "rigid_face_camera", **fields: Any) -> None:
        super().__init__(mode=mode, **fields)
