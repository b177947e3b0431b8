"""The scene graph. Nodes hold their own fields; a tree's root keeps them as columns for the renderer."""

from pickframe_renderer.quaternions import axis_angle, quat_inv, quat_mul

from .animation import Animation
from .billboard import Billboard
from .bulk import set_transforms
from .cameras import Camera, OrthographicCamera, PerspectiveCamera
from .deformed import DeformedMesh, Skin
from .elements import Instances, Lines, Points
from .hit import Hit
from .hit_area import HitArea
from .host_layer import HostLayer, HostTile
from .label import Label
from .lights import AmbientLight, DirectionalLight, PointLight
from .matrix_camera import MatrixCamera
from .mesh import DrawableNode, Mesh
from .node import Node
from .pin import Pin
from .scene import Scene
from .screen_camera import ScreenCamera
from .tracks import Track

__all__ = [
    "AmbientLight",
    "Animation",
    "Billboard",
    "Camera",
    "DeformedMesh",
    "DirectionalLight",
    "DrawableNode",
    "Hit",
    "HitArea",
    "HostLayer",
    "HostTile",
    "Instances",
    "Label",
    "Lines",
    "MatrixCamera",
    "Mesh",
    "Node",
    "OrthographicCamera",
    "PerspectiveCamera",
    "Pin",
    "PointLight",
    "Points",
    "Scene",
    "ScreenCamera",
    "Skin",
    "Track",
    "axis_angle",
    "quat_inv",
    "quat_mul",
    "set_transforms",
]
