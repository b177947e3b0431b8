"""A new kind of inherited node state, in one file: nothing in a locked group can be hit, unless it is unlocked."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.scene.core.system import System, SystemField
from pickframe_common import checks
from pickframe_common.fields import Affects, optional

pytestmark = pytest.mark.gpu


class Locks(System):
    columns = "own", "is_locked"

    def __init__(self, tree):
        super().__init__(tree)
        self.own, self.is_locked = np.zeros(0, np.int8), np.zeros(0, bool)

    def read(self, reading):
        self.own[reading.rows] = 0
        for row, node in self.members_in(reading.rows).items():
            self.own[row] = {None: 0, True: 1, False: -1}[node.locked]

    def inherit(self, rows, parents):
        own = self.own[rows]
        self.is_locked[rows] = np.where(own == 0, self.is_locked[parents], own > 0)
        self.tree.table.pickable[rows] &= ~self.is_locked[rows]


class Layer(pf.Node):
    locked = SystemField(None, optional(checks.flag), Locks, Affects.HITS)


def card(name, x):
    return pf.Mesh(pf.plane(0.8, 0.8), name=name, translation=(x, 0, 0))


def hit_names(app):
    hits = (app.pick(*app.project((x, 0, 0))) for x in (-1, 0, 1))
    return [hit and hit.node.name for hit in hits]


@pytest.fixture
def scene():
    scene = pf.Scene()
    outer = scene.add(Layer(name="outer"))
    outer.add(pf.Node()).add(card("a", -1))
    outer.add(Layer(name="inner")).add(card("b", 0))
    scene.add(card("c", 1))
    return scene


def test_it_is_inherited_and_the_nearest_value_wins(app, scene):
    assert hit_names(app) == ["a", "b", "c"]
    scene.find("outer").locked = True
    assert hit_names(app) == [None, None, "c"]
    scene.find("inner").locked = False
    assert hit_names(app) == [None, "b", "c"]
    scene.find("outer").locked = None
    assert hit_names(app) == ["a", "b", "c"]


def test_it_follows_nodes_that_move_leave_and_come(app, scene):
    outer = scene.find("outer")
    outer.locked = True
    outer.add(scene.find("c"))
    scene.add(scene.find("a"))
    assert hit_names(app) == ["a", None, None]
    scene.remove(outer)
    scene.add(card("new", 0))
    scene.add(card("newer", 1))
    assert hit_names(app) == ["a", "new", "newer"]


def test_it_goes_with_a_clone_into_another_scene(make_app, scene):
    scene.find("inner").locked = True
    assert hit_names(make_app(scene.clone())) == ["a", None, "c"]
