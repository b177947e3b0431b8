"""The widget under events made by QTest or by hand."""

import threading
from unittest.mock import Mock

import pytest
import wgpu
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import (
    QEventPoint,
    QInputDevice,
    QInputMethodEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QTabletEvent,
    QTouchEvent,
    QWheelEvent,
)
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QDialog, QHBoxLayout, QLineEdit, QMenu, QWidget

import pickframe as pf
from pickframe.qt import SceneWidget, open_window
from pickframe.testing import RuleChecker
from pickframe_renderer.resources.device import default_gpu
from support.qt_events import settle, wait_until

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("qt")]

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
MIDDLE = QPoint(100, 100)
PRESS, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease


class Table:
    """A red card, 100 px square, in the middle of a widget of 200."""

    def __init__(self, show=True, **options):
        self.scene = pf.Scene()
        self.scene.camera = pf.OrthographicCamera(2, translation=(0, 0, 5))
        self.card = self.scene.add(pf.Mesh(pf.plane(1, 1), pf.Material(color="red", unlit=True)))
        self.widget = SceneWidget(self.scene, size=(200, 200), **options)
        self.app, self.events = self.widget.app, []
        self.app.events.subscribe(self.events.append)
        self.rules = RuleChecker(self.app)
        if show:
            self.widget.show()
            settle(self.app)

    def got(self, *types):
        settle(self.app)
        return [event for event in self.events if event.type in types]

    def send(self, event):
        QApplication.sendEvent(self.widget, event)

    def color(self, x, y):
        return self.widget.screen().grabWindow(self.widget.winId()).toImage().pixelColor(x, y).name()


@pytest.fixture
def table():
    return Table()


@pytest.fixture(scope="session")
def stylus(application):
    kind, tip = QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen
    return QPointingDevice("pen", 99, kind, tip, QInputDevice.Capability.Pressure, 1, 3)


def touch(widget, glass, action, finger, at=MIDDLE):
    sequence = QTest.touchEvent(widget, glass, False)
    getattr(sequence, action)(finger, at, widget)
    sequence.commit()


def mouse(kind, at, *device):
    return QMouseEvent(kind, QPointF(at), QPointF(at), LEFT, LEFT if kind == PRESS else NO_BUTTON, PLAIN, *device)


def pen(kind, stylus, pressure):
    at, button = QPointF(100.25, 90.5), NO_BUTTON if kind == QEvent.Type.TabletMove else LEFT
    return QTabletEvent(kind, stylus, at, at, pressure, 0, 0, 0, 0, 0, PLAIN, button, LEFT if pressure else NO_BUTTON)


def pinch(amount):
    at, device = QPointF(MIDDLE), QPointingDevice.primaryPointingDevice()
    return QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, amount, QPointF())


def test_the_picture_follows_the_scene_and_the_size_even_after_a_snapshot(table):
    assert table.color(100, 100) == "#ff0000" != table.color(10, 10)
    table.card.material.color = "blue"
    table.app.snapshot()
    wait_until(lambda: table.color(100, 100) == "#0000ff")
    table.widget.resize(401, 200)
    wait_until(lambda: table.app.size == (401, 200) and table.color(240, 100) == "#0000ff")


