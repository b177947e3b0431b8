"""An app on a host's widget or canvas, and what macOS, Windows and Wayland do, imitated."""

import gc
import itertools
import math
import os
import subprocess
import sys
from functools import partial

import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from qtpy.QtGui import (
    QContextMenuEvent,
    QEnterEvent,
    QInputDevice,
    QInputMethodQueryEvent,
    QKeyEvent,
    QMouseEvent,
    QPointingDevice,
    QTabletEvent,
    QWheelEvent,
)
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QDialog, QGraphicsView, QLabel, QLineEdit, QPushButton, QWidget

import pickframe as pf
from pickframe.qt import SceneWidget, attach
from pickframe.testing import RuleChecker
from support.qt_events import settle, wait_until

pytestmark = pytest.mark.usefixtures("qt")

Type, Kind = QEvent.Type, QInputDevice.DeviceType
LEFT, RIGHT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier
PRESS, MOVE, RELEASE = Type.MouseButtonPress, Type.MouseMove, Type.MouseButtonRelease
TOUCHES = Type.TouchBegin, Type.TouchUpdate, Type.TouchEnd
COMPRESSION = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
CARD, PAPER = (100, 100), (10, 10)


class Host(QWidget):
    """It notes its input and counts its paints."""

    def __init__(self):
        self.heard, self.paints = [], 0
        super().__init__()

    def event(self, event):
        self.paints += event.type() == Type.Paint
        if event.type() in (
            PRESS,
            MOVE,
            RELEASE,
            Type.MouseButtonDblClick,
            Type.ContextMenu,
            Type.Wheel,
            Type.KeyPress,
            *TOUCHES,
        ):
            self.heard.append(event.type())
            event.accept()
            return True
        return super().event(event)


class Table:
    """A card, 100 px square, in the middle of a widget of 200."""

    def __init__(self, widget=None, on_canvas=False):
        self.scene = pf.Scene()
        self.scene.camera = pf.OrthographicCamera(2, translation=(0, 0, 5))
        self.card = self.scene.add(pf.Mesh(pf.plane(1, 1)))
        self.window = self.widget = Host() if widget is None else widget
        self.window.resize(200, 200)
        self.app = pf.App(self.scene, canvas=widget) if on_canvas else pf.App(self.scene, headless=True, draw=False)
        self.events, self.rules = [], RuleChecker(self.app)
        self.app.events.subscribe(self.events.append)
        self.attachment = attach(self.app, self.widget)
        self.window.show()
        settle(self.app)

    def got(self, kind):
        return [event for event in self.events if event.type == kind]


@pytest.fixture
def table():
    return Table()


@pytest.fixture(scope="session")
def stylus(application):
    return QPointingDevice(
        "pen", 97, Kind.Stylus, QPointingDevice.PointerType.Pen, QInputDevice.Capability.Pressure, 1, 3
    )


def mouse(widget, kind, at, button=LEFT, modifiers=PLAIN, *device):
    buttons = NO_BUTTON if kind == MOVE else button, NO_BUTTON if kind == RELEASE else button
    QApplication.sendEvent(widget, QMouseEvent(kind, QPointF(*at), QPointF(*at), *buttons, modifiers, *device))


def drag(widget, start, glass=None, distance=40):
    """With the mouse, or a finger on `glass`."""
    for kind, action, part in (PRESS, "press", 0), (MOVE, "move", 0.5), (MOVE, "move", 1), (RELEASE, "release", 1):
        at = start[0] + round(distance * part), start[1]
        if glass:
            getattr(QTest.touchEvent(widget, glass, False), action)(0, QPoint(*at), widget).commit()
        else:
            mouse(widget, kind, at)


