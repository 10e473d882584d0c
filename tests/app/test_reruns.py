"""What a class changes most needs no widget outside the fragment, and so no full run."""

from collections import deque
from unittest.mock import patch

import pytest

from cka_explorer.live import stage
from tests.app.opening import ask, message, open_link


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


@pytest.mark.parametrize(
    ("link", "values"),
    [
        ("/?representation=Rotate", {"noise": "0.5"}),
        ("/invariances", {"samples": "12"}),
        ("/pitfalls", {"features": "20"}),  # it implies that the guess is skipped
        ("/your_data", {"images": "20"}),
    ],
)
def test_a_resting_slider_gets_the_scene_that_letting_go_would_give(link, values):
    app = open_link(link)
    before, resting = message(app), ask(app, rest=values)
    for key in ("settings", "query", "parts"):
        assert resting[key] == before[key]
    released = ask(app, set=values)
    assert resting["rest"] == {key: released[key] for key in ("settings", "parts")}
    assert released["parts"] != before["parts"]
    assert "rest" not in released


@pytest.mark.parametrize(("runs_a_second", "is_quiet"), [(15, True), (25, False)])
def test_only_a_quiet_server_invites_that_request(runs_a_second, is_quiet):
    earlier = deque((1000 - k / runs_a_second for k in range(99, 0, -1)), stage._RUN_TIMES.maxlen)
    with patch.object(stage, "_RUN_TIMES", earlier), patch.object(stage, "time") as clock:
        clock.time.return_value = 1000
        assert message(open_link("/"))["isQuiet"] is is_quiet
