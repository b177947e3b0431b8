// The displays of a SceneWidget. kernel_screen.py is the other end.

const SWIPE = 500; // milliseconds without the wheel, after which the scene is offered it again
const PRINTED = 20000; // characters of output that a display keeps
const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const PAGE = newName();

function scrollAround(element, top) {
  for (let outer = element; outer; outer = outer.parentElement) {
    const before = outer.scrollTop;
    if (/auto|scroll/.test(getComputedStyle(outer).overflowY)) outer.scrollBy({ top, behavior: "instant" });
    if (outer.scrollTop !== before) return;
  }
  window.scrollBy({ top });
}

// A pressed scene is offered the wheel. If the kernel gives that back unused, the rest of the swipe is the notebook's.
function shareWheel(box, isListening) {
  let [last, isGivenBack] = [null, false];
  return {
    isWanted(event) {
      isGivenBack &&= event.timeStamp - last.timeStamp < SWIPE;
      last = event;
      return !isGivenBack && isListening();
    },
    takeBack(pixels) {
      if (!last || last.ctrlKey || performance.now() - last.timeStamp > 4 * SWIPE) return;
      isGivenBack = true;
      scrollAround(box, pixels);
    },
  };
}

// The keys that run a cell or save the notebook go to the cell, since a notebook ignores them in a text field.
function passShortcut(box, event) {
  const command = event.ctrlKey || event.metaKey;
  const isShortcut = event.key === "Enter" ? command || event.shiftKey || event.altKey : command && event.key === "s";
  const cell = box.closest(".jp-Cell") ?? box.closest("[tabindex]");
  if (!isShortcut || event.isComposing || !cell) return;
  keep(event);
  cell.focus({ preventScroll: true });
  cell.dispatchEvent(new KeyboardEvent("keydown", event));
}

function render({ model, el }) {
  const name = newName();
  const [width, height] = model.get("_size");
  const box = el.appendChild(document.createElement("div"));
  box.style.cssText = `position: relative; width: ${width}px; max-width: 100%; aspect-ratio: ${width} / ${height}`;
  box.dataset.lmSuppressShortcuts = "true"; // JupyterLab leaves the keys in here alone
  const printed = el.appendChild(document.createElement("pre"));
  printed.style.cssText = "margin: 0; max-height: 20em; overflow: auto; white-space: pre-wrap";

  const send = (fields) => model.send({ viewer: name, page: PAGE, ...fields });
  const wheel = shareWheel(box, () => viewer.keys.hasFocus() && viewer.unanswered() <= PATIENCE);
  const viewer = mount(box, {
    send: (message) => send({ message }),
    wantsWheel: wheel.isWanted,
    waiting: "Waiting for the kernel, which is busy or has stopped…",
  });
  viewer.on(box, "keydown", (event) => passShortcut(box, event), { capture: true });

  function hear(content, buffers) {
    if (content.viewer !== name) return;
    if (content.refusal) {
      viewer.stop();
      viewer.tell(`This display was disconnected: ${content.refusal}. Display the widget again.`);
    } else if (content.printed) {
      printed.textContent = (printed.textContent + content.printed).slice(-PRINTED);
      printed.scrollTop = printed.scrollHeight;
    } else if (content.scroll) wheel.takeBack(content.scroll);
    else if (content.roll_call) send({});
    else viewer.receive(content.hint ?? buffers[0]);
  }
  model.on("msg:custom", hear);
  return () => {
    model.off("msg:custom", hear);
    viewer.stop();
    send({ removed: true });
  };
}

export default { render };
