// Reports fingers, the pen, the mouse and its wheel.

const BUTTONS = ["left", "middle", "right", "back", "forward", "eraser"]; // by `button`
const BITS = [1, 4, 2, 8, 16, 32]; // the same buttons in `buttons`

function keep(event) {
  event.preventDefault();
  event.stopPropagation();
}

function place(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top, ...stamp(event) };
}

// `beforePress` may report something that has to come ahead of the press.
function reportPointers({ canvas, on, report }, frames, beforePress) {
  const pressed = new Set();
  function pointer(phase, event, sample = event) {
    const device = ["touch", "pen"].includes(event.pointerType) ? event.pointerType : "mouse";
    const pressure = device === "mouse" ? null : Math.min(Math.max(sample.pressure || 0, 0), 1);
    const { width, height, tiltX, tiltY } = sample;
    const size = device === "touch" && Math.max(width, height) > 1 ? [width, height] : null; // 1 by 1 means unknown
    const tilt = device === "pen" ? [tiltX || 0, tiltY || 0] : null;
    const button = BUTTONS[event.button];
    const frame = frames.numberAt(sample.timeStamp);
    const id = event.pointerId;
    report("pointer", { phase, device, id, button, pressure, size, tilt, frame, ...place(canvas, sample) });
  }
  on(canvas, "pointerdown", (event) => {
    keep(event);
    beforePress(event);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    pressed.add(event.pointerId);
    if (BUTTONS[event.button]) pointer("down", event);
  });
  on(canvas, "pointermove", (event) => {
    if (BUTTONS[event.button] && event.pointerType !== "touch" && pressed.has(event.pointerId)) {
      // The DOM reports a second button, and the release of any but the last, as a move.
      return pointer(event.buttons & BITS[event.button] ? "down" : "up", event);
    }
    if (!event.buttons && pressed.delete(event.pointerId)) pointer("cancel", event); // the release went elsewhere
    const samples = event.getCoalescedEvents?.() ?? [];
    for (const sample of samples.length ? samples : [event]) pointer("move", event, sample);
  });
  on(canvas, "pointerup", (event) => {
    if (pressed.delete(event.pointerId) && BUTTONS[event.button]) pointer("up", event);
  });
  on(canvas, "pointercancel", (event) => {
    pressed.delete(event.pointerId);
    pointer("cancel", event);
  });
  on(canvas, "pointerleave", (event) => pointer("leave", event));
  // These would move the focus, open a menu, go back in the history, or zoom the page.
  on(canvas, "mousedown mouseup contextmenu auxclick dblclick touchend gesturestart", (event) => {
    if (event.cancelable) keep(event);
  });
  // iPadOS would take a pencil's quick strokes for Scribble.
  on(canvas, "touchstart touchmove", (event) => event.cancelable && event.preventDefault());
}

// The wheel is left to the page unless `isWanted` says otherwise.
function reportWheel({ canvas, on, report }, isWanted) {
  let control = false; // a trackpad's pinch claims that Control is held, though no key went down
  on(window, "keydown keyup pointermove", (event) => (control = event.ctrlKey), { capture: true });
  on(canvas, "wheel", (event) => {
    if (!isWanted(event)) return;
    keep(event);
    const { deltaMode: mode, deltaX: dx, deltaY: dy } = event;
    report("wheel", { dx, dy, mode, pinch: event.ctrlKey && !control && mode === 0, ...place(canvas, event) });
  });
}
