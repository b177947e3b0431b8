"""The scene graph. Nodes hold their own fields; a tree's root keeps them as columns for the renderer."""

from pickframe_renderer.quaternions import axis_angle, quat_inv, quat_mul

from .animation import Animation, Track
from .core.set_transforms import set_transforms
from .hit import Hit
from .nodes.billboard import Billboard
from .nodes.cameras import Camera, OrthographicCamera, PerspectiveCamera
from .nodes.deformed import DeformedMesh, Skin, carrier_of
from .nodes.elements import Instances, Lines, Points
from .nodes.hit_area import HitArea
from .nodes.host_layer import HostLayer, HostTile
from .nodes.label import Label
from .nodes.lights import AmbientLight, DirectionalLight, PointLight
from .nodes.matrix_camera import MatrixCamera
from .nodes.mesh import DrawableNode, Mesh
from .nodes.node import Node
from .nodes.pin import Pin
from .nodes.scene import Scene
from .nodes.screen_camera import ScreenCamera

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
    "carrier_of",
    "quat_inv",
    "quat_mul",
    "set_transforms",
]
