"""A replay test of `pygfx_scene.py`: run `pytest test_pygfx_scene.py` in this folder.

The log was recorded inside `with bridge.app.record(path):`. It orbits, pinches a cube and lassos.
"""

from pygfx_scene import build
from rendercanvas.offscreen import RenderCanvas


def test_the_recorded_visit_hits_the_same_cubes():
    build(RenderCanvas()).app.replay("pygfx_scene.jsonl", check=True)
