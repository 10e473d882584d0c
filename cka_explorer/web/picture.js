// X and Y on equal axes, in an SVG that runs from −100 to 100 each way.

const SHAPES = { x: '<circle r="7"/>', y: '<path d="M-9.5 0L0 9.5L9.5 0L0 -9.5Z"/>' };
const CLASS_SHAPES = [SHAPES.x, '<path d="M-7 -7H7V7H-7Z"/>', '<path d="M0 -10L10 8H-10Z"/>'];
const GLIDE_MS = 600;
let shownImage = null; // the sample under the pointer, in a data set of images

function placer({ middle, reach }) {
  const scaled = (value) => Math.round((1e4 * value) / reach) / 100;
  return ([x, y]) => [scaled(x - middle[0]), scaled(middle[1] - y)];
}

const strokes = (kind, runs) => `<path class="${kind}" d="${runs.map((run) => `M${run.join("L")}`).join("")}"/>`;
const at = ([x, y], kind, body) => `<g class="${kind}" style="transform:translate(${x}px,${y}px)">${body}</g>`;

function axisLines(place, { ticks }, names) {
  const [across, up] = ticks.map((values, axis) => values.map((value) => [value, place([value, value])[axis]]));
  const upright = (x) => [[x, -100], [x, 100]];
  const level = (y) => [[-100, y], [100, y]];
  const label = (value) => String(value).replace("-", "−");
  const [x0, y0] = place([0, 0]);
  const labelled = (list) => list.filter(([, position]) => Math.abs(position) < 88);
  return (
    strokes("grid", [...across.map(([, x]) => upright(x)), ...up.map(([, y]) => level(y))]) +
    strokes("axis", [upright(x0), level(y0)]) +
    `<g class="ticks">${labelled(across).map(([value, x]) => `<text x="${x}" y="95" text-anchor="middle">${label(value)}</text>`).join("")}` +
    `${labelled(up).filter(([, y]) => y < 80).map(([value, y]) => `<text x="-96" y="${y + 3}">${label(value)}</text>`).join("")}` +
    `<text x="95" y="95" dy="-1.35em" text-anchor="end">${names[0]}</text>` +
    `<text x="-97" y="-97" dx="1.5em" dy="1em">${names[1]}</text></g>`
  );
}

// The plane's unit grid, drawn in the coordinates that the two arrows span.
function basis(place, { origin, tips }) {
  const [start, ...ends] = [origin, ...tips].map(place);
  const columns = ends.map((end) => [end[0] - start[0], end[1] - start[1]]);
  const lines = Array.from({ length: 25 }, (_, k) => `M${k - 12} -12V12M-12 ${k - 12}H12`).join("");
  const arrow = (end, k) => {
    const turn = `rotate(${Math.atan2(columns[k][1], columns[k][0])}rad)`;
    const head = `<path class="head" style="transform:${turn}" d="M3 0L-8 5V-5Z"/>`;
    return `<g class="arrow class-${k}">${strokes("shaft", [[start, end]])}${at(end, "", head)}</g>`;
  };
  return [`<path class="warp" style="transform:matrix(${[...columns, start]})" d="${lines}"/>`, ends.map(arrow).join("")];
}

function samples(picture, side, place, lit) {
  const marks = picture[side].map((point, index) => {
    const isLit = lit.includes(index);
    const number = picture.small || (isLit && !picture.images) ? `<text dy="3.4">${index + 1}</text>` : "";
    const isHere = (other) => String(other) === String(point);
    const here = picture.small ? picture[side].flatMap((p, k) => (isHere(p) ? k + 1 : [])) : [];
    const pile = here[1] === index + 1 ? `<text class="pile" y="-13">${here.join(", ")}</text>` : "";
    const size = isLit ? " lit" : picture.small ? "" : " dot";
    const group = picture.classes && Math.floor((index * picture.classes) / picture.x.length);
    const colour = picture.classes ? `class-${group}` : side;
    const shape = picture.images && isLit ? digitMark(picture.images[index]) : picture.classes ? CLASS_SHAPES[group] : SHAPES[side];
    return at(place(point), `sample ${colour}${size}`, `<g>${shape}${number}${pile}</g>`);
  });
  return `<g>${marks.join("")}</g>`;
}