def wheel(widget, at):
    at, phase = QPointF(*at), Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), QPoint(0, 120), NO_BUTTON, PLAIN, phase, False))


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_the_host_hears_whole_presses_but_none_that_a_node_holds(table, device, request):
    glass = request.getfixturevalue("glass") if device == "touch" else None
    clicks = table.card.on("click").subscribe(lambda event: None)
    drag(table.widget, CARD, glass, distance=2)
    assert table.widget.heard == []
    for start in CARD, PAPER:  # a drag is of no use to a node that waits for a click
        drag(table.widget, start, glass)
        assert table.widget.heard == [PRESS, MOVE, MOVE, RELEASE]
        table.widget.heard.clear()
    clicks.dispose()
    table.card.attach(pf.Manipulator())
    drag(table.widget, CARD, glass)
    wait_until(lambda: len(table.got("pointer_up")) == 4)
    assert (table.widget.heard, table.card.translation[0]) == ([], pytest.approx(0.4))
    assert [event.device for event in table.got("pointer_down")] == [device] * 4


def test_the_host_gets_keys_a_wheel_that_is_not_used_and_what_the_gate_withholds_but_no_hover(table):
    table.card.attach(pf.Manipulator())
    mouse(table.widget, MOVE, CARD, NO_BUTTON)
    wheel(table.widget, CARD)
    wheel(table.widget, PAPER)
    QTest.keyClick(table.widget, "a")
    table.app.input.gate = lambda item: False
    drag(table.widget, CARD)
    wait_until(lambda: table.got("char"))
    assert table.widget.heard == [Type.Wheel, Type.KeyPress, PRESS, MOVE, MOVE, RELEASE]
    assert (len(table.got("wheel")), table.got("pointer_down")) == (2, [])


def test_a_host_that_takes_touches_keeps_those_that_no_node_holds(glass):
    host = Host()
    host.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
    table = Table(host)
    table.card.attach(pf.Manipulator())
    drag(host, CARD, glass)
    drag(host, PAPER, glass)
    assert host.heard == [Type.TouchBegin, Type.TouchUpdate, Type.TouchUpdate, Type.TouchEnd]
    wait_until(lambda: len(table.got("pointer_up")) == 2)


@pytest.mark.parametrize("accepts", [True, False])
def test_each_finger_goes_to_the_node_that_holds_it_or_else_to_a_host_that_takes_touches(glass, accepts):
    class Touched(QWidget):
        def event(self, event):
            if event.type() not in TOUCHES:
                return super().event(event)
            heard.append((event.type(), [point.position().toPoint().x() for point in event.points()]))
            event.setAccepted(accepts)
            return True

    heard, host = [], Touched()
    host.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
    table = Table(host)
    table.card.attach(pf.TouchSensor())
    for one, two, updates in (CARD, PAPER, 0), (PAPER, CARD, 2):
        touch = QTest.touchEvent(host, glass, False)
        touch.press(0, QPoint(*one), host).commit()
        touch.move(0, QPoint(one[0], one[1] + 1), host).press(1, QPoint(*two), host).commit()
        touch.move(0, QPoint(*one), host).release(1, QPoint(*two), host).commit()
        touch.release(0, QPoint(*one), host).commit()
        rest = [Type.TouchUpdate] * updates + [Type.TouchEnd] if accepts else []
        assert heard == [(kind, [PAPER[0]]) for kind in (Type.TouchBegin, *rest)]
        heard.clear()
    wait_until(lambda: len(table.got("pointer_up")) == 4)


