// Large Gram matrices, from figures/grams.py: a canvas with a pixel for each cell, and one reading
// for the pointer, a tap and the keyboard. The chosen cell is `pointed`, in matrices.js.

/** `cells` is the lower triangle in base64, in steps of ten to the `exponent`, as is `reach`.
 * @typedef {{ side: string, symbol: string, caption: string, cells: string, cellBytes: number,
 *   exponent: number, reach: number }} PackedGram */
/** @typedef {{ alt: string, size: number, matrices: PackedGram[], groups: [string, number][],
 *   names: string[], icons: { css_class: string, columns: number, rows: number } | null,
 *   noun: string, cell: number[] | null, key: string }} Grams */
/** @typedef {HTMLElement & { content: Grams, outline?: string }} GramsRoot */
/** @typedef {HTMLCanvasElement & { gram?: PackedGram, steps: Int8Array | Int16Array }}
 *   GramCanvas */

// A group with a smaller share of the rows has no room for its name beside them.
const THINNEST_NAMED_GROUP = 1 / 20;
const LONGEST_SHORT_LABEL = 3;
const hasNoPointer = matchMedia("(hover: none)");

/** @returns {GramsRoot[]} */
const gramFigures = () => all(".kind-grams");
/** @param {Element} root @returns {GramCanvas[]} */
const gramCanvases = (root) => all("canvas", root);

/** @param {keyof HTMLElementTagNameMap} tag @param {string} className
 * @param {(Node | string)[]} children */
function holding(tag, className, ...children) {
  const element = make(tag, { className });
  element.append(...children);
  return element;
}

/** @param {GramsRoot} root @param {Grams} grams */
function paintGrams(root, grams) {
  const titles = grams.matrices.map(({ side, symbol, caption }) => [side, symbol, caption]);
  const sides = titles.map(([side]) => side);
  const outline = JSON.stringify([grams.size, grams.groups, !grams.key, !grams.icons, sides]);
  // Building it anew would drop the focus, so new numbers only repaint.
  if (root.outline !== outline || !root.firstChild) root.replaceChildren(gramsFrame(grams));
  root.outline = outline;
  all(".unseen", root)[0].textContent = grams.alt;
  all(".gram-title", root).forEach((title, k) => {
    const [side, symbol, caption] = titles[k];
    title.replaceChildren(holding("i", `of-${side}`, symbol), caption && ` ${caption}`);
  });
  gramCanvases(root).forEach((canvas, k) => paintGramCells(canvas, grams.matrices[k], grams.size));
  if (grams.key) morph(all(".gram-key", root)[0], grams.key);
  showGramCell(root);
}

/** @param {Grams} grams */
function gramsFrame({ size, matrices, groups, key, icons }) {
  const labels = [...new Set(groups.map(([label]) => label))];
  /** @param {string} label @param {string} text */
  const swatch = (label, text) => {
    const span = holding("span", "", text);
    span.style.setProperty("--group", `var(--group-${labels.indexOf(label) % GROUP_COUNT})`);
    return span;
  };
  /** @param {string} className @param {boolean} isNamed */
  const strip = (className, isNamed) => {
    const spans = groups.map(([label, count]) => {
      const span = swatch(label, "");
      span.style.flexGrow = String(count);
      if (isNamed) span.append(holding("span", "", label));
      return span;
    });
    return holding("div", className, ...spans);
  };
  const hasRoom = groups.every(([, count]) => count >= THINNEST_NAMED_GROUP * size);
  const plots = matrices.map(({ side }, k) => {
    const canvas = make("canvas", { width: size, height: size });
    const plot = holding("div", "gram-plot", canvas, holding("div", "gram-cursor"));
    Object.assign(plot, { tabIndex: 0, role: "application" });
    plot.setAttribute("aria-label", "Gram matrix. The arrow keys choose a cell.");
    plot.dataset.gram = side;
    if (groups.length) plot.append(strip("gram-columns", false), strip("gram-rows", false));
    if (groups.length && hasRoom && k === 0) plot.append(strip("gram-labels", true));
    return holding("div", "gram", holding("div", "gram-title"), plot);
  });
  const figure = holding("figure", "grams", holding("figcaption", "unseen"));
  figure.append(holding("div", "gram-plots", ...plots));
  figure.style.setProperty("--size", String(size));
  figure.style.setProperty("--count", String(matrices.length));
  if (groups.length) {
    const longest = Math.max(...labels.map((label) => label.length));
    figure.style.setProperty("--letters", String(longest));
    figure.dataset.labels = longest <= LONGEST_SHORT_LABEL ? "short" : "long";
    if (!hasRoom) figure.dataset.labels = "below";
    figure.append(holding("div", "gram-legend", ...labels.map((label) => swatch(label, label))));
  }
  if (key) {
    const reading = holding("div", icons ? "gram-reading pictured" : "gram-reading");
    reading.setAttribute("aria-live", "polite");
    figure.append(holding("div", "gram-footer", reading, holding("div", "gram-key"), gramArrows()));
  }
  return figure;
}

