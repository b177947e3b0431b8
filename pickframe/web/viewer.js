// Shows an app's frames in an element, and reports the element's input. messages.py describes what is said.
// The server's page calls `connect`, and anywidget calls `render`.

const BUTTONS = ["left", "middle", "right", "back", "forward", "eraser"]; // by `button`
const BITS = [1, 4, 2, 8, 16, 32]; // the same buttons in `buttons`
const MODIFIERS = { shift: "shiftKey", control: "ctrlKey", alt: "altKey", meta: "metaKey" };
const BATCH = 16000; // characters in a message, which stay under the limit at three bytes each
const HEARTBEAT = 1000; // milliseconds

// Reads a frame's message from a DataView. It waits for all the patches, so that they can appear together.
async function decode(bytes) {
  let at = 0;
  const numbers = (count) => Array.from({ length: count }, () => bytes.getUint32((at += 4) - 4));
  const [number, over, width, height] = numbers(4);
  const patches = [];
  while (at < bytes.byteLength) {
    const [left, top, length] = numbers(3);
    const file = new Blob([new Uint8Array(bytes.buffer, bytes.byteOffset + at, length)]);
    patches.push(createImageBitmap(file).then((image) => ({ image, left, top })));
    at += length;
  }
  return { number, over, width, height, patches: await Promise.all(patches) };
}

