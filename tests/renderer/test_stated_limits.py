import tracemalloc

import numpy as np
import pytest

import pickframe as pf
from pickframe_renderer import limits


def zeros(*shape, dtype=float):
    """An array that takes no memory until it is copied."""
    return np.broadcast_to(np.zeros((), dtype), shape)


PAST = {
    "INSTANCES": ("instances", lambda n: pf.Instances(pf.plane(1, 1), translations=zeros(n, 3))),
    "POINTS": ("points", lambda n: pf.Points(zeros(n, 3))),
    "SEGMENTS": ("lines", lambda n: pf.Lines(zeros(n, 2, 3))),
    "VERTICES": ("positions", lambda n: pf.Geometry(zeros(n, 3), [0, 1, 2])),
    "TRIANGLES": ("triangles", lambda n: pf.Geometry(np.eye(3), zeros(n, 3, dtype=np.uint32))),
    "TEXTURE_SIDE": ("texture", lambda n: pf.Texture(zeros(n, n, 4, dtype=np.uint8))),
    "FRAME_SIDE": ("size", lambda n: pf.App(pf.Scene(), size=(n, 10), headless=True)),
}


@pytest.mark.parametrize("name", PAST)
def test_one_past_a_limit_is_refused_by_name_before_anything_is_copied(name):
    limit, (word, make) = getattr(limits, name), PAST[name]
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{word}.* limit of {limit:,}"):
            make(limit + 1)
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_a_stroke_or_a_number_that_is_too_large_is_refused_by_name():
    with pytest.raises(ValueError, match=f"size.* {limits.STROKE}"):
        pf.Points([(0, 0, 0)], limits.STROKE + 1)
    with pytest.raises(ValueError, match=f"width.* {limits.STROKE}"):
        pf.Lines(np.zeros((2, 3)), limits.STROKE + 1)
    with pytest.raises(ValueError, match=r"positions.*1e\+30"):
        pf.Points([(0, 0, 2 * limits.MAGNITUDE)])


@pytest.mark.gpu
@pytest.mark.parametrize(("kind", "word"), [(pf.PointLight, "lights"), (pf.Node, "nodes")])
def test_a_full_tree_refuses_one_more_by_name_and_goes_on_working(make_app, monkeypatch, kind, word):
    monkeypatch.setattr(limits, "ROWS", 2000)  # a million nodes take too long to make
    limit, scene = limits.LIGHTS if kind is pf.PointLight else 2000, pf.Scene()
    mesh = scene.add(pf.Mesh(pf.box(1, 1, 1)))
    app = make_app(scene, size=(8, 8))
    for _ in range(limit if kind is pf.PointLight else limit - len(scene.children) - 1):
        scene.add(kind())
    with pytest.raises(ValueError, match=f"{limit + 1:,} {word} in one tree is past the limit of {limit:,}"):
        scene.add(extra := kind())
    assert extra.parent is None
    app.step()
    assert app.pick(4, 4).node is mesh
