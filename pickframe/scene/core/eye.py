"""The camera, as the nodes that follow it need to know it."""

from collections.abc import Hashable
from dataclasses import dataclass

from pickframe_common.types import Vec3
from pickframe_renderer.spatial.viewpoint import Viewpoint


@dataclass(frozen=True, slots=True)
class Eye:
    """A camera's place and axes in the world."""

    position: Vec3
    axes: tuple[Vec3, Vec3, Vec3]
    """Right, up and back."""
    carriers: tuple[Hashable, ...] = ()
    """The camera's ancestors that follow the view. They do not turn to it, since that would move it."""
    viewpoint: Viewpoint | None = None
    """That of the view which looks through the camera, if one does. It gives the size of a pixel."""