function panelMarks(picture, side, place) {
  const lit = (pointed?.side ? [pointed.i, pointed.j] : [shownImage]).filter((i) => picture.x[i]);
  const points = picture[side].map(place);
  const ghosts = side === "y" && picture.links ? picture.x.map(place) : [];
  const centroid = picture.centroids?.[side];
  const [warp, arrows] = side === "y" && picture.arrows ? basis(place, picture.arrows) : ["", ""];
  const vectors = pointed?.side && centroid ? lit.map((index) => [place(centroid), points[index]]) : [];
  return [
    axisLines(place, picture.axes, picture.axisNames),
    warp,
    strokes(`link ${picture.links}`, ghosts.map((start, index) => [start, points[index]])),
    strokes("ghosts", ghosts.map((start) => [start, start])),
    strokes(`edge ${side}`, picture.small ? [[...points, points[0]]] : []),
    strokes("vector", vectors),
    digitLabels(picture, points),
    samples(picture, side, place, lit),
    arrows,
    centroid ? at(place(centroid), "centroid", '<path d="M-4 0H4M0 -4V4"/>') : "",
  ]
    .map((layer) => `<g>${layer}</g>`)
    .join("");
}

function digitImage(pixels) {
  const square = (level, k) => `<rect x="${k % 8}" y="${k >> 3}" width="1" height="1" opacity="${parseInt(level, 17) / 16}"/>`;
  return `<svg viewBox="0 0 8 8" role="img" aria-label="The image of sample ${shownImage + 1}">${[...pixels].map(square).join("")}</svg>`;
}

function showImageOfNearest(root, panel, event) {
  if (!root.picture.images || drag) return;
  const marks = all(".sample", panel);
  const nearest = nearestTo(marks, event);
  const index = event.type !== "pointerleave" && distanceTo(nearest, event) < 24 ? marks.indexOf(nearest) : null;
  if (index === shownImage || (event.type === "pointerleave" && event.pointerType !== "mouse")) return;
  shownImage = index;
  paintPicture(root, root.picture);
}

function distanceTo(element, { clientX, clientY }) {
  const box = element.getBoundingClientRect();
  return Math.hypot(box.x + box.width / 2 - clientX, box.y + box.height / 2 - clientY);
}

function paintPicture(root, picture) {
  if (!root.firstChild) {
    const panel = '<div class="panel"><canvas hidden></canvas><svg viewBox="-100 -100 200 200" role="img"></svg><div class="image"></div></div>';
    root.innerHTML = `<figure><figcaption></figcaption>${panel}</figure>`.repeat(2);
    for (const each of all(".panel", root)) {
      listenForDrags(root, each);
      for (const type of ["pointermove", "pointerdown", "pointerleave"]) {
        each.addEventListener(type, (event) => showImageOfNearest(root, each, event));
      }
    }
  }
  // Points glide to a new representation, so that the eye can follow. Under the hand they do not.
  if (root.picture && root.picture !== picture) {
    if (root.picture.pose !== picture.pose && !drag) root.glidesUntil = performance.now() + GLIDE_MS;
    else if (drag || stage.isPreview) root.glidesUntil = 0;
    root.classList.toggle("gliding", performance.now() < root.glidesUntil);
  }
  root.picture = picture;
  const place = placer(picture.axes);
  ["x", "y"].forEach((side, index) => {
    const [caption, panel] = root.children[index].children;
    const svg = panel.querySelector("svg");
    morph(caption, picture.captions[index]);
    svg.setAttribute("aria-label", `Scatter plot of ${side.toUpperCase()}: ${picture[side].length} samples`);
    morph(svg, panelMarks(picture, side, place));
    const pixels = picture.images?.[shownImage];
    morph(panel.querySelector(".image"), pixels ? digitImage(pixels) : "");
    placeGrips(panel, picture, picture.grips.filter((grip) => grip.side === side), place);
    shade(panel.querySelector("canvas"), side, place);
  });
}
