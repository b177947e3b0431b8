"""An instance with NaN in its translation is a gap."""

import numpy as np
import pytest

import pickframe as pf

NAN = float("nan")
WINDOW = (0, 0), (160, 120)


@pytest.mark.gpu
@pytest.mark.parametrize("look", ["opaque", "translucent", "outlined", "dense"])
def test_a_gap_keeps_its_index_and_is_in_no_picture_or_query(make_app, look):
    def show(translations):
        scene = pf.Scene(pf.PerspectiveCamera(translation=(0, 0, 6)), background="black")
        geometry = pf.sphere(0.5) if look == "dense" else pf.box()
        node = scene.add(pf.Instances(geometry, pf.Material(unlit=True), translations))
        node.alpha, node.outline = 0.8 if look == "translucent" else 1, "red" if look == "outlined" else None
        return make_app(scene, size=WINDOW[1]), node

    app, node = show([(-2, 0, 0), (0, NAN, 0), (NAN, NAN, NAN), (2, 0, 0), (900, 0, NAN)])
    plain_app, plain = show([(-2, 0, 0), (2, 0, 0)])
    assert (app.snapshot() == plain_app.snapshot()).all()
    assert (node.bounds, node.local_bounds) == (plain.bounds, plain.local_bounds)
    assert (app.pick(80, 60, 10), app.pick_all(80, 60), app.scene.pick_ray(*app.ray(80, 60))) == (None, [], None)
    assert app.pick(*app.project((2, 0, 0))).instance == 3
    for through in (False, True):
        assert list(app.select(WINDOW, through)[node]) == [0, 3]

    node.update([0, 1], translations=[(NAN, 0, 0), (0, 0, 0)])
    assert (app.pick(*app.project((-2, 0, 0))), app.pick(80, 60).instance) == (None, 1)
    assert np.isnan(node.clone().translations[0, 0])
    node.translations = np.full((3000, 3), NAN)
    assert (node.bounds, app.select(WINDOW), app.snapshot()[..., :3].max()) == (None, {}, 0)


@pytest.mark.parametrize("field", ["translations", "positions"])
def test_bounds_close_up_when_one_of_many_becomes_a_gap_or_comes_home(field):
    places = np.random.default_rng(0).uniform(-1, 1, (5000, 3))
    node = pf.Instances(pf.box(), None, places) if field == "translations" else pf.Points(places)
    near = node.bounds
    for place in ((NAN, 0, 0), (0, 0, 0)):
        node.update(0, **{field: (50, 0, 0)})
        assert node.bounds[1][0] >= 50
        node.update(0, **{field: place})
        np.testing.assert_allclose((node.bounds, node.local_bounds), (near, near))


def test_bounds_stay_exact_through_small_edits_growth_and_shrinking():
    random = np.random.default_rng(1)
    node = pf.Points(random.normal(size=(20_000, 3)))
    for step in range(200):
        places = node.positions
        if step % 5 == 0:
            node.positions = np.vstack((places, random.normal(size=3) * 5))
        elif step % 7 == 0:
            node.positions = places[:-2]
        else:
            index = np.nanargmax(places[:, step % 3]) if step % 4 == 0 else random.integers(len(places))
            node.update(index, positions=random.normal(size=3) * random.choice((1, 4, NAN)))
        if step % 3:
            np.testing.assert_allclose(node.bounds, (np.nanmin(node.positions, 0), np.nanmax(node.positions, 0)))
