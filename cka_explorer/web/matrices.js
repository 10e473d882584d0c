// The Gram matrices and the formula. Pointing at a cell or a term lights what it is made of.

const LARGE_THEN_QUIET = RegExp(`^(.*\\.\\d{${LARGE_DECIMALS}})(\\d+)$`);

/** `side` is "x" or "y" for a Gram matrix, and empty for the cross-covariance.
 * @typedef {{ side: string, title: string, cells: string[][], tints: number[][], says: string,
 *   rounded: boolean, equals: string, factors: string[][][], unrolled?: string }} Matrix */
/** @typedef {HTMLElement & { content: any, picture: object }} Painted */
/** @typedef {{ side: string, i: number, j: number } | null} Cell */
/** @type {Cell} */
let pointed = null;
/** @type {HTMLElement | null | undefined} */
let pointedTerm;
/** @returns {Painted[]} */
const painted = (/** @type {string} */ selector) => all(selector);

/** @param {Element} root @param {Matrix} matrix */
function paintMatrix(root, { side, title, cells, tints, rounded, unrolled }) {
  /** @param {number} i @param {number} j */
  const cell = (i, j) => {
    const share = Math.max(-1, Math.min(1, tints[i][j]));
    const isLit = pointed?.i === i && pointed.j === j && !pointed.side === !side;
    const look = `class="tinted${isLit ? " lit" : ""}" style="--share:${share}"`;
    const text = unrolled && cells.length > 3 ? "" : cells[i][j];
    return `<td ${look} data-cell="${side} ${i} ${j}">${text}</td>`;
  };
  const rows = cells.map((row, i) => row.map((_, j) => cell(i, j)).join(""));
  /** @param {number} k @param {string} scope */
  const label = (k, scope) => `<th scope="${scope}">${k + 1}</th>`;
  const longest = Math.max(4, ...cells.flat().map((text) => text.length));
  const size = `style="--size:${cells.length};--letters:${longest}"`;
  if (unrolled) {
    const name = `<th class="of-${side}"><i>${unrolled}</i></th>`;
    const table = `<table class="list ${side}" aria-hidden="true" ${size}>`;
    return morph(root, `${table}${name}${rows.join("")}</table>`);
  }
  const head = `<tr><td></td>${cells.map((_, j) => label(j, "col")).join("")}</tr>`;
  const body = rows.map((row, i) => `<tr>${label(i, "row")}${row}</tr>`).join("");
  morph(
    root,
    `<figure><figcaption>${title}${rounded ? " <span>(rounded)</span>" : ""}</figcaption>` +
      `<table class="cells ${side}" tabindex="0" data-side="${side}" ` +
      `${size}>${head}${body}</table></figure>`,
  );
}

/** A part with other numbers in the elements that `data-term` names.
 * @param {HTMLElement} root @param {{ html: string, values: Texts }} content */
function paintFilled(root, { html, values }) {
  morph(root, html);
  for (const term of all("[data-term]", root)) {
    const text = values[term.dataset.term ?? ""];
    // As `headline` in scenes/views.py writes it.
    const [, first, rest] = (term.matches(".score") && text.match(LARGE_THEN_QUIET)) || [];
    if (rest) term.replaceChildren(first, make("span", { textContent: rest }));
    else term.textContent = text;
  }
  all(".arrows", root)[0]?.style.setProperty("--drawn", String(parseFloat(values.angle) || 0));
}

/** What a landscape says of the parts, with the grip at one of its places.
 * @param {{ values: Record<string, string[]>, marks?: number[][],
 *   matrices: Record<string, [number[][][], number[]]> }} handle @param {number} place */
