// What a tab remembers, so that the reader loses nothing: each page as it was left, where a tour
// or a challenge was opened, and the way back from every change.

const MOST_UNDOS = 100;
const LONGEST_QUERY = 6500; // a little more than Python writes, and less than nginx takes
const MEMORY = `cka ${location.pathname.replace(/[^/]*$/, "")}`;

/** @type {{ left: Record<string, { query: string, unwritten: Texts }>, before?: string,
 *    timelines: Record<string, { states: string[], at: number }> }} */
const memory = { left: {}, timelines: {} };
try {
  Object.assign(memory, JSON.parse(sessionStorage[MEMORY]));
} catch {
  // A new tab, or a frame that may store nothing.
}
addEventListener("pagehide", () => {
  rememberPage();
  try {
    sessionStorage[MEMORY] = JSON.stringify(memory);
  } catch {
    // It then lasts as long as this page does.
  }
});

/** The scene's query, with the changes that Python has not answered yet. */
function queryOnScreen() {
  const params = new URLSearchParams(stage.scene.query);
  for (const [key, text] of Object.entries(settingsOnScreen())) {
    const isLagging = isSame(text, stage.lagging[key]) && !(key in pendingChanges());
    if (!isLagging && !isSame(text, stage.scene.settings[key])) params.set(key, text);
  }
  return String(params).length > LONGEST_QUERY ? new URLSearchParams(stage.scene.query) : params;
}

function rememberPage() {
  const { scene } = stage;
  if (!scene || stage.isLeaving || scene.tour) return;
  const params = queryOnScreen();
  params.delete("projector");
  memory.left[scene.page] = { query: String(params), unwritten: scene.unwritten };
  if (scene.detours.some((key) => params.has(key))) return;
  // The list of tours lies between the reader's work and a tour.
  if (!scene.around.undo && !String(params)) return;
  memory.before = String(params) && `${pathTo(scene.page)}?${params}`;
}

const pathTo = (/** @type {string} */ page) => (page === stage.scene.pages[0] ? "./" : `./${page}`);

/** A link inside the app. Large type lasts.
 * @param {string} link @param {{ replace?: boolean }} [options] */
function go(link, options) {
  const [path, query] = link.split("?");
  const params = new URLSearchParams(query);
  if (settingsOnScreen().projector === "true") params.set("projector", "true");
  const leavePage = () => {
    rememberPage();
    edition.go(path, params, options);
  };
  // What an action does is known only once it is answered, and it belongs to the page being left.
  // So does a dropped point, which is sent only once its landscape has come.
  once(() => !isActing() && !(drag?.dropped && !drag.sent), leavePage);
}

/** @param {string} page */
function returnTo(page) {
  rememberPage();
  go(`${pathTo(page)}?${memory.left[page]?.query ?? ""}`);
}

/** Back to the reader's own work. If there was none, a tour leaves its page as it is. */
function endDetour() {
  const { page, tour, withoutTour } = stage.scene;
  go(memory.before || `${pathTo(page)}?${tour ? withoutTour : ""}`);
}

/** Text that the address had no room for comes back with its page, but not with a new link. */
function restoreUnwritten() {
  const left = memory.left[stage.scene.page];
  const params = new URLSearchParams(stage.scene.query);
  params.delete("projector");
  const isAsLeft = left?.query === String(params);
  if (isAsLeft && Object.keys(left.unwritten).length) ask({ set: left.unwritten });
}

// A stop, a challenge and a teacher's link each have their own, so Undo cannot lead out of one.
function timeline() {
  const { page, detours, settings } = stage.scene;
  const name = [page, ...[...detours, "stop", "hide"].map((key) => settings[key])].join("|");
  return (memory.timelines[name] ??= { states: [], at: -1 });
}

/** @param {Texts} settings */
function noteForUndo(settings) {
  if (!stage.scene.around.undo) return;
  const line = timeline();
  const own = stage.scene.own.map((key) => [key, settings[key]]);
  const state = JSON.stringify(Object.fromEntries(own));
  if (state !== line.states[line.at]) {
    line.states = [...line.states.slice(0, line.at + 1), state].slice(-MOST_UNDOS);
    line.at = line.states.length - 1;
  }
  offerUndo();
}

function offerUndo() {
  const { states, at } = timeline();
  for (const button of all("[data-undo]")) {
    button.ariaDisabled = String(!states[at + Number(button.dataset.undo)]);
  }
}

/** @param {number} by −1 to undo, and 1 to redo */
function undo(by) {
  // A change that Python has not answered yet is the one to take back.
  if (!requests.some(({ set, act }) => set || act)) noteForUndo(settingsOnScreen());
  flushTyping();
  const line = timeline();
  if (line.states[line.at + by]) ask({ set: JSON.parse(line.states[(line.at += by)]) });
}
