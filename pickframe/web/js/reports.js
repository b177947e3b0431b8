// Tells Python of the page's events. messages.py describes what is said.

const MODIFIERS = { shift: "shiftKey", control: "ctrlKey", alt: "altKey", meta: "metaKey" };
const BATCH = 16000; // characters in a message, which stay under the limit at three bytes each

function stamp(event) {
  return {
    time: Math.max(Math.round(event.timeStamp), 1),
    modifiers: Object.keys(MODIFIERS).filter((name) => event[MODIFIERS[name]]),
  };
}

// Reports wait for the end of the task, so that all the fingers of one frame travel together.
function batchReports(send, signal) {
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
  signal.addEventListener("abort", () => later.port1.close());
  return { report, flush };
}
