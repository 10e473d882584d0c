// Make an element's content equal to some HTML, touching only what differs. Replacing it all would
// drop the focus, lose a click in progress, and have the browser lay everything out again.

function morph(element, html) {
  const wanted = element.cloneNode();
  wanted.innerHTML = html;
  matchChildren(element, wanted);
}

function matchChildren(parent, wantedParent) {
  let node = parent.firstChild;
  for (const wanted of [...wantedParent.childNodes]) {
    if (node?.nodeName !== wanted.nodeName) {
      node ? node.replaceWith(wanted) : parent.append(wanted);
      node = wanted;
    } else if (node.nodeType === Node.TEXT_NODE) {
      if (node.data !== wanted.data) node.data = wanted.data;
    } else if (!node.isEqualNode(wanted)) {
      matchAttributes(node, wanted);
      matchChildren(node, wanted);
    }
    node = node.nextSibling;
  }
  while (node) {
    const spare = node;
    node = node.nextSibling;
    spare.remove();
  }
}

function matchAttributes(element, wanted) {
  for (const name of element.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    const value = wanted.getAttribute(name);
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
const fromBase64 = (text, letters = atob(text)) => new Uint8Array(letters.length).map((_, k) => letters.charCodeAt(k));
const unzip = (bytes) =>
  new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();

function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(make("script", { src, onload, onerror })));
}
