// The server's page. It keeps a socket open to the address that it came from, and never gives up on that address.

const GIVE_UP = 20; // heartbeats without an answer, after which a new socket is tried
const PROBE = 4000; // milliseconds for the server to say whether the address is still good
const LOST = "The connection is lost. Trying again…";
const CLOSED = "The app has closed. This page will join it if it starts again at this address.";
const EXPIRED = "This address has expired, because the app has started again with a new one. Open that one.";

document.body.style.cssText = "position: fixed; inset: 0; margin: 0; background: black; overscroll-behavior: none";
let socket = null;
const viewer = mount(document.body, {
  send: (message) => socket?.readyState === WebSocket.OPEN && socket.send(message),
  wantsWheel: () => true,
  waiting: "The app is not answering. Waiting for the connection…",
});

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname}${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    viewer.tell("");
    viewer.announce();
  };
  socket.onmessage = ({ data }) => viewer.receive(typeof data === "string" ? data : new DataView(data));
  socket.onclose = ({ code, reason }) => {
    socket = null;
    if (code === 1008) return viewer.tell(`This tab was disconnected: ${reason}. Reload it to try again.`);
    viewer.tell(code === 1001 ? CLOSED : LOST);
    setTimeout(reconnect, HEARTBEAT);
  };
}

// A socket that fails does not say why, so the page is asked for first.
async function reconnect() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(PROBE) });
    if (response.ok) {
      const isSameRelease = (await response.text()).includes(document.scripts[0].text);
      return isSameRelease ? connect() : location.reload();
    }
    if (response.status === 403) viewer.tell(EXPIRED);
  } catch {
    // Nothing is listening yet.
  }
  setTimeout(reconnect, HEARTBEAT);
}

// A browser can take minutes to notice a dead connection, and as long to close it.
setInterval(() => {
  if (!socket || viewer.unanswered() <= GIVE_UP) return;
  const { onclose } = socket;
  socket.onclose = null;
  socket.close();
  onclose({ code: 1006 });
}, HEARTBEAT);

viewer.keys.focus();
viewer.on(window, "focus", viewer.keys.focus);
connect();
