// What the style sheets cannot find out for themselves: the theme, and how far the page has moved.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const streamlitApp = document.querySelector(".stApp");

// In the live app a reader may choose a theme that is not the system's.
function followTheme() {
  const isDark = streamlitApp
    ? getComputedStyle(streamlitApp).colorScheme === "dark"
    : prefersDark.matches;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

function changeTheme() {
  followTheme();
  drawChartsSoon();
}

followTheme();
prefersDark.addEventListener("change", changeTheme);
if (streamlitApp) {
  new MutationObserver(changeTheme).observe(streamlitApp, { attributeFilter: ["class"] });
}

// Streamlit's own menu stands outside what scrolls, so it is put away when the header has left.
addEventListener(
  "scroll",
  ({ target }) => {
    if (!(target instanceof Element) || !target.matches(".stMain")) return;
    document.documentElement.classList.toggle("scrolled", target.scrollTop > 8);
  },
  true,
);

// On a narrow screen the pages and a page's parts are in menus, which a press elsewhere closes.
const openMenus = () => all(":is(.part-menu, .part-contents) details[open]");
addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) {
    if (target instanceof Element && !menu.contains(target)) menu.removeAttribute("open");
  }
});
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") openMenus().forEach((menu) => menu.removeAttribute("open"));
});
