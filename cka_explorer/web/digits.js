// Handwritten digits among their points, in the units of web/picture.js.

const DIGIT_PIXELS = 8;
const PIXEL_SIZE = 1.3;
// From a digit's points to the middle of its label.
const LABEL_GAP = 17;
const HIGHEST_LABEL = -64;
const WIDEST_GROUP = 64;
/** @type {Map<string, string>} */
const digitMarks = new Map();

/** Two layers of ink, since a shape for each pixel would be too slow to follow a slider.
 * @param {string} pixels row after row, each a digit in base 17 */
function digitMark(pixels) {
  /** @param {number} least */
  const inked = (least) =>
    [...pixels]
      .map((level, place) => {
        const [row, column] = [Math.floor(place / DIGIT_PIXELS), place % DIGIT_PIXELS];
        return parseInt(level, 17) < least ? "" : `M${column} ${row}h1v1h-1z`;
      })
      .join("");
  if (!digitMarks.has(pixels)) {
    const middle = DIGIT_PIXELS / 2;
    digitMarks.set(
      pixels,
      `<g class="digit" transform="scale(${PIXEL_SIZE}) translate(-${middle} -${middle})">` +
        `<rect x="-0.5" y="-1" width="9" height="10" rx="1.5"/>` +
        `<path opacity="0.45" d="${inked(4)}"/><path d="${inked(10)}"/></g>`,
    );
  }
  return digitMarks.get(pixels) ?? "";
}

/** Above the points, or beside them where the axis's name is in the way. Once they are scattered,
 * their edge may lie among another digit's, so it goes to their mean.
 * @param {number[][]} points */
function labelPlace(points) {
  const [across, down] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top] = [Math.min(...across), Math.max(...across), Math.min(...down)];
  if (Math.max(right - left, Math.max(...down) - top) > WIDEST_GROUP) {
    return [across, down].map((places) => places.reduce((sum, one) => sum + one) / points.length);
  }
  const middle = (left + right) / 2;
  if (top - LABEL_GAP > HIGHEST_LABEL) return [middle, top - LABEL_GAP];
  return [middle < 0 ? right + LABEL_GAP : left - LABEL_GAP, Math.max(top, HIGHEST_LABEL)];
}

/** One image by each digit's points, since an image on every point would hide the others.
 * A small plot shows the numeral in its place.
 * @param {{ images: string[] | null, examples: [string, number][] }} picture
 * @param {number[][]} points in equal runs, one for each digit */
function digitLabels({ images, examples }, points) {
  if (!images) return "";
  const run = points.length / examples.length;
  const labels = examples.map(([name, example], group) => {
    const own = points.slice(group * run, (group + 1) * run);
    const label = `${digitMark(images[example])}<text dy="0.35em">${name}</text>`;
    return at(labelPlace(own), `digit-label class-${group}`, label);
  });
  return labels.join("");
}
