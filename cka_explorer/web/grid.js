// A matrix as a table of text boxes. It reports its cells as typed; Python reads the numbers.

/** @typedef {{kind: "grid", key: string, cells: string[][], most: number[]}} GridContent */

/** @param {HTMLElement & { load: Function }} root @param {GridContent} content */
function paintGrid(root, content) {
  if (!root.firstChild) root.load = createGrid(root, content);
  root.load(content.cells);
}

/** @param {HTMLElement} root @param {GridContent} content */
function createGrid(root, { key, most }) {
  const name = key.toUpperCase();
  const size = [0, 0];
  // Boxes outside the size are only hidden, so removing a row and adding it again loses nothing.
  const boxes = Array.from({ length: most[0] }, (_, i) =>
    Array.from({ length: most[1] }, (_, j) => createBox(i, j)),
  );
  const shown = () => boxes.slice(0, size[0]).map((row) => row.slice(0, size[1]));
  const table = make("div", { className: "cells", role: "group", ariaLabel: `Matrix ${name}` });
  const buttons = make("div", { className: "buttons" });
  table.append(...boxes.flat());
  buttons.append(resizer(0, 1), resizer(0, -1), resizer(1, 1), resizer(1, -1));
  root.append(make("b", { className: `of-${key}`, textContent: name }), table, buttons);

  function layOut() {
    const inUse = shown().flat();
    for (const box of boxes.flat()) box.hidden = !inUse.includes(box);
    const longest = Math.min(Math.max(4, ...inUse.map((box) => box.value.length)), 14);
    table.style.gridTemplateColumns = `repeat(${size[1]}, calc(${longest}ch + 0.8rem))`;
  }

  /** @param {[text: string, row: number, column: number]} [pasted] */
  function report(pasted) {
    const cells = shown().map((row) => row.map((box) => (box.defaultValue = box.value)));
    // The boxes no longer show what was painted, so the answer must be painted even if it is that.
    for (let /** @type {any} */ node = root; node.content; node = node.parentElement) {
      Object.assign(node, { content: {}, painted: null });
    }
    act("cells", JSON.stringify({ key, cells, pasted }));
  }

  /** @param {number} i @param {number} j */
  function createBox(i, j) {
    const box = make("input", { ariaLabel: `${name}, row ${i + 1}, column ${j + 1}` });
    Object.assign(box, { autocomplete: "off", spellcheck: false, oninput: layOut });
    box.onfocus = () => box.select();
    box.onchange = () => report();
    box.onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
      const target = step && shown()[i + step]?.[j];
      if (!target) return;
      event.preventDefault();
      target.focus();
    };
    // Several numbers fill in from here. At the top left they are the whole matrix.
    box.onpaste = (event) => {
      const text = event.clipboardData?.getData("text").replace(/[\r\n]+$/, "") ?? "";
      if (!/[\t\n;[&]|\d,? +[-−+.\d]|,.*,/.test(text)) return;
      event.preventDefault();
      report([text, i, j]);
    };
    return box;
  }

  /** @param {number} axis @param {number} step */
  function resizer(axis, step) {
    const line = ["row", "column"][axis];
    return make("button", {
      textContent: `${step > 0 ? "+" : "−"} ${line}`,
      ariaLabel: step > 0 ? `Add a ${line} to ${name}` : `Remove the last ${line} of ${name}`,
      onclick() {
        size[axis] = Math.min(Math.max(size[axis] + step, 1), most[axis]);
        layOut();
        report();
      },
    });
  }

  return (/** @type {string[][]} */ cells) => {
    const isResized = cells.length !== size[0] || cells[0].length !== size[1];
    boxes.forEach((row, i) =>
      row.forEach((box, j) => {
        const text = cells[i]?.[j] ?? (isResized ? "0" : box.value);
        // The answer to one cell must not overwrite what is being typed into the next.
        if (box.value !== box.defaultValue || box.value === text) return;
        box.value = box.defaultValue = text;
        if (box === document.activeElement) box.select();
      }),
    );
    size.splice(0, 2, cells.length, cells[0].length);
    layOut();
  };
}
