import base64
import html
import json
import re
from fractions import Fraction
from itertools import permutations
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cka_core import cka
from cka_explorer.formatting import score_text
from cka_explorer.live import parcels
from cka_explorer.scenes.frames import offered
from cka_explorer.static.states import MOST_STATES, states
from cka_explorer.views.explore import challenges, insight, lining_up
from cka_explorer.views.explore.pair import pair_of
from cka_explorer.views.explore.sliders import SLIDERS
from cka_explorer.views.explore.table import SMALL
from cka_explorer.views.explore.view import VIEW
from tests.app.opening import (
    changes_of,
    message,
    notices,
    open_link,
    parts_of,
    score,
    score_in,
    score_of,
    unzipped,
    view_and_settings,
    visit_at,
    words,
)
from tests.core import plain

ENTRY = st.sampled_from(["0", "0", "1", "-1", "1/3", "0.25", "0.3", "100"])


def points(count):
    return st.lists(st.tuples(ENTRY, ENTRY).map(" ".join), min_size=count, max_size=count).map(
        "; ".join
    )


@st.composite
def links(draw, data=None):
    count = draw(st.integers(2, 8))
    values = {"x": draw(points(count)), "y": draw(points(count)), "matrix": draw(points(2))}
    for row in VIEW.parameters:
        if row.key not in values:
            values[row.key] = row.write(draw(st.just(row.default) | st.sampled_from(row.values())))
    values["representation"] = draw(st.sampled_from(VIEW.table["representation"].options))
    return values | ({"data": data} if data else {})


def link(values=(), **more):
    return "/?" + urlencode(dict(values) | more)


def after(address, action, argument=""):
    visit = visit_at(address)
    visit.take({"act": action, "argument": argument})
    return visit.link


def pair_at(address):
    return pair_of(view_and_settings(address)[1])


def steps_text(address):
    return words(parts_of(address)["steps"].replace("</span><span>", " | "))


def terms_in(markup):
    return dict(re.findall(r'data-term="([^"]*)"[^>]*>([^<]*)<', markup))


def check_terms(shown, pair):
    """Against the derivation, which is in fractions where it can be."""
    derivation = pair.derivation
    sizes = [float(half.squared_norm) ** 0.5 for half in (derivation.x, derivation.y)]
    found = [float(shown[name]) for name in ("overlap", "size-x", "size-y")]
    expected = [float(derivation.inner), *sizes]
    assert found == pytest.approx(expected, rel=5.1e-4, abs=1e-9 * (1 + sizes[0] * sizes[1]))


@given(links())
def test_the_formula_shows_the_three_numbers_that_the_steps_reach(values):
    if formula := parts_of(link(values)).get("formula"):
        check_terms(terms_in(formula), pair_at(link(values)))


@given(links())
def test_any_link_gives_a_score_or_a_reason_and_steps_that_lead_to_it(values):
    parts, text = parts_of(link(values)), steps_text(link(values))
    derivation = pair_at(link(values)).derivation
    parcels.as_json(parts)
    assert not re.search(r"\bnan\b|\binf\b|−0(?![.\d])|\de-?\d", text + words(parts["explanation"]))
    if derivation.score.undefined:
        assert "CKA is undefined" in text
    else:
        quotient = float(derivation.inner) / float(derivation.squared_denominator) ** 0.5
        assert quotient == pytest.approx(derivation.score.value, abs=1e-9)
        assert f"{abs(derivation.score.value):.8f}" in text
    shown = parts["picture"]
    assert (
        abs(np.array(shown["x"] + shown["y"]) - shown["axes"]["middle"]).max()
        < shown["axes"]["reach"]
    )


@pytest.mark.slow
@settings(max_examples=40)
@given(links(), st.data())
def test_a_frame_is_the_scene_of_its_stop(values, data):
    _, held = view_and_settings(link(values))
    slider = data.draw(st.sampled_from([each for each in SLIDERS if each.when(held)]))
    frames = unzipped(parcels.ahead(VIEW, offered(VIEW, held)[slider.key], slider.key))
    for stop in data.draw(
        st.lists(st.sampled_from(list(frames["scenes"])), min_size=3, max_size=3)
    ):
        frame = {name: frames["pool"][index] for name, index in frames["scenes"][stop].items()}
        scene = json.loads(parcels.as_json(parts_of(link(values, **{slider.key: stop}))))
        for name in frame.keys() - {"sweep"}:
            assert frame[name] == scene[name], name


