from cka_explorer.live.shell import run_page
from cka_explorer.views import VIEWS
from cka_explorer.your_data.page import show_page

run_page(__file__, VIEWS, show_page)
