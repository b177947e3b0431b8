"""The scene graph. Nodes hold their own fields; a tree's root keeps them as columns for the renderer."""

from .cameras import Camera, OrthographicCamera, PerspectiveCamera
from .hit import Hit
from .mesh import Mesh
from .node import Node
from .rotations import axis_angle
from .scene import Scene

__all__ = ["Camera", "Hit", "Mesh", "Node", "OrthographicCamera", "PerspectiveCamera", "Scene", "axis_angle"]