@pytest.mark.slow
@settings(max_examples=40)
@given(links(SMALL), st.sampled_from(["", "noise,translation"]), st.data())
def test_a_landscape_gives_the_score_of_the_link_that_a_drop_makes(values, hide, data):
    values |= {"line_up": "", "hide": hide}
    handles = VIEW.landscape(view_and_settings(link(values))[1])
    for handle in data.draw(
        st.lists(st.sampled_from(list(handles.values())), min_size=3, max_size=3)
    ):
        place = data.draw(st.integers(0, len(handle["values"]["score"]) - 1))
        row, column = divmod(place, len(handle["across"]))
        text = (
            handle["text"]
            .replace("@", handle["acrossTexts"][column], 1)
            .replace("@", handle["upTexts"][row])
        )
        dropped = pair_at(link(values | handle["also"] | {handle["key"]: text}))
        assert dropped.problems == {}
        assert handle["values"]["score"][place] == score_text(dropped.derivation.score)
        if "overlap" in handle["values"]:
            check_terms({name: texts[place] for name, texts in handle["values"].items()}, dropped)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Matrix&matrix=3 -4; 4 3", "1.00000000"),
        ("Matrix&matrix=2 0; 0 1", "0.90684531"),
        ("Matrix&matrix=1 1; 0 1", "0.70000000"),
        ("Matrix&matrix=1 -1; 0 0", "0.94868330"),
        ("Matrix&matrix=1 1; 1 1", "0.31622777"),
        ("Matrix&matrix=2 1; 0 1", "0.70000000"),
        ("Matrix&matrix=2 1; 0 1&noise=0.5", "1.00000000"),
        ("Matrix&matrix=6/5 -4/5; 8/5 3/5", "0.90684531"),  # stretch, then turn
        ("Matrix&matrix=6/5 -8/5; 4/5 3/5", "0.96950073"),  # turn, then stretch
        ("Matrix&matrix=0 0; 0 0", "undefined"),
        ("Free&y=-1 0; 0 1; 2 -1", "0.97939294"),
        ("Free&y=0 0; 2 1; 1 3", "0.90000000"),
        ("Free&y=-1 0; 1 0; 0 0", "0.31622777"),
        ("Free&y=0.1 1; 0.1 1; 0.1 1", "undefined"),
    ],
)
def test_moving_y_by_hand(query, expected):
    assert score(open_link(f"/?representation={query}")) == expected


def test_no_place_for_a_point_of_y_scores_below_the_floor():
    handles = VIEW.landscape(view_and_settings("/?representation=Free&y=-1 0; 1 0; 0 1")[1])
    assert min(handles["Point 3 of Y"]["values"]["score"]) == "0.31622777"