// Fills `element`, and gives `send` each message. In a `shared` page, the wheel scrolls until the scene is pressed.
function mount(element, send, shared) {
  const add = (tag, style) => {
    const child = element.appendChild(document.createElement(tag));
    child.style.cssText = `position: absolute; left: 0; top: 0; box-sizing: border-box; ${style}`;
    return child;
  };
  const canvas = add("canvas", `width: 100%; height: 100%; object-fit: contain; touch-action: none;
    user-select: none; -webkit-user-select: none; -webkit-touch-callout: none; -webkit-tap-highlight-color: transparent`);
  // Only a text field gets composed text and an on-screen keyboard. iOS zooms in on one with a smaller font.
  const field = add("input", "width: 1px; height: 1px; opacity: 0; font-size: 16px; pointer-events: none");
  Object.assign(field, { inputMode: "none", autocomplete: "off", autocapitalize: "off", spellcheck: false });
  field.setAttribute("aria-label", "Interactive scene. Press Escape and then Tab to leave it.");
  const notice = add("div", "width: 100%; padding: 1em; font: 16px sans-serif; color: white; background: #000c");
  notice.setAttribute("role", "status");
  notice.hidden = true;

  const listening = new AbortController();
  const on = (target, types, listener) => {
    for (const type of types.split(" ")) {
      target.addEventListener(type, listener, { passive: false, signal: listening.signal });
    }
  };
  const keep = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };

  // Reports wait for the end of the task, so that all the fingers of one frame travel together.
  let waiting = [];
  let length = 0;
  function flush() {
    if (waiting.length) send(`[${waiting}]`);
    [waiting, length] = [[], 0];
  }
  const later = new MessageChannel();
  later.port1.onmessage = flush;
  function report(type, fields) {
    const text = JSON.stringify({ type, ...fields });
    if (length + text.length > BATCH) flush();
    if (!waiting.length) later.port2.postMessage(null);
    waiting.push(text);
    length += text.length + 1;
  }
  const stamp = (event) => ({
    time: Math.max(Math.round(event.timeStamp), 1),
    modifiers: Object.keys(MODIFIERS).filter((name) => event[MODIFIERS[name]]),
  });
  function place(event) {
    const box = canvas.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top, ...stamp(event) };
  }

  // Size and visibility

  let watching = false;
  function announce() {
    const { width, height } = canvas.getBoundingClientRect();
    const was = watching;
    watching = !document.hidden && width >= 1 && height >= 1;
    if (watching) report("watching", { width, height, ratio: devicePixelRatio });
    else if (was) report("hidden");
    flush();
  }
  function leave() {
    report("hidden");
    flush();
  }
  const resizing = new ResizeObserver(announce);
  resizing.observe(canvas);
  const heartbeat = setInterval(announce, HEARTBEAT);
  on(document, "visibilitychange", announce);
  on(window, "pagehide", leave);
  on(window, "blur", () => report("blur", { pointers: true }));

  // Pointers

  const pressed = new Set();
  function pointer(phase, event, sample = event) {
    const device = ["touch", "pen"].includes(event.pointerType) ? event.pointerType : "mouse";
    const pressure = device === "mouse" ? null : Math.min(Math.max(sample.pressure || 0, 0), 1);
    const { width, height, tiltX, tiltY } = sample;
    const size = device === "touch" && Math.max(width, height) > 1 ? [width, height] : null; // 1 by 1 means unknown
    const tilt = device === "pen" ? [tiltX || 0, tiltY || 0] : null;
    const button = BUTTONS[event.button];
    const frame = sample.timeStamp < showing.since ? showing.before : showing.number;
    report("pointer", { phase, device, id: event.pointerId, button, pressure, size, tilt, frame, ...place(sample) });
  }
  on(canvas, "pointerdown", (event) => {
    keep(event);
    field.focus({ preventScroll: true });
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

  let control = false; // a trackpad's pinch claims that Control is held, though no key went down
  for (const type of ["keydown", "keyup", "pointermove"]) {
    window.addEventListener(type, (event) => (control = event.ctrlKey), { capture: true, signal: listening.signal });
  }
  on(canvas, "wheel", (event) => {
    if (shared && !field.matches(":focus")) return;
    keep(event);
    const { deltaMode: mode, deltaX: dx, deltaY: dy } = event;
    report("wheel", { dx, dy, mode, pinch: event.ctrlKey && !control && mode === 0, ...place(event) });
  });

  // Keys

  let lastKey = { key: "" };
  on(field, "keydown keyup", (event) => {
    const down = event.type === "keydown";
    if (down && event.key === "Tab" && lastKey.key === "Escape") return; // the way out for a keyboard's user
    event.stopPropagation();
    if (down && event.key !== "Shift") lastKey = event;
    if (!event.key || (down && (event.isComposing || event.keyCode === 229))) return; // the input method has it
    if (/^(Tab|Page.*|Arrow.*|Home|End)$/.test(event.key)) event.preventDefault();
    report("key", { down, key: event.key, code: event.code || event.key, ...stamp(event) });
    if (!down && event.key === "Meta") report("blur"); // macOS reports no release while Command is held
  });
  on(field, "beforeinput", (event) => {
    if (event.inputType.startsWith("history")) event.preventDefault(); // a redo would type old text again
  });
  on(field, "input compositionend", (event) => {
    if (event.isComposing) return;
    const letters = [...(field.value.toWellFormed?.() ?? field.value)];
    const { modifiers } = stamp(lastKey.key === field.value ? lastKey : event);
    field.value = "";
    while (letters.length) report("text", { ...stamp(event), modifiers, text: letters.splice(0, 1000).join("") });
  });
  on(field, "blur", () => {
    lastKey = { key: "" };
    report("blur");
  });

  // What the app shows

  const context = canvas.getContext("2d", { alpha: false });
  let drawn = Promise.resolve(); // a chain, which keeps the frames in order
  let showing = { number: 0, since: 0, before: 0 }; // the frame, when it was drawn, and the one that it replaced
  function startOver() {
    leave(); // a viewer that was hidden is sent the whole frame
    announce();
  }
  on(canvas, "contextrestored", startOver);
  return {
    announce,
    show(bytes) {
      const decoding = decode(bytes);
      drawn = drawn
        .then(async () => {
          const { number, over, width, height, patches } = await decoding;
          if (over && over !== showing.number) throw new Error("A frame was lost.");
          if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
          for (const { image, left, top } of patches) {
            context.drawImage(image, left, top);
            image.close();
          }
          if (number !== showing.number) showing = { number, since: performance.now(), before: showing.number };
          report("shown");
        })
        .catch((error) => {
          console.error(error);
          startOver();
        });
    },
    hint(text) {
      const { hand, tooltip, keyboard } = JSON.parse(text);
      canvas.style.cursor = hand ? "pointer" : "";
      canvas.title = tooltip;
      field.type = keyboard === "password" ? "password" : "text";
      field.inputMode = keyboard === "none" ? "none" : "text";
    },
    tell(text) {
      notice.textContent = text;
      notice.hidden = !text;
    },
    stop() {
      leave();
      listening.abort();
      resizing.disconnect();
      clearInterval(heartbeat);
      later.port1.close();
    },
  };
}

// Fills the page, and keeps a socket open to the address that the page came from.
export function connect(body) {
  body.style.cssText = "position: fixed; inset: 0; margin: 0; background: black; overscroll-behavior: none";
  let socket;
  const viewer = mount(body, (message) => socket?.readyState === WebSocket.OPEN && socket.send(message), false);
  function open() {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      viewer.tell("");
      viewer.announce();
    };
    socket.onmessage = ({ data }) => (typeof data === "string" ? viewer.hint(data) : viewer.show(new DataView(data)));
    socket.onclose = ({ code, reason }) => {
      if (code === 1001) return viewer.tell("The app has closed.");
      if (code === 1008) return viewer.tell(`This tab was disconnected: ${reason}. Reload it to try again.`);
      viewer.tell("The connection is lost. Trying again…"); // as when a tablet has slept
      setTimeout(open, HEARTBEAT);
    };
  }
  open();
}

// One display of a SceneWidget.
function render({ model, el }) {
  const name = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const [width, height] = model.get("_size");
  const box = el.appendChild(document.createElement("div"));
  box.style.cssText = `position: relative; width: ${width}px; max-width: 100%; aspect-ratio: ${width} / ${height}`;
  box.dataset.lmSuppressShortcuts = "true"; // JupyterLab leaves the keys in here alone
  const viewer = mount(box, (message) => model.send({ viewer: name, message }), true);
  function hear(content, buffers) {
    if (content.viewer !== name) return;
    if (content.refusal) {
      viewer.stop();
      viewer.tell(`This display was disconnected: ${content.refusal}. Display the widget again.`);
    } else if (content.hint) viewer.hint(content.hint);
    else viewer.show(buffers[0]);
  }
  model.on("msg:custom", hear);
  return () => {
    model.off("msg:custom", hear);
    viewer.stop();
  };
}

export default { render };
