"""The kinds of node state that a tree keeps up to date, and the order in which their hooks run."""

from pickframe.scene.core.system import run_in_order

from .clipping import Clipping
from .face_colors import FaceColoring
from .layout import Layout
from .lighting import ModelLights
from .outlines import Outlines
from .placement import Placement
from .skinning import Skinning
from .upright import Upright

# Placement is first, since a system hears only of what earlier ones have moved for a view.
run_in_order(Placement, Upright, Clipping, Outlines, FaceColoring, ModelLights, Skinning, Layout)
