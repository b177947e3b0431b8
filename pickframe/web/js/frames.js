// Draws the app's frames on a canvas.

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

// `startOver` asks for the whole frame again.
function drawFrames({ canvas, on, report }, startOver) {
  const context = canvas.getContext("2d", { alpha: false });
  let drawn = Promise.resolve(); // a chain, which keeps the frames in order
  let showing = { number: 0, since: 0, before: 0 }; // the frame, when it was drawn, and the one that it replaced
  on(canvas, "contextrestored", startOver);
  return {
    numberAt: (time) => (time < showing.since ? showing.before : showing.number),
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
  };
}