function partsAtPlace({ values: atPlaces, matrices, marks }, place) {
  const values = Object.fromEntries(Object.entries(atPlaces).map(([k, v]) => [k, v[place]]));
  const shown = /** @type {Record<string, any>} */ (stage.scene.parts);
  /** @type {Record<string, any>} */
  const parts = {};
  for (const name of values.overlap ? ["score", "sweep", "formula"] : ["score", "sweep"]) {
    const html = shown[name];
    if (typeof html === "string") parts[name] = { kind: "filled", html, values };
  }
  for (const [name, [stack, strongest]] of Object.entries(matrices)) {
    const tints = stack[place].map((row) => row.map((value) => value / (strongest[place] || 1)));
    const cells = stack[place].map((row) => row.map((value) => String(value).replace("-", "−")));
    const rounding = { rounded: true, equals: "≈", factors: [] };
    if (shown[name]) parts[name] = { ...shown[name], ...rounding, cells, tints };
  }
  if (parts.gram_x && parts.gram_y) {
    parts.lists = [{ ...parts.gram_x, unrolled: "K" }, { ...parts.gram_y, unrolled: "L" }];
  }
  const disc = marks && unparcel(shown.sweep);
  if (disc) {
    const [x, y] = marks[place];
    parts.sweep = structuredClone(disc);
    Object.assign(parts.sweep[0].data.at(-1), { x: [x], y: [y] });
  }
  return parts;
}

/** @param {Cell} cell */
function point(cell) {
  if (JSON.stringify(cell) === JSON.stringify(pointed)) return;
  pointed = cell;
  painted(".kind-matrix").forEach((root) => paintMatrix(root, root.content));
  painted(".kind-picture").forEach((root) => paintPicture(root, root.picture));
  gramFigures().forEach(showGramCell);
  spellOut();
  markTerms();
}

function spelledOut() {
  if (!pointed) return pointedTerm?.dataset.says;
  const { side, i, j } = pointed;
  /** @type {Matrix | undefined} */
  const matrix = painted(".kind-matrix").find((root) => root.content.side === side)?.content;
  if (!matrix?.cells[i]?.[j]) return side ? sharedGramReading() : "";
  const [left, right] = matrix.factors;
  const products = left?.[i].map((factor, k) => `(${factor})(${right[j][k]})`).join(" + ");
  const name = matrix.says.replace("@", String(i + 1)).replace("@", String(j + 1));
  return [name, products, matrix.cells[i][j]].filter(Boolean).join(` ${matrix.equals} `);
}

function spellOut() {
  for (const reading of all(".reading")) {
    const text = spelledOut() || (reading.dataset.hint ?? "");
    if (reading.textContent !== text) reading.textContent = text;
  }
}

/** @param {Element} target @param {Event} event */
function cellAt(target, event) {
  const [side, i, j] = target.getAttribute("data-cell")?.split(" ") ?? [];
  if (i) return { side, i: Number(i), j: Number(j) };
  const own = target.getAttribute("data-side");
  if (own !== null) return pointed?.side === own ? pointed : { side: own, i: 0, j: 0 };
  const plot = /** @type {HTMLElement | null} */ (target.closest(".gram-plot"));
  return plot && gramCellAt(plot, event);
}

// A finger sends no more moves once it has lifted, so what it tapped stays to be read.
for (const type of ["pointermove", "pointerdown", "focusin"]) {
  addEventListener(type, (event) => {
    const { target } = event;
    if (!(target instanceof Element) || target.closest(".dragcover, .gram-arrows")) return;
    // A tap also gives the focus to whatever scrolls.
    if (type === "focusin" && !target.matches(":focus-visible")) return;
    pointedTerm = /** @type {HTMLElement | null} */ (target.closest("[data-lights]"));
    const { dataset } = document.documentElement;
    const lit = pointedTerm?.dataset.lights ?? "";
    if (dataset.lit !== lit) dataset.lit = lit;
    point(cellAt(target, event));
    spellOut();
  });
}

addEventListener("keydown", (event) => {
  const table = event.target;
  if (!(table instanceof HTMLTableElement) || !pointed || !ARROWS[event.key]) return;
  event.preventDefault();
  const [down, across] = ARROWS[event.key];
  const within = (/** @type {number} */ k) => Math.max(0, Math.min(table.rows.length - 2, k));
  point({ ...pointed, i: within(pointed.i + down), j: within(pointed.j + across) });
});