@pytest.mark.parametrize("policy", [Qt.FocusPolicy.NoFocus, Qt.FocusPolicy.StrongFocus])
@pytest.mark.parametrize("kind", ["attach", "canvas", "SceneWidget"])
def test_a_finger_goes_to_a_child_that_accepts_a_mouse_press_and_through_one_that_does_not(glass, kind, policy):
    if kind == "SceneWidget":
        holder = widget = SceneWidget(pf.Scene(), size=(200, 200))
    else:
        holder = Table(render_widget(), on_canvas=True) if kind == "canvas" else Table()
        widget = holder.widget
    events, clicks, button = [], [], QPushButton("Press", widget)
    holder.app.events.filter(lambda event: event.type == "pointer_down").subscribe(events.append)
    button.clicked.connect(lambda: clicks.append(True))
    for child, place in (button, (60, 80)), (QLabel("Words", widget), (0, 0)):
        child.setGeometry(*place, 80, 40)
        child.setFocusPolicy(policy)
        child.show()
    widget.show()
    settle(holder.app)
    drag(widget, CARD, glass, distance=2)
    drag(widget, PAPER, glass, distance=2)
    holder.app.step()
    assert (clicks, [(event.device, event.position) for event in events]) == ([True], [("touch", PAPER)])
    widget.close()


def test_a_finger_focuses_a_field_and_hiding_the_widget_ends_its_press_on_a_button(table, glass):
    widget, clicks = table.widget, []
    field, button = QLineEdit(widget), QPushButton("Press", widget)
    button.clicked.connect(lambda: clicks.append(True))
    for child, top in (field, 0), (button, 50):
        child.setGeometry(0, top, 80, 40)
        child.show()
    button.setFocus()
    drag(widget, (20, 20), glass, distance=0)
    assert widget.focusWidget() is field
    QTest.touchEvent(widget, glass, False).press(0, QPoint(20, 70), widget).commit()
    assert button.isDown()
    widget.hide()
    QTest.touchEvent(widget, glass, False).release(0, QPoint(20, 70), widget).commit()
    assert (button.isDown(), clicks) == (False, [])


def test_the_host_gets_a_double_click_of_two_taps_in_one_place(table, glass):
    for place in CARD, PAPER, PAPER, PAPER:
        drag(table.widget, place, glass, distance=0)
    presses = [kind for kind in table.widget.heard if kind not in (MOVE, RELEASE)]
    assert presses == [PRESS, PRESS, Type.MouseButtonDblClick, PRESS]


def test_a_right_press_that_a_node_holds_brings_the_host_no_context_menu(table):
    table.card.attach(pf.Drag(buttons="right"))
    reasons = QContextMenuEvent.Reason
    for place, reason, menus in (CARD, reasons.Mouse, 0), (CARD, reasons.Keyboard, 1), (PAPER, reasons.Mouse, 2):
        mouse(table.widget, PRESS, place, RIGHT)
        mouse(table.widget, RELEASE, place, RIGHT)
        QApplication.sendEvent(table.widget, QContextMenuEvent(reason, QPoint(*place), QPoint(*place)))
        assert table.widget.heard.count(Type.ContextMenu) == menus


@pytest.mark.parametrize("value", ["pyside", ""])
def test_a_qt_api_that_qtpy_does_not_know_is_passed_over_and_kept(value):
    code = f"import os, pickframe_input.qt_binding; assert os.environ['QT_API'] == {value!r}"
    subprocess.run([sys.executable, "-c", code], env={**os.environ, "QT_API": value}, check=True)


def test_a_pen_that_a_node_holds_has_its_pressure_and_the_host_gets_no_mouse_copy(table, stylus):
    table.card.attach(pf.Manipulator())
    for kind, copy, held in (Type.TabletPress, PRESS, LEFT), (Type.TabletRelease, RELEASE, NO_BUTTON):
        at = QPointF(*CARD)
        QApplication.sendEvent(table.widget, QTabletEvent(kind, stylus, at, at, 0.5, 0, 0, 0, 0, 0, PLAIN, LEFT, held))
        mouse(table.widget, copy, CARD, LEFT, PLAIN, stylus)
    assert ([(e.device, e.pressure) for e in table.got("pointer_down")], table.widget.heard) == ([("pen", 0.5)], [])


def tablet(widget, kind, device, at=CARD, tilt=(0, 0)):
    at, held = QPointF(*at), NO_BUTTON if kind == Type.TabletRelease else LEFT
    QApplication.sendEvent(widget, QTabletEvent(kind, device, at, at, 0.5, *tilt, 0, 0, 0, PLAIN, LEFT, held))


