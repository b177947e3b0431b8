// The words that lie over the picture. Presses go through them.

const NOTICE = "position: absolute; pointer-events: none; color: white; background: #000c; text-align: center";
const UNLIKE = 1.2; // two sizes differ enough to need a word, if a side of one is this many times that of the other

// Returns a function that shows a text, or for "" hides it.
function addNotice(element, style) {
  const notice = element.appendChild(document.createElement("div"));
  notice.style.cssText = `${NOTICE}; left: 0; right: 0; ${style}`;
  notice.setAttribute("role", "status");
  notice.hidden = true;
  return (text) => {
    if (notice.textContent !== text) notice.textContent = text; // a screen reader would say it again
    notice.hidden = !text;
  };
}

// Explains a picture that has another viewer's size, and is fitted into this one's box.
function describeFit(size, box) {
  if (!size) return "";
  const scales = [box.width / size[0], box.height / size[1]];
  if (scales.every((scale) => scale < UNLIKE && scale > 1 / UNLIKE)) return "";
  const [sides, percent] = [size.map(Math.round).join(" by "), Math.round(100 * Math.min(...scales))];
  return `The scene has the size of the screen that opened it first, ${sides}, and is shown here at ${percent}%.`;
}