/** A finger covers many cells, so a touch screen gets the arrow keys as buttons. */
function gramArrows() {
  const signs = { Left: "←", Up: "↑", Down: "↓", Right: "→" };
  const buttons = Object.entries(signs).map(([way, textContent]) => {
    const button = make("button", { textContent, ariaLabel: `One cell ${way.toLowerCase()}` });
    button.onclick = () => {
      const [plot] = all(".gram-plot", button.closest(".grams") ?? undefined);
      moveGramCell(plot, ARROWS[`Arrow${way}`]);
    };
    return button;
  });
  return holding("div", "gram-arrows", ...buttons);
}

/** Where a cell stands in the lower triangle. @param {number} i @param {number} j
 * @returns {number} */
const trianglePlace = (i, j) => (i < j ? trianglePlace(j, i) : (i * (i + 1)) / 2 + j);

/** Zero is left clear, so the page shows through in either theme.
 * @param {GramCanvas} canvas @param {PackedGram} gram @param {number} size */
function paintGramCells(canvas, gram, size) {
  const isPainted = canvas.gram?.cells === gram.cells && canvas.gram.reach === gram.reach;
  canvas.gram = gram;
  if (isPainted) return;
  const { buffer } = fromBase64(gram.cells);
  canvas.steps = gram.cellBytes === 1 ? new Int8Array(buffer) : new Int16Array(buffer);
  const image = new ImageData(size, size);
  const pixels = image.data;
  for (let i = 0, at = 0; i < size; i++) {
    for (let j = 0; j < size; j++, at += 4) {
      const value = canvas.steps[trianglePlace(i, j)];
      const colour = value < 0 ? SIGNED.negative : SIGNED.positive;
      pixels[at] = colour[0];
      pixels[at + 1] = colour[1];
      pixels[at + 2] = colour[2];
      pixels[at + 3] = (255 * Math.abs(value)) / gram.reach;
    }
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** The row and column that a figure reads just now, if any. @param {Grams} grams */
function gramCellOf({ size, cell }) {
  return pointed?.side && Math.max(pointed.i, pointed.j) < size ? [pointed.i, pointed.j] : cell;
}

/** Such as "K ≈ 0.43". @param {GramCanvas} canvas @param {number[]} cell */
function gramValue({ gram, steps }, [i, j]) {
  if (!gram) return "";
  const value = Number(`${steps[trianglePlace(i, j)]}e${gram.exponent}`);
  const isPlain = Math.abs(gram.exponent) <= 6;
  const text = isPlain ? value.toFixed(Math.max(0, -gram.exponent)) : value.toExponential();
  return `${gram.symbol}\u00a0≈\u00a0${text}`;
}

/** Such as "apple and pear", or "Samples 3 and 7". @param {Grams} grams @param {number[]} cell */
function gramPair({ names, noun }, [i, j]) {
  if (names.length) return i === j ? `${names[i]} with itself` : `${names[i]} and ${names[j]}`;
  const capital = noun[0].toUpperCase() + noun.slice(1);
  return i === j ? `${capital} ${i + 1} with itself` : `${capital}s ${i + 1} and ${j + 1}`;
}

/** @param {GramsRoot[]} roots @param {number[]} cell */
function gramValues(roots, cell) {
  const values = roots.flatMap(gramCanvases).map((canvas) => gramValue(canvas, cell));
  return values.join(", ").replaceAll("-", "−");
}

/** What the page's own `.reading` says for the figures that have no footer. */
function sharedGramReading() {
  const roots = gramFigures().filter(({ content }) => !content.key);
  const cell = roots.length ? gramCellOf(roots[0].content) : null;
  return cell ? `${gramPair(roots[0].content, cell)}: ${gramValues(roots, cell)}.` : "";
}

/** @param {NonNullable<Grams["icons"]>} icons @param {number} index */
function gramIcon({ css_class: sprite, columns, rows }, index) {
  const icon = holding("span", `gram-icon ${sprite}`);
  const across = (index % columns) / Math.max(1, columns - 1);
  const down = Math.floor(index / columns) / Math.max(1, rows - 1);
  icon.style.backgroundSize = `${100 * columns}% ${100 * rows}%`;
  icon.style.backgroundPosition = `${100 * across}% ${100 * down}%`;
  return icon;
}

/** Marks the chosen cell, and reads it out. @param {GramsRoot} root */
function showGramCell(root) {
  const grams = root.content;
  const cell = gramCellOf(grams);
  for (const cursor of all(".gram-cursor", root)) {
    cursor.hidden = !cell;
    if (cell) cursor.style.cssText = `--row:${cell[0]};--column:${cell[1]}`;
  }
  const [reading] = all(".gram-reading", root);
  if (!reading) return;
  const { icons, noun } = grams;
  const parts = [];
  if (cell) {
    if (icons) parts.push(...cell.map((index) => gramIcon(icons, index)));
    const pair = holding("b", "", gramPair(grams, cell));
    parts.push(holding("span", "", pair, " ", holding("span", "", gramValues([root], cell))));
  } else {
    const how = hasNoPointer.matches ? "Tap near one, then use the arrows." : "Point at one.";
    parts.push(holding("span", "", `Each cell compares two ${noun}s. ${how}`));
  }
  morph(reading, holding("div", "", ...parts).innerHTML);
}

/** The cell under the pointer, or where the keyboard starts.
 * @param {HTMLElement} plot @param {Event} event @returns {Cell} */
function gramCellAt(plot, event) {
  const { content } = /** @type {GramsRoot} */ (plot.closest(".kind-grams"));
  const side = plot.dataset.gram ?? "x";
  if (!(event instanceof PointerEvent)) {
    const [i, j] = gramCellOf(content) ?? [0, 0];
    return { side, i, j };
  }
  const { top, left, width, height } = gramCanvases(plot)[0].getBoundingClientRect();
  const { size } = content;
  /** @param {number} share */
  const index = (share) => Math.max(0, Math.min(size - 1, Math.floor(size * share)));
  return { side, i: index((event.y - top) / height), j: index((event.x - left) / width) };
}

/** @param {HTMLElement} plot @param {number[]} steps down and across */
function moveGramCell(plot, steps) {
  const { content } = /** @type {GramsRoot} */ (plot.closest(".kind-grams"));
  const [i, j] = (gramCellOf(content) ?? [0, 0]).map((index, axis) =>
    Math.max(0, Math.min(content.size - 1, index + steps[axis])),
  );
  point({ side: plot.dataset.gram ?? "x", i, j });
}

addEventListener("keydown", (event) => {
  const plot = event.target;
  if (!(plot instanceof HTMLElement) || !plot.matches(".gram-plot") || !ARROWS[event.key]) return;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const steps = ARROWS[event.key].map((step) => (event.shiftKey ? 10 * step : step));
  moveGramCell(plot, steps);
});