@pytest.fixture(scope="session")
def eraser(application):
    return QPointingDevice(
        "pen", 96, Kind.Stylus, QPointingDevice.PointerType.Eraser, QInputDevice.Capability.XTilt, 1, 3
    )


@pytest.mark.parametrize("on_canvas", [False, True])
def test_an_eraser_has_its_button_and_its_tilt(eraser, on_canvas):
    table = Table(render_widget() if on_canvas else None, on_canvas)
    for kind in Type.TabletPress, Type.TabletRelease:
        tablet(table.widget, kind, eraser, tilt=(45, -30))
    wait_until(lambda: table.got("click"))
    assert [(e.button, e.tilt) for e in table.got("click")] == [("eraser", pytest.approx((math.pi / 4, -math.pi / 6)))]
    table.widget.close()


def test_a_palm_reaches_neither_the_app_nor_the_host(table, stylus, glass):
    table.card.attach(pf.Manipulator())
    tablet(table.widget, Type.TabletPress, stylus)
    drag(table.widget, (100, 170), glass)
    tablet(table.widget, Type.TabletRelease, stylus)
    assert ([event.device for event in table.got("pointer_down")], table.widget.heard) == (["pen"], [])


def test_a_palm_that_a_node_held_until_the_pen_came_does_not_go_on_to_the_host(table, stylus, glass):
    table.card.on("click").subscribe()
    QTest.touchEvent(table.widget, glass, False).press(0, QPoint(*CARD), table.widget).commit()
    tablet(table.widget, Type.TabletMove, stylus, (100, 170))
    for action in "move", "release":
        getattr(QTest.touchEvent(table.widget, glass, False), action)(0, QPoint(103, 100), table.widget).commit()
    assert ([event.device for event in table.got("pointer_cancel")], table.widget.heard) == (["touch"], [])


def test_on_a_canvas_that_is_zoomed_out_a_pen_is_scaled_and_an_absurd_position_is_still_clamped(stylus):
    table = Table(render_widget(), on_canvas=True)
    table.widget.set_zoom(0.5)
    wait_until(lambda: table.app.size == (400, 400))
    tablet(table.widget, Type.TabletPress, stylus)
    tablet(table.widget, Type.TabletRelease, stylus, (2e9, 5))
    wait_until(lambda: table.got("pointer_up"))
    assert [e.position for e in table.got("pointer_down") + table.got("pointer_up")] == [(200, 200), (1e9, 10)]
    table.widget.close()


def test_a_press_that_a_handlers_dialog_has_cancelled_never_reaches_the_host(table):
    dialog = QDialog(table.widget)
    table.card.on("pointer_down").subscribe(lambda event: (QTimer.singleShot(20, dialog.accept), dialog.exec()))
    mouse(table.widget, PRESS, CARD)
    mouse(table.widget, MOVE, CARD, NO_BUTTON)
    wait_until(lambda: table.got("pointer_cancel"))
    assert table.widget.heard == []


def test_the_app_follows_the_size_has_edits_painted_and_then_sleeps(table):
    table.widget.resize(300, 150)
    wait_until(lambda: table.app.size == (300, 150))
    for x in 0.1, 0.2:
        settle(table.app)
        paints = table.widget.paints
        table.card.translation = (x, 0, 0)
        wait_until(lambda paints=paints: table.widget.paints > paints)
    settle(table.app)
    table.widget.paints = 0
    settle(table.app)
    assert table.widget.paints == 0


def test_a_host_that_sets_the_camera_as_it_paints_is_not_painted_for_ever():
    class Syncing(Host):
        def paintEvent(self, event):
            for camera in cameras:
                camera.translation = (0, 0, 6)

    cameras = []
    table = Table(Syncing())
    cameras.append(table.scene.camera)
    table.widget.update()
    wait_until(lambda: table.scene.camera.translation[2] > 5)
    settle(table.app)
    table.widget.paints = 0
    settle(table.app)
    assert table.widget.paints == 0


