// One viewer: an element that shows an app's frames and reports its input. page.js and widget.js each mount one.

const HEARTBEAT = 1000; // milliseconds between two announcements, each of which Python answers
const PATIENCE = 3; // heartbeats without an answer, after which the viewer says that it is waiting
const REMARK = 8000; // milliseconds for which a passing remark stays
const COARSE_PEN = "Over plain http, this browser reports the pen only once a frame, so quick strokes have corners.";

// Fills `element`. The `host` has `send(message)`, `wantsWheel(event)`, and the text to show while it is `waiting`.
function mount(element, host) {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText = `position: absolute; left: 0; top: 0; width: 100%; height: 100%; object-fit: contain;
    touch-action: none; user-select: none; -webkit-user-select: none; -webkit-touch-callout: none;
    -webkit-tap-highlight-color: transparent`;
  const showStatus = addNotice(element, "top: 0; padding: 1em; font: 16px sans-serif");
  const showCaption = addNotice(element, "bottom: 0; padding: 0.5em; font: 14px sans-serif");

  const listening = new AbortController();
  function on(target, types, listener, options) {
    for (const type of types.split(" ")) {
      target.addEventListener(type, listener, { passive: false, signal: listening.signal, ...options });
    }
  }
  const { report, flush } = batchReports(host.send, listening.signal);
  const parts = { element, canvas, on, report };
  const frames = drawFrames(parts, () => {
    leave(); // a viewer that was hidden is sent the whole frame
    announce();
  });
  const keys = reportKeys(parts);
  reportPointers(parts, frames, keys.focus);
  reportWheel(parts, host.wantsWheel);

  // What the viewer says

  let [trouble, loaded, unanswered] = ["", false, 0];
  function updateStatus() {
    showStatus(trouble || (unanswered > PATIENCE ? host.waiting : loaded ? "" : "Loading the scene…"));
  }
  let [fit, remark, hasRemarked] = ["", "", false];
  const updateCaption = () => showCaption(remark || fit);
  on(canvas, "pointerdown", (event) => {
    if (event.pointerType !== "pen" || isSecureContext || event.getCoalescedEvents || hasRemarked) return;
    [remark, hasRemarked] = [COARSE_PEN, true];
    updateCaption();
    setTimeout(() => {
      remark = "";
      updateCaption();
    }, REMARK);
  });
  updateStatus();

  // Size and visibility

  let [watching, inSight] = [null, false];
  function announce() {
    const { width, height } = canvas.getBoundingClientRect();
    const was = watching;
    watching = inSight && !document.hidden && width >= 1 && height >= 1;
    if (watching) report("watching", { width, height, ratio: devicePixelRatio });
    else if (was !== false) report("hidden");
    flush();
  }
  function leave() {
    report("hidden");
    flush();
  }
  const resizing = new ResizeObserver(announce);
  const scrolling = new IntersectionObserver((entries) => {
    inSight = entries.at(-1).isIntersecting;
    announce();
  });
  for (const observer of [resizing, scrolling]) observer.observe(canvas);
  const heartbeat = setInterval(() => {
    announce();
    unanswered = watching ? unanswered + 1 : 0;
    updateStatus();
  }, HEARTBEAT);
  on(document, "visibilitychange", announce);
  on(window, "pagehide", leave);
  on(window, "blur", () => report("blur", { pointers: true }));

  return {
    announce,
    keys,
    on,
    unanswered: () => unanswered,
    // Takes a hint as JSON, or a frame as a DataView.
    receive(message) {
      if (typeof message === "string") {
        const { hand, tooltip, keyboard, borrowed } = JSON.parse(message);
        canvas.style.cursor = hand ? "pointer" : "";
        canvas.title = tooltip;
        keys.askFor(keyboard);
        fit = describeFit(borrowed, canvas.getBoundingClientRect());
        updateCaption();
      } else {
        frames.show(message);
        loaded = true;
      }
      unanswered = 0;
      updateStatus();
    },
    // Says why there is no connection. With "", there is a new one, whose first frame is yet to come.
    tell(text) {
      [trouble, loaded, unanswered, fit] = [text, false, 0, ""];
      updateStatus();
      updateCaption();
    },
    stop() {
      listening.abort();
      resizing.disconnect();
      scrolling.disconnect();
      clearInterval(heartbeat);
    },
  };
}
