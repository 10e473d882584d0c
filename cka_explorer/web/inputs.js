// Pointing at the drawing of an input names it, and lights every other drawing of the same input.

/** @type {string | undefined} */
let litInput;

/** @param {HTMLElement[]} elements @param {PointerEvent} event */
const nearestTo = (elements, event) =>
  elements.reduce((best, one) => (distanceTo(one, event) < distanceTo(best, event) ? one : best));

/** A finger is wider than a drawing, so in a plot it takes the nearest.
 * @param {PointerEvent} event @returns {HTMLElement | undefined} */
function drawingAt(event) {
  const { target, pointerType } = event;
  if (!(target instanceof HTMLElement)) return undefined;
  const plot = pointerType === "touch" && target.closest(".places .plane");
  return plot ? nearestTo(all("[data-input]", plot), event) : target;
}

// A finger sends no more moves once it has lifted, so what it tapped stays lit.
for (const type of ["pointerover", "pointerdown"]) {
  addEventListener(type, (event) => {
    const row = drawingAt(/** @type {PointerEvent} */ (event))?.dataset.input;
    if (row === litInput) return;
    all("[data-input].lit").forEach((drawing) => drawing.classList.remove("lit"));
    all(`[data-input="${row}"]`).forEach((drawing) => drawing.classList.add("lit"));
    litInput = row;
  });
}