def test_the_disc_is_shaded_by_the_closed_form_and_ignores_turning_and_scaling():
    shading, *_, mark = parts_of("/?representation=Matrix&matrix=2 1; 0 1")["sweep"][0]["data"]
    assert (mark["x"], mark["y"]) == ([0.3333], [0.6667])
    z = np.frombuffer(base64.b64decode(shading["z"]["bdata"]), "<f4").reshape(41, 41)
    c = np.array([[2, -1], [-1, 2]])
    for row, column in [(20, 20), (5, 12), (30, 33), (40, 20)]:
        u, v = column / 20 - 1, row / 20 - 1
        s = np.array([[1 + u, v], [v, 1 - u]])
        expected = np.trace(c @ s @ c) / np.linalg.norm(c) / np.sqrt(np.trace(c @ s @ c @ s))
        assert z[row, column] == pytest.approx(expected, abs=5e-4)  # it is sent rounded
    maps = np.array([[[3, -4], [4, 3]], [[-2, 0], [0, 2]], [[1, 1], [1, 1]]])
    assert insight.place_on_disc(maps).tolist() == [[0, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize("label", ["Turn by 90°", "Double"])
def test_turning_or_doubling_the_matrix_keeps_the_score(label):
    values = {"representation": "Matrix", "matrix": "2 1; 0 1"}
    changed = after(link(values), "multiply", label)
    assert changed["matrix"] != values["matrix"]
    assert score_of(link(changed)) == "0.70000000"


def test_cka_is_a_cosine():
    parts = parts_of("/?noise=0.5&chart=Cosine")
    assert terms_in(parts["sweep"]) == {"angle": "23.6°"}
    assert terms_in(parts["formula"]) == {"overlap": "9.500", "size-x": "3.162", "size-y": "3.279"}
    assert [each["cells"] for each in parts["lists"]] == [parts[f"gram_{s}"]["cells"] for s in "xy"]
    derivation = pair_at("/?noise=0.5").derivation
    k, ell = (half.gram / float(half.squared_norm) ** 0.5 for half in (derivation.x, derivation.y))
    assert ((k - ell) ** 2).sum() == pytest.approx(0.16747728, abs=5e-9)


@pytest.mark.parametrize(
    ("query", "remains"),
    [
        ("noise=0.5", Fraction(3, 28)),
        ("representation=Stretch", 0.075),
        ("representation=Reflect&translation=2", 0),
        ("representation=Rotate&angle=35&data=Iris", 0),
    ],
)
def test_lining_up_leaves_the_procrustes_remainder(query, remains):
    pair = pair_at(f"/?{query}")
    x, y = lining_up.lined_up(pair, "Turn")
    assert ((x - y) ** 2).sum() / (x**2).sum() == pytest.approx(float(remains), abs=1e-12)
    assert lining_up.remainder(pair) == pytest.approx(float(remains))
    assert ("nothing remains" in parts_of(f"/?{query}&line_up=Turn")["lining_up"]) == (remains == 0)
    assert "RBF" in parts_of(f"/?{query}&line_up=Turn&kernel=RBF")["lining_up"]


@pytest.mark.parametrize("data", ["Digits", "Handwriting"])
def test_retrained_neurons_disagree_and_shapes_agree(data):
    address = f"/?data={data}&representation=Retrain"
    pair = pair_at(address)
    assert score_of(address) == f"{plain.linear_cka(pair.x, pair.y):.8f}" > "0.9"
    first, second = (np.corrcoef(pair.x[:, k], pair.y[:, k])[0, 1] for k in range(2))
    assert max(abs(first), abs(second)) < 0.6
    assert f"{first:.2f} and {second:.2f}".replace("-", "−") in parts_of(address)["explanation"]
    assert changes_of(parts_of("/?representation=Retrain")["notice"], "Use Handwriting") == {
        "data": "Handwriting"
    }


@pytest.mark.parametrize(
    ("number", "solution", "near_misses"),
    [
        (1, {"y": "0 1; 1 2; 2 0"}, [{"y": "-1 0; 1 2; 3 -2"}, {"y": "0 1; 1 2; 2 0.25"}]),
        (2, {"y": "-1 0; 1 0; 0 0"}, [{"y": "-1 0; 1 0; 0 0.25"}, {"y": "0 0; 0 0; 0 0"}]),
        (3, {"y": "0 0; 0.25 0.25; 2 2"}, [{"y": "0 0; 0.25 0; 2 2"}, {"y": "0 0; 1 1; 2 2"}]),
        (4, {"matrix": "2 1; 0 1"}, [{"matrix": "2 0.75; 0 1"}, {"noise": "0"}]),
        (
            5,
            {"y": "1 1; 1 1; 1 1"},
            [{"y": "1 1; 1 1; 1 1.25"}, {"representation": "Constant"}, {"debiased": "true"}],
        ),
    ],
)
def test_a_challenge_is_solved_and_a_near_miss_is_not(number, solution, near_misses):
    start = challenges.CHALLENGES[number - 1].start | {"challenge": number}
    assert "Solved" in parts_of(link(start | solution))["task"]
    for miss in [{}, *near_misses]:
        assert "Solved" not in parts_of(link(start | miss))["task"]


@pytest.mark.parametrize(
    ("query", "opening"),
    [
        ("representation=ReLU", "ReLU sets"),
        ("representation=ReLU&noise=2&x=-1 -1; -2 -3; -3 -1", "ReLU sets"),
        ("representation=ReLU&noise=0.1&data=Iris", "Noise moves"),
        ("representation=Stretch&factor=-1&noise=0.5", "Noise moves"),
        ("representation=Stretch upwards&factor=3&noise=0.5", "Stretch multiplies"),
        ("representation=Scale&factor=0&noise=0.5&noise_after=true", "Y holds nothing but"),
        ("representation=ReLU&data=Iris", "Here L is a multiple of K"),
        ("representation=Matrix&matrix=3 -4; 4 3&noise=1", "Noise moves"),
        ("representation=Matrix&matrix=1 1; 0 1", "A stretches"),
        ("representation=Scale&factor=-1.5", "Scaling multiplies L by 2.25, above and below"),
        ("representation=Scale&kernel=RBF", "The kernel’s reach grows with the points"),
        ("representation=Reflect&translation=1", "A turn or a flip keeps every length and angle"),
        ("translation=1", "Centring removes the shift"),
        ("representation=Shuffle rows", "Shift rows by one moves each row"),
        ("x=1 1; 1 1", "All the points of X and of Y are each in one place"),
    ],
)
def test_the_sentence_blames_only_what_moved_the_score(query, opening):
    assert words(parts_of(f"/?{query}")["explanation"]).startswith(opening)


@pytest.mark.parametrize("more", ["", "&kernel=RBF", "&debiased=true"])
def test_one_point_is_undefined(more):
    assert score(open_link(f"/?x=[[1,2]]{more}")) == "undefined"


def gaps(address, key):
    line = parts_of(f"{address}&chart=Curve")["sweep"]["figures"][key]["data"][0]
    return [x for x, y in zip(line["x"], line["y"], strict=True) if y is None]


def test_the_curve_has_a_gap_only_where_the_score_is_undefined():
    assert gaps("/?x=0.2 0; 0.4 0; 0.3 0", "noise") == [0.1]
    assert gaps("/?representation=Scale&noise=0.5", "factor") == [0]


def test_the_worked_example_is_written_out():
    text = steps_text("/?noise=0.5")
    assert "12 + 02 + (−1)2 + 02 + 12 + (−1)2 + (−1)2 + (−1)2 + 22 = 10" in text
    assert "= √10.75 ≈ 3.27871926" in text
    assert "= 9.5 | √107.5 ≈ 0.91626136" in text
    assert "⟨K, L⟩ = 0.25 + 0 + 0.5 + 0 + 1.25 + 1.5 + 0.5 + 1.5 + 4 = 9.5" in text
    assert "1.52 + (−1)2 + (−1.5)2 + 22 = 9.5" in text
    assert "cross-covariance matrix" in text and "cancels" in text
    assert "361 | 430" in text
    assert "HSIC" not in text


def test_constant_shows_zero_over_zero_and_the_compact_view_says_why():
    assert "0 | √10 × √0 = 0 | 0" in steps_text("/?representation=Constant")
    assert "All the points of Y" in parts_of("/?representation=Constant&view=compact")["reason"]


def test_gram_matrices_in_proportion_get_the_same_colours_and_rounding_is_marked_once():
    parts = parts_of("/?representation=Scale&factor=3")
    assert parts["gram_x"]["tints"] == parts["gram_y"]["tints"]
    assert parts["gram_y"]["cells"][2] == ["−9", "−9", "18"]
    assert not parts["gram_y"]["rounded"]
    rounded = parts_of("/?x=1/3 0; 0 1; 2 2; 5 1/4")["gram_x"]
    assert rounded["rounded"] and "/" not in str(rounded["cells"])


def test_the_centred_view_hides_translation():
    assert (
        parts_of("/?centred=true")["picture"] == parts_of("/?centred=true&translation=5")["picture"]
    )


@pytest.mark.parametrize(
    "query", ["noise=0.5&x=1/3 0; 0 1; 2 2", "representation=Rotate&angle=35&noise=1"]
)
def test_work_this_by_hand_opens_the_same_score(query):
    (address,) = re.findall('href="([^"]*)"', parts_of(f"/?{query}")["steps"])
    assert score(open_link(address.replace("&amp;", "&"))) == score_of(f"/?{query}")


def test_reset_gives_the_default_or_the_start_of_the_challenge():
    values = {"representation": "Stretch", "x": "1 2;3 5;0 0;7 7", "kernel": "RBF", "noise": "1"}
    for start in ({}, challenges.CHALLENGES[3].start | {"challenge": "4"}):
        visit = visit_at(link(start | values))
        visit.take({"set": changes_of(parts_of(link(start | values))["presets"], "Reset")})
        assert visit.link == start
    assert "Worked example" not in parts_of(link(values, hide="noise"))["presets"]


def test_the_second_example_is_off_centre_and_hard_to_match_by_chance():
    values = changes_of(parts_of("/")["examples"], "Five points")
    assert pair_at(link(values)).x.mean(axis=0).tolist() == [2, 2]
    assert float(re.search("<b>(.*)</b>", parts_of(link(values))["chance"])[1]) < 0.55


def test_points_are_added_and_removed_on_both_sides_and_never_over_a_typo():
    values = {"representation": "Free", "y": "0 0; 2 1; 1 3"}
    more = after(link(values), "add")
    assert more == values | {"x": "-1 0; 0 1; 1 -1; 1 1", "y": "0 0; 2 1; 1 3; 1 1"}
    assert after(link(more), "remove") == values
    assert after(link(more), "remove", "0")["y"] == "2 1; 1 3; 1 1"
    for action in ("add", "remove"):
        assert after("/?x=1 2; oops", action) == {"x": "1 2; oops"}
    assert after("/?x=1 2; 3 4", "remove") == {"x": "1 2; 3 4"}


def test_typed_text_stays_in_the_address_under_another_representation():
    visit = visit_at("/?representation=Free&y=0 0; 2 1; 1 3&matrix=2 1; 0 1")
    visit.change({"representation": "Rotate"})
    assert visit.link == {"representation": "Rotate", "matrix": "2 1; 0 1", "y": "0 0; 2 1; 1 3"}


def test_an_address_stays_short_and_says_what_it_left_out():
    visit = visit_at("/?noise=0.5")
    visit.change({"x": (text := "1.2345 " * 3000)})
    said = visit.message()
    assert (said["query"], said["unwritten"]) == ("noise=0.5", {"x": text})
    assert said["notices"][0].startswith("Points of X is too long for an address")


def test_debiased_on_three_points_offers_more():
    parts = parts_of("/?debiased=true")
    assert score_in(parts["score"]) == "undefined"
    larger = changes_of(parts["explanation"], "Use a larger data set")
    assert score_of(link(larger, debiased="true")) == "1.00000000"


@pytest.mark.parametrize(
    "bad",
    [
        "noise=9",
        "noise=nan",
        "noise=",
        "nosie=0.5",
        "translation=1e-30",
        "representation=Spin",
        "data=<b>",
        "debiased=1",
        "x=1 2;3",
        "x=1 2 3;4 5 6",
        "x=1e30 0;0 1",
        "x=" + "1 2;" * 9,
        "matrix=1 2 3; 4 5 6&representation=Matrix",
        "y=1 2; 3 4&representation=Free",
        "hide=nothing",
        "view=tiny",
        "projector=yes",
        "tour=nowhere",
    ],
)
def test_a_bad_link_falls_back_and_says_so(bad):
    app = open_link(f"/?{bad}")
    assert score(app) == "1.00000000"
    (notice,) = notices(app)
    assert notice.startswith(f"The link’s {bad.split('=')[0]} ")


@pytest.mark.parametrize(
    ("key", "representation"), [("x", "Identity"), ("y", "Free"), ("matrix", "Matrix")]
)
def test_mistyped_text_stays_in_its_box_and_no_drag_can_overwrite_it(key, representation):
    app = open_link(f"/?representation={representation}")
    assert message(app)["parts"]["picture"]["grips"]
    app.text_input(key=f"explore-{key}").set_value("1 2; 3 oops").run()
    assert (
        app.text_input(key=f"explore-{key}").value == message(app)["settings"][key] == "1 2; 3 oops"
    )
    assert "oops" in app.error[0].value
    assert message(app)["parts"]["picture"]["grips"] == []


@pytest.mark.parametrize("query", ["debiased=true", "x=1 1; 1 1; 1 1"])
def test_the_disc_is_blank_where_no_map_has_a_score(query):
    shading = parts_of(f"/?representation=Matrix&{query}")["sweep"][0]["data"][0]
    assert np.isnan(np.frombuffer(base64.b64decode(shading["z"]["bdata"]), "<f4")).all()


def test_the_plain_export_has_room_for_explore():
    kept = states(VIEW, [])
    assert len(kept) <= MOST_STATES
    assert view_and_settings("/?data=Handwriting&representation=Retrain")[1] in kept


@pytest.mark.slow
@settings(max_examples=25)
@given(links(SMALL), st.sets(st.sampled_from(["controls", *(row.key for row in VIEW.parameters)])))
def test_no_drop_changes_a_hidden_setting(values, hide):
    _, held = view_and_settings(link(values, line_up="", hide=",".join(sorted(hide))))
    for handle in (VIEW.landscape(held) or {}).values():
        for key, text in (handle["also"] | {handle["key"]: "moved"}).items():
            assert key not in held.hidden or VIEW.table[key].write(held[key]) == text


@pytest.mark.parametrize(
    ("query", "invitation"),
    [
        ("", "Drag a point of Y"),
        ("representation=Rotate&noise=0.5", "Drag a point of Y"),
        ("representation=Matrix&data=Ring", "Drag the tip of an arrow"),
        ("representation=Rotate&angle=45&noise=0.5&hide=controls", None),
        ("hide=representation", None),
        ("data=Ring", None),
        ("line_up=Turn", None),
    ],
)
def test_a_drag_on_y_is_invited_exactly_where_it_can_be_made(query, invitation):
    parts = parts_of(f"/?{query}")
    (found,) = re.findall("<b>(Drag.*?)</b>", parts["on_points"]) or [None]
    assert found == invitation
    assert any(grip["side"] == "y" for grip in parts["picture"]["grips"]) == bool(invitation)


def test_the_point_that_asks_to_be_dragged_moves_the_score():
    (invited,) = (grip for grip in parts_of("/")["picture"]["grips"] if "invitation" in grip)
    scores = VIEW.landscape(view_and_settings("/")[1])[invited["name"]]["values"]["score"]
    assert scores.count("1.00000000") <= 2 < len(scores)


def test_the_digits_are_one_click_away_and_the_way_back_finds_the_readers_points():
    visit = visit_at("/?x=1 2; 3 5; 0 0")
    (sets,) = re.findall('data-set="([^"]*)"', parts_of(link(visit.link))["digits"])
    visit.take({"set": json.loads(html.unescape(sets))})
    parts = parts_of(link(visit.link))
    assert re.findall(r"A handwritten (\d)", parts["inputs"]) == ["0", "1", "4"]
    assert "second network" in parts["explanation"]
    visit.take({"set": changes_of(parts["digits"], "Back to a few points")})
    assert visit.link == {"x": "1 2; 3 5; 0 0"}
    assert "digits" not in parts_of("/?hide=data")


@pytest.mark.parametrize(
    "pasted",
    ["first\tsecond; -1\t0; 0\t1; 1\t-1", "x,y; -1,0; 0,1; 1,-1", "a\tb\n-1\t0\n0\t1\n1\t-1"],
)
def test_cells_pasted_with_their_header_row_are_read(pasted):
    pair = pair_at(link(x=pasted, noise="0.5"))
    assert (pair.problems, pair.x.tolist()) == ({}, [[-1, 0], [0, 1], [1, -1]])


@pytest.mark.parametrize("query", ["noise=0.5", "x=0 2; 1 4; 3 3; 4 1&noise=1&kernel=RBF"])
def test_the_chance_level_is_the_mean_over_all_orders_and_is_drawn_at_its_place(query):
    pair = pair_at(f"/?{query}")
    scores = [cka(pair.x, np.array(y), kernel=pair.options.kernel) for y in permutations(pair.y)]
    section = parts_of(f"/?{query}")["chance"]
    assert f"<b>{np.mean(scores):.2f}</b>" in section
    places = [float(place) for place in re.findall(r"--at:([\d.]+)", section)]
    assert places == pytest.approx([np.mean(scores), scores[0]], abs=6e-4)