def test_the_hosts_cursor_and_attributes_come_back(table):
    table.widget.setCursor(Qt.CursorShape.CrossCursor)
    table.card.attach(pf.TouchSensor())
    mouse(table.widget, MOVE, CARD, NO_BUTTON)
    wait_until(lambda: table.widget.cursor().shape() == Qt.CursorShape.PointingHandCursor)
    table.attachment.detach()
    assert (table.widget.cursor().shape(), table.widget.hasMouseTracking()) == (Qt.CursorShape.CrossCursor, False)
    drag(table.widget, CARD)
    assert (table.widget.heard, len(table.app.input)) == ([PRESS, MOVE, MOVE, RELEASE], 0)


@pytest.fixture
def compresses():
    """Tells whether Qt drops the moves that wait, as it does by default on X11."""
    QApplication.setAttribute(COMPRESSION)
    yield lambda: QApplication.testAttribute(COMPRESSION)
    QApplication.setAttribute(COMPRESSION, False)


def enter(widget):
    QApplication.sendEvent(widget, QEnterEvent(QPointF(), QPointF(), QPointF()))


@pytest.mark.parametrize("hovers", [False, True])
def test_qt_keeps_every_move_that_the_host_does_not_hear(compresses, hovers):
    host = Host()
    host.setMouseTracking(hovers)
    Table(host).card.on("drag").subscribe()
    enter(host)
    for at, is_the_hosts in (CARD, False), (PAPER, True):
        mouse(host, MOVE, at, NO_BUTTON)
        assert compresses() == hovers
        mouse(host, PRESS, at)
        assert compresses() == is_the_hosts
        mouse(host, RELEASE, at)


@pytest.mark.parametrize("hosts_choice", [False, True])
@pytest.mark.parametrize("ending", ["leave", "hide", "detach"])
def test_the_hosts_choice_of_dropping_moves_comes_back(compresses, hosts_choice, ending):
    QApplication.setAttribute(COMPRESSION, hosts_choice)
    host = Host()
    enter(host)
    table = Table(host)
    assert not compresses()
    leave = partial(QApplication.sendEvent, host, QEvent(Type.Leave))
    {"leave": leave, "hide": host.hide, "detach": table.attachment.detach}[ending]()
    mouse(host, MOVE, CARD, NO_BUTTON)
    assert compresses() == hosts_choice


def test_a_scroll_area_gives_its_viewports_presses_and_its_own_keys():
    table = Table(QGraphicsView())
    viewport = table.widget.viewport()
    attach(table.app, viewport)
    drag(viewport, CARD, distance=0)
    QTest.keyClick(table.widget, "a")
    wait_until(lambda: table.got("key_up"))
    assert (len(table.got("click")), len(table.got("char"))) == (1, 1)
    assert table.app.size == (viewport.width(), viewport.height())


def test_attach_names_what_is_wrong(table):
    with pytest.raises(TypeError, match="widget must be a QWidget"):
        attach(table.app, None)
    with pytest.raises(ValueError, match="already shown elsewhere"):
        attach(table.app, QWidget())
    table.app.close()
    with pytest.raises(RuntimeError, match="closed"):
        attach(table.app, table.widget)


def render_widget():
    from rendercanvas.qt import QRenderWidget

    return QRenderWidget()


@pytest.mark.parametrize("order", list(itertools.permutations(["destroy", "close", "detach"])), ids=" ".join)
@pytest.mark.parametrize("kind", [Host, QGraphicsView])
def test_every_ending_cancels_the_press(kind, order, caplog):
    table = Table(kind())
    table.card.attach(pf.TouchSensor())
    mouse(table.widget.viewport() if kind is QGraphicsView else table.widget, PRESS, CARD)
    endings = {"destroy": table.widget.deleteLater, "close": table.app.close, "detach": table.attachment.detach}
    for name in order:
        endings[name]()
        QApplication.sendPostedEvents(None, Type.DeferredDelete)
        assert len(table.got("pointer_cancel")) == 1
    assert not caplog.records


