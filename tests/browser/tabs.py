"""Tabs that pass from one test to the next, emptied of all but the browser's caches.

A new tab has to fetch and compile Streamlit's scripts, which doubles the cost of a visit.
"""

from collections import defaultdict

from tests.browser.driving import PATIENCE_MS

# A route would do the same, but it switches the cache off.
_NO_PLOTLY = """{
  const real = fetch;
  window.fetch = (url, how) => (/plotly.min.js$/.test(url) ? Promise.reject() : real(url, how));
}"""
# It runs after the page's own listener, which saves what the tab remembers.
_FORGET = "addEventListener('pagehide', () => (sessionStorage.clear(), localStorage.clear()))"


class Tabs:
    def __init__(self, browser):
        self._browser, self._idle, self._taken = browser, defaultdict(list), []

    def take(self, *, charts, fresh, **options):
        """A `fresh` one has no cache and no history, and no later test gets it."""
        idle = [] if fresh else self._idle[repr((charts, sorted(options.items())))]
        if not idle:
            context = self._browser.new_context(**options)
            context.set_default_timeout(PATIENCE_MS)
            if not charts:
                context.add_init_script(_NO_PLOTLY)
            idle.append(context.new_page())
        self._taken.append((page := idle.pop(), None if fresh else idle))
        return page

    def take_back(self):
        while self._taken:
            page, idle = self._taken.pop()
            if idle is None or page.is_closed():
                page.context.close()
                continue
            page.evaluate(_FORGET)
            page.goto("about:blank")
            page.mouse.up()
            page.mouse.move(0, 0)
            page.emulate_media(color_scheme="light", reduced_motion="no-preference")
            page.context.clear_cookies()
            idle.append(page)
