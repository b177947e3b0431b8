"""`devices` holds for every way of scrolling a list, and the driver aims as its device would hit."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.lists import filled, screen

with_or_without_the_mouse = pytest.mark.parametrize("devices", ["touch", ("touch", "mouse")])


@with_or_without_the_mouse
@pytest.mark.parametrize("way", ["wheel", "drag", "throw"])
def test_a_list_hands_over_only_to_one_that_takes_the_device(make_app, devices, way):
    outer = filled(pf.ScrollView((300, 230), devices=devices))
    inner = outer.content.add(filled(pf.ScrollView((150, 200), translation=(150, 0, 0)), 7))
    driver = Driver(make_app(screen(outer), draw=False))
    if way == "wheel":
        driver.wheel((200, 100))
        driver.wheel((200, 100))
    else:
        driver.drag((200, 180), by=(0, -150 if way == "drag" else -60), steps=3, throw=way == "throw")
        driver.wait(0.3)
    assert (inner.offset, outer.offset > 0) == (inner.max_offset, "mouse" in devices)


@with_or_without_the_mouse
def test_a_sideways_list_takes_the_wheel_that_the_list_round_it_does_not(make_app, devices):
    outer = filled(pf.ScrollView((300, 230), devices=devices))
    inner = outer.content.add(filled(pf.ScrollView((60, 100), "x", translation=(150, 0, 0)), 2))
    Driver(make_app(screen(outer), draw=False)).wheel((170, 15))
    assert (inner.offset, outer.offset) == pytest.approx((0, 100) if "mouse" in devices else (40, 0))


@with_or_without_the_mouse
def test_a_list_scrolls_at_its_edge_only_under_its_own_devices(make_app, devices):
    view, card = filled(pf.ScrollView((150, 200), devices=devices)), pf.Mesh(pf.plane(40, 40), translation=(250, 99, 1))
    view.attach(pf.DropTarget())
    card.attach(pf.Manipulator())
    driver = Driver(make_app(screen(view, card), draw=False))
    driver.down(card)
    driver.move((50, 195))
    driver.wait(0.4)
    assert (view.offset > 0) == ("mouse" in devices)


def test_the_driver_taps_a_node_on_one_that_responds_only_to_a_pen(make_app):
    dot, sheet = pf.Mesh(pf.plane(6, 6), translation=(99, 99, 1)), pf.Mesh(pf.plane(60, 60), translation=(99, 99, 0))
    sheet.attach(pf.Manipulator(devices="pen"))
    driver = Driver(make_app(screen(dot, sheet), draw=False))
    driver.tap(dot)
    assert [event.target for event in driver.events if event.type == "click"] == [dot]


def test_the_driver_says_that_a_finger_would_take_the_button_beside_a_pens_handle(make_app):
    dot = pf.Mesh(pf.plane(4, 4), translation=(100, 100, 1))
    button = pf.Mesh(pf.plane(40, 40), name="button", translation=(123, 100, 0))
    dot.attach(pf.Manipulator(devices="pen"))
    button.attach(pf.TouchSensor())
    with pytest.raises(AssertionError, match="radius 10 prefers <Mesh 'button'>"):
        Driver(make_app(screen(dot, button), draw=False)).tap(dot)