@pytest.mark.parametrize("name", ["close", "detach"])
def test_an_ending_in_a_handler_cancels_the_press(table, name, caplog):
    end = table.app.close if name == "close" else table.attachment.detach
    table.card.on("pointer_down").subscribe(lambda event: end())
    mouse(table.widget, PRESS, CARD)
    wait_until(lambda: table.got("pointer_cancel"))
    assert not caplog.records


@pytest.mark.parametrize("kind", [Host, QGraphicsView])
def test_the_ending_of_a_window_that_nothing_refers_to_cancels_the_press(kind, caplog):
    window, widget = QWidget(), kind()
    widget.setParent(window)
    table = Table(widget)
    window.show()
    mouse(widget.viewport() if kind is QGraphicsView else widget, PRESS, CARD)
    del window
    gc.collect()
    assert (len(table.got("pointer_cancel")), caplog.records) == (1, [])


@pytest.mark.parametrize("name", ["close", "deleteLater"])
def test_an_error_of_a_handler_at_a_scene_widgets_ending_is_logged(name, caplog):
    widget = SceneWidget(pf.Scene(), size=(200, 200))
    app = widget.app
    app.scene.on("pointer_cancel").subscribe(lambda event: 1 / 0)
    mouse(widget, PRESS, CARD)
    app.step()
    getattr(widget, name)()
    QApplication.sendPostedEvents(None, Type.DeferredDelete)
    assert (app.closed, [record.exc_info[0] for record in caplog.records]) == (True, [ZeroDivisionError])


def test_the_ending_of_a_canvas_that_qt_destroys_closes_its_app(caplog):
    table = Table(render_widget(), on_canvas=True)
    mouse(table.widget, PRESS, CARD)
    wait_until(lambda: table.got("pointer_down"))
    table.widget.deleteLater()
    QApplication.sendPostedEvents(None, Type.DeferredDelete)
    assert (table.app.closed, len(table.got("pointer_cancel")), caplog.records) == (True, 1, [])


def test_closing_the_last_canvas_while_its_frame_is_read_back_leaves_the_next_canvas_drawing():
    first = Table(render_widget(), on_canvas=True)
    first.widget.add_event_handler(lambda _: QTimer.singleShot(0, first.widget.close), "before_draw")
    first.widget.resize(2000, 2000)  # so that the frame is still being drawn at the close
    wait_until(lambda: first.app.closed)
    first.app.device.queue.on_submitted_work_done_sync()
    second = Table(render_widget(), on_canvas=True)
    assert second.app.stats.draws
    second.widget.close()


@pytest.mark.parametrize("on_canvas", [True, False])
def test_on_a_canvas_the_app_and_the_canvas_each_hear_a_finger_and_the_mouse_once(glass, on_canvas):
    table, downs = Table(render_widget(), on_canvas), []
    table.widget.add_event_handler(downs.append, "pointer_down")
    drag(table.widget, PAPER, glass)
    drag(table.widget, PAPER)
    wait_until(lambda: len(table.got("pointer_up")) >= 2 and len(downs) >= 2)
    assert ([event.device for event in table.got("pointer_down")], len(downs)) == (["touch", "mouse"], 2)
    table.widget.close()


