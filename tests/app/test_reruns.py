"""What a class changes most needs no widget outside the fragment, and so no full run."""

import pytest

from tests.app.opening import ask, open_link


@pytest.mark.parametrize(
    ("link", "quick", "slow"),
    [
        ("/", {"noise": "0.5"}, {"representation": "Scale"}),
        ("/by_hand", {"y": "1\n2\n4", "answer": "1/2"}, {"mode": "Practice"}),
        ("/by_hand?mode=Practice", {"problem": "2", "revealed": "3"}, {"route": "By samples"}),
        ("/your_data", {"images": "20", "x_layer": "layer3"}, {"source": "Your files"}),
    ],
)
def test_a_quick_change_leaves_the_rest_of_the_page_alone(link, quick, slow):
    app = open_link(link)
    drawn = app.session_state["_drawn"]
    assert quick.items() <= ask(app, set=quick)["settings"].items()
    assert app.session_state["_drawn"] == drawn
    ask(app, set=slow)
    assert app.session_state["_drawn"] != drawn