@pytest.mark.parametrize(("limit", "width", "drawn"), [(8192, 20000, 8000), (4096, 5000, 3904)])
def test_a_widget_too_large_for_a_texture_is_drawn_coarser(limit, width, drawn):
    adapter = default_gpu().device.adapter
    table = Table(device=adapter.request_device_sync(required_limits={"max-texture-dimension-2d": limit}))
    table.widget.resize(width, 20)
    settle(table.app)
    assert (table.app.size, table.app.snapshot().shape[1]) == ((width, 20), drawn)
    assert table.app.pick(width / 2, 10).node is table.card
    assert table.widget.grab().toImage().pixelColor(width // 2, 10).name() == "#ff0000"


def test_the_mouse_keeps_fractions_of_a_pixel(table):
    for kind in (PRESS, RELEASE):
        table.send(mouse(kind, QPointF(100.25, 90.75)))
    assert [(e.position, e.device, e.target) for e in table.got("click")] == [((100.25, 90.75), "mouse", table.card)]


def test_a_double_click_is_two_presses(table):
    QTest.mouseDClick(table.widget.windowHandle(), LEFT, PLAIN, MIDDLE)
    types = [event.type for event in table.got("pointer_down", "pointer_cancel", "double_click")]
    assert types == ["pointer_down", "pointer_down", "double_click"]


def test_a_touch_and_the_mouse_copy_the_system_makes_of_it_are_one_click(table, glass):
    for action, kind in (("press", PRESS), ("release", RELEASE)):
        touch(table.widget, glass, action, 0)
        table.send(mouse(kind, MIDDLE, glass))
        at, by_system = QPointF(MIDDLE), Qt.MouseEventSource.MouseEventSynthesizedBySystem
        table.send(QMouseEvent(kind, at, at, at, LEFT, LEFT, PLAIN, by_system))
    assert [event.device for event in table.got("click")] == ["touch"]


def test_a_pen_hovers_presses_with_pressure_and_leaves_with_no_mouse_copy(table, stylus, qt):
    table.send(pen(QEvent.Type.TabletMove, stylus, 0))
    assert table.got("pointer_over")
    table.send(pen(QEvent.Type.TabletPress, stylus, 0.25))
    table.send(mouse(PRESS, MIDDLE, stylus))
    table.send(pen(QEvent.Type.TabletMove, stylus, 0.75))
    table.send(pen(QEvent.Type.TabletRelease, stylus, 0))
    table.send(mouse(RELEASE, MIDDLE, stylus))
    assert [event.pressure for event in table.got("pointer_down", "pointer_move")] == [0, 0.25, 0.75]
    assert [(event.device, event.position) for event in table.got("click")] == [("pen", (100.25, 90.5))]
    assert not table.got("pointer_out")
    qt.sendEvent(qt, pen(QEvent.Type.TabletLeaveProximity, stylus, 0))
    assert [event.device for event in table.got("pointer_out")] == ["pen"]


@pytest.mark.parametrize("rejects", [True, False])
def test_a_touch_beside_a_pen_is_a_palm_unless_that_is_switched_off(stylus, glass, rejects):
    table = Table(palm_rejection=rejects)
    table.send(pen(QEvent.Type.TabletPress, stylus, 0.25))
    touch(table.widget, glass, "press", 0, QPoint(100, 170))
    touch(table.widget, glass, "release", 0, QPoint(100, 170))
    assert len(table.got("click")) == (not rejects)


def test_widgets_can_be_destroyed_while_a_pen_hovers(table, stylus):
    other = Table()
    table.send(pen(QEvent.Type.TabletMove, stylus, 0))
    for doomed in (other, table):
        doomed.widget.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert doomed.app.closed


def test_a_wheel_notch_is_100_and_down_is_positive(table):
    at = QPointF(MIDDLE)
    table.send(QWheelEvent(at, at, QPoint(), QPoint(60, -120), NO_BUTTON, SHIFT, Qt.ScrollPhase.NoScrollPhase, False))
    assert [(event.delta, event.modifiers) for event in table.got("wheel")] == [((-50, 100), {"shift"})]


def test_a_trackpad_pinch_scales_a_manipulator_by_as_much_as_the_fingers_spread(table):
    table.card.attach(pf.Manipulator())
    table.send(pinch(0.25))
    table.send(pinch(0.2))
    assert table.got("wheel")
    assert table.card.scale[0] == pytest.approx(1.5)


def test_a_trackpad_pinch_zooms_orbit_controls(table):
    table.scene.attach(pf.OrbitControls())
    table.send(pinch(0.5))
    assert table.got("wheel")
    assert table.app.project((0.5, 0, 0)) == pytest.approx((175, 100))


def test_keys_have_dom_names_and_only_text_is_typed(table):
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Return, Qt.Key.Key_F5, Qt.Key.Key_Space, "a"):
        QTest.keyClick(table.widget, key)
    QTest.keyClick(table.widget, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    composed = QInputMethodEvent()
    composed.setCommitString("日本")
    table.send(composed)
    names = ["ArrowLeft", "Enter", "F5", " ", "a", "Control", "z"]
    assert [event.key for event in table.got("key_down")] == names
    assert table.got("key_down")[-1].modifiers == {"control"}
    assert sorted(event.key for event in table.got("key_up")) == sorted(names)
    assert [event.key for event in table.got("char")] == [" ", "a", "日本"]


def test_a_touch_cancel_ends_every_finger_without_a_click(table, glass):
    sequence = QTest.touchEvent(table.widget, glass, False)
    sequence.press(0, MIDDLE, table.widget).press(1, QPoint(120, 100), table.widget).commit()
    table.send(QTouchEvent(QEvent.Type.TouchCancel, glass))
    sequence.release(0, MIDDLE, table.widget).release(1, QPoint(120, 100), table.widget).commit()
    assert [(e.type, e.pointer) for e in table.got("pointer_cancel", "pointer_up", "click")] == [
        ("pointer_cancel", 0),
        ("pointer_cancel", 1),
    ]


@pytest.mark.parametrize("cause", ["hide", "disable", "another window", "menu", "dialog"])
def test_an_interruption_cancels_presses_and_releases_keys(table, glass, cause):
    table.send(mouse(PRESS, MIDDLE))
    touch(table.widget, glass, "press", 0)
    QTest.keyPress(table.widget, "a")
    other, menu, dialog = QWidget(), QMenu(table.widget), QDialog(table.widget)
    menu.addAction("Open")
    {
        "hide": table.widget.hide,
        "disable": lambda: table.widget.setEnabled(False),
        "another window": lambda: (other.show(), other.activateWindow()),
        "menu": lambda: menu.popup(MIDDLE),
        "dialog": dialog.open,
    }[cause]()
    assert sorted(event.device for event in table.got("pointer_cancel")) == ["mouse", "touch"]
    assert [event.key for event in table.got("key_up")] == ["a"]
    menu.close()
    dialog.close()
    table.send(mouse(RELEASE, MIDDLE))
    touch(table.widget, glass, "release", 0)
    assert not table.got("click")


def test_tab_visits_the_scenes_nodes_and_then_leaves_for_the_next_widget():
    window, table, edit = QWidget(), Table(show=False), QLineEdit()
    table.card.focusable = True
    second = table.scene.add(pf.Node(focusable=True))
    layout = QHBoxLayout(window)
    layout.addWidget(table.widget)
    layout.addWidget(edit)
    window.show()
    table.widget.setFocus()
    wait_until(table.widget.hasFocus)
    for node in (table.card, second):
        QTest.keyClick(table.widget, Qt.Key.Key_Tab)
        wait_until(lambda node=node: table.app.focus is node)
        assert table.widget.hasFocus()
    QTest.keyClick(table.widget, Qt.Key.Key_Tab)
    assert edit.hasFocus()


def test_two_widgets_in_a_window_are_touched_at_once_and_die_with_it(glass):
    window, tables = QWidget(), [Table(show=False), Table(show=False)]
    layout = QHBoxLayout(window)
    for table in tables:
        layout.addWidget(table.widget)
    window.show()
    settle(*(table.app for table in tables))
    first, second = (table.widget for table in tables)
    sequence = QTest.touchEvent(window, glass, False)
    sequence.press(0, MIDDLE, first).commit()
    sequence.move(0, MIDDLE, first).press(1, MIDDLE, second).commit()
    second.setFocus()
    sequence.release(0, MIDDLE, first).release(1, MIDDLE, second).commit()
    for table in tables:
        assert [(event.target, event.position) for event in table.got("click")] == [(table.card, (100, 100))]
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert all(table.app.closed for table in tables)


def test_a_sensor_shows_a_hand_and_its_description_as_plain_text(table):
    table.card.attach(pf.TouchSensor(description="<b>Open</b>"))
    QTest.mouseMove(table.widget.windowHandle(), MIDDLE + QPoint(3, 3))
    wait_until(lambda: table.widget.cursor().shape() == Qt.CursorShape.PointingHandCursor)
    assert "&lt;b&gt;Open" in table.widget.toolTip()
    table.send(QEvent(QEvent.Type.Leave))
    wait_until(lambda: table.widget.cursor().shape() == Qt.CursorShape.ArrowCursor and not table.widget.toolTip())


def test_an_idle_widget_runs_no_frames_until_another_thread_pushes(table, tmp_path):
    with table.app.record(log := tmp_path / "idle.jsonl"):
        before = log.read_text()
        settle(table.app)
        assert log.read_text() == before
        tap = [pf.PointerInput(phase, 100, 100) for phase in ("down", "up")]
        threading.Thread(target=table.app.input.push, args=tap).start()
        wait_until(lambda: table.got("click"))
        assert log.read_text() != before


def test_a_hidden_widget_keeps_time_but_does_not_draw(table):
    table.widget.hide()
    draws, frames = table.app.stats.draws, []
    table.app.frames.subscribe(frames.append)
    table.card.material.color = "blue"
    wait_until(lambda: len(frames) > 3)
    assert table.app.stats.draws == draws
    table.widget.show()
    wait_until(lambda: table.color(100, 100) == "#0000ff")


def test_a_handler_may_open_a_modal_dialog(table):
    dialog, answers = QDialog(table.widget), []

    def ask(event):
        table.card.material.color = "blue"
        QTimer.singleShot(50, dialog.accept)
        answers.append(dialog.exec())

    table.card.on("click").subscribe(ask)
    QTest.mouseClick(table.widget, LEFT, PLAIN, MIDDLE)
    wait_until(lambda: answers and table.color(100, 100) == "#0000ff")
    assert not table.app.closed


def test_a_replay_is_shown_as_it_goes(table, make_app, tmp_path):
    recorder = make_app(pf.Scene(), size=(200, 200))
    with recorder.record(log := tmp_path / "tap.jsonl"):
        recorder.input.push(*(pf.PointerInput(phase, 100, 100) for phase in ("down", "up")))
        for _ in range(3):
            recorder.step(0.05)
    table.card.on("click").subscribe(lambda event: setattr(table.card.material, "color", "blue"))
    seen = []
    table.app.frames.subscribe(lambda dt: seen.append((dt, table.color(100, 100))))
    table.app.replay(log)
    assert seen == [(0.05, "#ff0000"), (0.05, "#0000ff"), (0.05, "#0000ff")]


@pytest.mark.parametrize("closer", ["widget", "app", "thread"])
def test_run_ends_when_the_widget_or_the_app_is_closed(table, closer):
    closers = {"widget": table.widget.close, "app": table.app.close}
    QTimer.singleShot(10, closers.get(closer, lambda: threading.Thread(target=table.app.close).start()))
    table.app.run()
    assert table.app.closed
    assert not table.widget.isVisible()


def test_open_window_uses_the_application_there_is(qt):
    with open_window(pf.Scene(), "A title", (320, 200)) as app:
        assert [window.windowTitle() for window in qt.topLevelWidgets() if window.isVisible()] == ["A title"]
        assert app.size == (320, 200)


@pytest.mark.parametrize("under_run", [False, True])
def test_a_lost_gpu_is_reported_once_and_closes_the_app(caplog, under_run):
    table = Table(device=wgpu.gpu.request_adapter_sync().request_device_sync())
    table.app.device.destroy()
    table.card.translation = (0.1, 0, 0)
    if under_run:
        with pytest.raises(pf.GpuError, match="device was lost"):
            table.app.run()
    else:
        wait_until(lambda: table.app.closed)
        settle(table.app)
    assert table.app.closed
    assert sum("device was lost" in record.getMessage() for record in caplog.records) == (0 if under_run else 1)


def test_escape_reaches_the_scene_and_still_closes_the_widgets_dialog(qt):
    dialog, keys = QDialog(), []
    widget = SceneWidget(pf.Scene(), dialog)
    widget.app.scene.on("key_down").subscribe(lambda event: keys.append(event.key))
    dialog.show()
    QTest.keyClick(widget, Qt.Key.Key_Escape)
    wait_until(lambda: keys)
    assert (keys, dialog.isVisible()) == (["Escape"], False)
    widget.app.close()


def test_a_resting_finger_is_heard_only_when_its_pressure_changes(table):
    kind, tip = QInputDevice.DeviceType.TouchScreen, QPointingDevice.PointerType.Finger
    glass = QPointingDevice("glass", 98, kind, tip, QInputDevice.Capability.Pressure, 5, 0)
    pressed, resting = QEventPoint.State.Pressed, QEventPoint.State.Stationary
    for state, pressure in [(pressed, 0.25), (resting, 0.25), (resting, 0.75)]:
        # PySide cannot set a point's pressure.
        point = Mock(id=lambda: 1, position=lambda: QPointF(MIDDLE))
        point.state.return_value, point.pressure.return_value = state, pressure
        event = QTouchEvent(QEvent.Type.TouchBegin if state == pressed else QEvent.Type.TouchUpdate, glass)
        event.points = Mock(return_value=[point])
        table.widget.event(event)
        settle(table.app)
    assert [event.pressure for event in table.got("pointer_down", "pointer_move")] == [0.25, 0.75]