def test_a_finger_works_an_imgui_button_and_not_the_node_beneath(glass):
    from imgui_bundle import imgui
    from wgpu.utils.imgui import ImguiRenderer

    canvas, presses = render_widget(), []
    table = Table(canvas, on_canvas=False)
    table.app.close()
    app, frames = pf.App(table.scene, canvas=canvas, draw=False), []
    app.events.subscribe(table.events.append)

    def panel():
        imgui.set_next_window_pos((60, 60))
        imgui.begin("panel", flags=imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.always_auto_resize)
        presses.extend([True] * imgui.button("Press", (80, 80)))
        imgui.end()

    renderer = ImguiRenderer(app.device, canvas)
    imgui.get_io().set_ini_filename(None)
    renderer.set_gui(panel)
    canvas.set_update_mode("continuous")
    canvas.request_draw(lambda: frames.append((app.step(), renderer.render())))
    wait_until(lambda: len(frames) > 2)
    drag(canvas, CARD, glass, distance=2)
    wait_until(lambda: presses)
    drag(canvas, PAPER, glass, distance=2)
    wait_until(lambda: table.got("click"))
    assert [event.position for event in table.got("pointer_down")] == [PAPER]
    canvas.close()


@pytest.mark.parametrize("on_canvas", [False, True])
def test_on_macos_the_right_button_that_qt_makes_of_control_and_left_is_left(monkeypatch, on_canvas):
    widget = render_widget() if on_canvas else Host()
    monkeypatch.setattr(sys, "platform", "darwin")
    table = Table(widget, on_canvas)
    for modifiers in Qt.KeyboardModifier.MetaModifier, PLAIN:  # there, Meta is the Control key
        mouse(widget, PRESS, CARD, RIGHT, modifiers)
        mouse(widget, RELEASE, CARD, RIGHT)
    wait_until(lambda: len(table.got("pointer_up")) == 2)
    assert [(e.button, e.modifiers) for e in table.got("pointer_down")] == [("left", {"control"}), ("right", set())]
    assert [event.button for event in table.got("pointer_up")] == ["left", "right"]
    widget.close()


def test_without_scan_codes_as_on_macos_a_key_comes_up_though_shift_was_released_first(table):
    shift, one = Qt.KeyboardModifier.ShiftModifier, 18
    QApplication.sendEvent(table.widget, QKeyEvent(Type.KeyPress, Qt.Key.Key_Exclam, shift, 0, one, 0, "!"))
    QApplication.sendEvent(table.widget, QKeyEvent(Type.KeyRelease, Qt.Key.Key_1, PLAIN, 0, one, 0, "1"))
    wait_until(lambda: table.got("key_down"))
    assert [event.key for event in table.got("key_up")] == ["!"]


@pytest.mark.parametrize("own", [True, False], ids=["SceneWidget", "attach"])
def test_waylands_keyboard_is_asked_for_only_while_a_node_that_takes_text_has_the_focus(own):
    holder = SceneWidget(pf.Scene()) if own else Table()
    app, widget = holder.app, holder if own else holder.widget
    button, field, listener = (app.scene.add(pf.Node(focusable=True)) for _ in range(3))
    field.attach(pf.StringSensor())
    listener.on("char").subscribe(lambda event: None)

    def is_asked(focus):
        app.focus, query = focus, QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled)
        QApplication.sendEvent(widget, query)
        return query.value(Qt.InputMethodQuery.ImEnabled)

    assert [is_asked(node) for node in (None, field, button, listener, None)] == [False, True, False, True, False]


@pytest.mark.parametrize(("platform", "devices"), [("win32", ["touch"]), ("darwin", [])])
@pytest.mark.usefixtures("glass")
def test_a_touchpad_is_a_screen_that_is_not_built_in_only_on_windows(table, monkeypatch, platform, devices):
    pad = QTest.createTouchDevice(Kind.TouchPad)
    monkeypatch.setattr(sys, "platform", platform)
    drag(table.widget, CARD, pad)
    at, by_system = QPointF(*CARD), Qt.MouseEventSource.MouseEventSynthesizedBySystem
    QApplication.sendEvent(table.widget, QMouseEvent(PRESS, at, at, at, LEFT, LEFT, PLAIN, by_system, pad))
    assert [event.device for event in table.got("pointer_down")] == devices
