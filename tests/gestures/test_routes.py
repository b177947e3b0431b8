"""Routes and cascades."""

import pytest
from reactivex.subject import Subject

import pickframe as pf
from support.stage import A, B, play, send, three_cards


class Counter:
    """Emits one more than whatever it is set to."""

    def __init__(self):
        self.values, self.changed = [], Subject()

    def _set(self, value):
        self.values.append(value)
        self.changed.on_next(value + 1)

    value = property(fset=_set)


def test_a_route_sets_a_field_from_any_observable_until_it_is_disposed():
    source, node = Subject(), pf.Node()
    route = pf.route(source, node, "alpha")
    source.on_next(0.5)
    route.dispose()
    source.on_next(0.25)
    assert node.alpha == 0.5


def test_a_route_disposed_while_its_value_waits_sets_nothing(make_app):
    app = make_app(three_cards())
    sensor, c = app.scene.find("a").attach(pf.TouchSensor()), app.scene.find("c")
    route = pf.route(sensor.is_active.map(lambda _: 0.5), c, "alpha")
    sensor.is_active.subscribe(lambda _: route.dispose())
    play(app, "down", A)
    assert c.alpha == 1


@pytest.mark.parametrize("field", ["translaton", "world_matrix", "add", "_parent"])
def test_a_field_that_cannot_be_set_is_an_error_at_once(field):
    with pytest.raises(ValueError, match=field):
        pf.route(Subject(), pf.Node(), field)


def test_a_source_that_is_no_observable_is_an_error_at_once():
    with pytest.raises(TypeError, match="observable"):
        pf.route(pf.PlaneSensor(), pf.Node(), "translation")


@pytest.mark.parametrize("length", [1, 2, 3000])
def test_routes_in_a_loop_carry_one_value_each_and_end_without_recursing(length):
    ring = [Counter() for _ in range(length)]
    for i, counter in enumerate(ring):
        pf.route(ring[i - 1].changed, counter, "value")
    for _ in range(2):
        ring[-1].changed.on_next(0)
    assert [counter.values for counter in ring] == [[i, i] for i in range(length)]


def test_each_input_is_a_cascade_that_ends_before_the_next_is_dispatched(make_app):
    app, counter, seen = make_app(three_cards()), Counter(), []
    sensor = app.scene.find("a").attach(pf.TouchSensor())
    pf.route(sensor.touch_time.map(lambda _: 0), counter, "value")
    pf.route(counter.changed, counter, "value")
    app.scene.on("pointer_down").subscribe(lambda _: seen.append(list(counter.values)))
    send(app, "down up down up down", A)
    app.step()
    assert seen == [[], [0, 1], [0, 1, 0, 1]]


def test_a_sensor_routed_to_its_own_enabled_ends(make_app):
    app = make_app(three_cards())
    sensor = app.scene.find("a").attach(pf.PlaneSensor())
    pf.route(sensor.is_active.map(lambda active: not active), sensor, "enabled")
    play(app, "down", A)
    play(app, "move up", B)
    assert (sensor.enabled, sensor.offset) == (False, (0, 0, 0))


def test_a_bad_value_names_the_field_and_costs_other_routes_and_later_values_nothing(make_app):
    app = make_app(three_cards())
    sensor, b, c = app.scene.find("a").attach(pf.TouchSensor()), app.scene.find("b"), app.scene.find("c")
    pf.route(sensor.is_active.map(lambda active: 7 if active else 0.5), b, "alpha")
    pf.route(sensor.is_active.map(lambda active: not active), c, "visible")
    with pytest.raises(ValueError, match="alpha"):
        play(app, "down", A)
    assert (b.alpha, c.visible) == (1, False)
    play(app, "up", A)
    assert (b.alpha, c.visible) == (0.5, True)
