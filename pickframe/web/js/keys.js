// Reports keys and text, which come through a text field that cannot be seen.

const OWN_KEYS = /^(Tab|Page.*|Arrow.*|Home|End|Backspace|Delete)$/; // the browser must not act on these
const DELETIONS = { deleteContentBackward: "Backspace", deleteContentForward: "Delete" };

// Only a text field gets composed text and an on-screen keyboard. iOS zooms in on one with a smaller font.
function addField(element) {
  const field = element.appendChild(document.createElement("input"));
  field.style.cssText = `position: absolute; left: 0; top: 0; width: 1px; height: 1px; box-sizing: border-box;
    opacity: 0; font-size: 16px; pointer-events: none`;
  Object.assign(field, { inputMode: "none", autocomplete: "off", autocapitalize: "off", spellcheck: false });
  field.setAttribute("aria-label", "Interactive scene. Press Escape and then Tab to leave it.");
  return field;
}

function reportKeys({ element, on, report }) {
  const field = addField(element);
  let lastKey = { key: "" };
  function sendText(event) {
    const letters = [...(field.value.toWellFormed?.() ?? field.value)];
    const { modifiers } = stamp(lastKey.key === field.value ? lastKey : event);
    field.value = "";
    while (letters.length) report("text", { ...stamp(event), modifiers, text: letters.splice(0, 1000).join("") });
  }
  on(field, "keydown keyup", (event) => {
    const down = event.type === "keydown";
    if (down && event.key === "Tab" && lastKey.key === "Escape") return; // the way out for a keyboard's user
    event.stopPropagation();
    if (down && event.key !== "Shift") lastKey = event;
    if (!event.key || (down && (event.isComposing || event.keyCode === 229))) return; // the input method has it
    if (OWN_KEYS.test(event.key)) event.preventDefault();
    report("key", { down, key: event.key, code: event.code || event.key, ...stamp(event) });
    if (!down && event.key === "Meta") report("blur"); // macOS reports no release while Command is held
  });
  on(field, "beforeinput", (event) => {
    if (event.inputType.startsWith("history")) event.preventDefault(); // a redo would type old text again
    const key = DELETIONS[event.inputType]; // an on-screen keyboard names the edit, and not the key
    if (!key || field.value) return;
    for (const down of [true, false]) report("key", { down, key, code: key, ...stamp(event) });
  });
  on(field, "input compositionend", (event) => event.isComposing || sendText(event));
  on(field, "blur", (event) => {
    sendText(event);
    lastKey = { key: "" };
    report("blur");
  });
  return {
    hasFocus: () => field.matches(":focus"),
    focus() {
      if (field.value) field.blur(); // this ends the word that is being composed, as every word is on Android
      field.focus({ preventScroll: true });
    },
    askFor(keyboard) {
      const [type, inputMode] = [keyboard === "password" ? "password" : "text", keyboard === "none" ? "none" : "text"];
      if (field.type !== type || field.inputMode !== inputMode) Object.assign(field, { type, inputMode });
    },
  };
}
