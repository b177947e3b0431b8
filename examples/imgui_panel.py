"""An ImGui panel over a scene. What you do on the panel does not reach the scene, and a drag can cross it."""

from imgui_bundle import imgui
from rendercanvas.glfw import RenderCanvas, loop
from wgpu.utils import get_default_device
from wgpu.utils.imgui import ImguiRenderer

import pickframe as pf

COLORS = ["tomato", "gold", "teal"]


class ImguiGate:
    """A gate that keeps for ImGui whatever happens on its windows and popups.

    It judges by their rectangles. `want_capture_mouse` is a frame old, so it is wrong when a move and a press come
    in one frame, and it knows nothing of fingers.
    """

    def __init__(self) -> None:
        self.rects: list[tuple[float, float, float, float]] = []
        self.has_popup = self.is_editing = self.was_pressed = False

    def note_frame(self) -> None:
        """Save what ImGui has just drawn. The gate runs on whichever thread pushes, and must not call ImGui there."""
        context = imgui.get_current_context()
        shown = (w for w in context.windows if w.active and not (w.hidden or w.flags & imgui.WindowFlags_.no_inputs))
        pad = context.windows_border_hover_padding  # a window can be resized from just outside its edge
        boxes = (window.outer_rect_clipped for window in shown)
        self.rects = [(box.min.x - pad, box.min.y - pad, box.max.x + pad, box.max.y + pad) for box in boxes]
        self.has_popup = len(context.open_popup_stack) > 0
        self.is_editing = imgui.get_io().want_text_input

    def __call__(self, item: pf.PointerInput | pf.WheelInput | pf.KeyInput) -> bool:
        if isinstance(item, pf.KeyInput):  # keys go where the last press went
            return not (self.was_pressed or self.is_editing)
        inside = any(left <= item.x < right and top <= item.y < bottom for left, top, right, bottom in self.rects)
        is_imguis = inside or (self.has_popup and item.device == "mouse")  # a click outside a popup only closes it
        if isinstance(item, pf.PointerInput) and item.phase == "down":
            self.was_pressed = is_imguis
        return not is_imguis


def main() -> None:
    scene = pf.Scene(name="the background", background="slategray")
    scene.camera = pf.OrthographicCamera(height=4, translation=(0, 0, 10))
    material = pf.Material(color=COLORS[0])
    ball = scene.add(pf.Mesh(pf.sphere(0.6), material, name="ball", translation=(1, 0, 0)))
    ball.attach(pf.Manipulator())
    scene.on("pointer_down", "pointer_up", "wheel", "key_down").subscribe(
        lambda event: print(event.type, event.key if event.type == "key_down" else event.target.name, flush=True)
    )

    canvas = RenderCanvas(size=(640, 400), title="imgui_panel", update_mode="continuous", max_fps=60)
    device = get_default_device()
    gui = ImguiRenderer(device, canvas)  # it configures the canvas's context
    imgui.get_io().set_ini_filename(None)
    app = pf.App(scene, canvas=canvas, device=device, draw=False)
    app.input.gate = gate = ImguiGate()
    chosen = 0

    def panel() -> None:
        nonlocal chosen
        imgui.set_next_window_pos((20, 20), imgui.Cond_.once)
        imgui.set_next_window_size((220, 85), imgui.Cond_.once)
        imgui.begin("Ball")
        _, ball.name = imgui.input_text("name", ball.name)
        changed, chosen = imgui.combo("colour", chosen, COLORS)
        if changed:
            material.color = COLORS[chosen]
        imgui.end()

    def draw() -> None:
        app.step()
        app.draw(canvas.get_wgpu_context().get_current_texture())
        gui.render()
        gate.note_frame()

    gui.set_gui(panel)
    canvas.request_draw(draw)
    loop.run()


if __name__ == "__main__":
    main()
