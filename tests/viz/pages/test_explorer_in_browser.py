import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import wordvane as wv
from wordvane import viz


@pytest.fixture(scope="module")
def page(planted, fair):
    return viz.explorer(planted, after=fair, method="pca", title="</title><b>")


def send(tab, **boxes):
    for name, text in boxes.items():
        tab.locator(f"#{name}").fill(text)
    tab.locator(f"#{name}").press("Enter")


def ranking(tab, name="neighbors"):
    read = "rows => rows.map(row => [row.firstChild.textContent, Number(row.lastChild.value)])"
    return dict(tab.locator(f"#{name} button").evaluate_all(read))


def assert_agrees(shown, neighbors):
    assert list(shown.values()) == sorted(shown.values(), reverse=True)
    assert shown == pytest.approx(dict(neighbors), abs=2e-4)


def labels(tab):
    """The words on the map, with their places, once it has been drawn."""
    frame = "await new Promise(requestAnimationFrame)"
    return tab.evaluate(f"async () => {{ {frame}; {frame}; return written; }}")


def test_search_analogy_and_switch_agree_with_the_library(visit, page, planted, fair):
    tab = visit(page.html)
    send(tab, word="King")
    send(tab, a="man", b="woman", c="king")
    assert_agrees(ranking(tab), planted.neighbors("king"))
    assert_agrees(ranking(tab, "answers"), planted.analogy("man", "woman", "king", k=5))
    assert next(iter(ranking(tab, "answers"))) == "queen"

    before = labels(tab)
    tab.get_by_label("After").check()
    tab.locator("#keep-inputs").check()
    assert_agrees(ranking(tab), fair.neighbors("king"))
    assert_agrees(
        ranking(tab, "answers"), fair.analogy("man", "woman", "king", 5, keep_inputs=True)
    )
    assert "After only" in tab.inner_text("#neighbors")
    assert labels(tab) != before


def test_the_mouse_picks_pans_and_zooms(visit, page, planted):
    tab = visit(page.html)
    far = labels(tab)
    word, (x, y) = next(iter(far.items()))
    tab.click("#map", position={"x": x + 4, "y": y})
    assert tab.input_value("#word") == word
    assert_agrees(ranking(tab), planted.neighbors(word))

    tab.click("#neighbors button")
    assert tab.input_value("#word") == planted.neighbors(word)[0].word

    tab.click("#zoom-all")
    tab.hover("#map")
    tab.mouse.wheel(0, -450)
    near = labels(tab)
    assert len(near.keys() - far.keys()) > 20

    corner = tab.locator("#map").bounding_box()
    tab.mouse.down()
    tab.mouse.move(corner["x"] + corner["width"] / 2 + 50, corner["y"] + corner["height"] / 2)
    tab.mouse.up()
    moved = labels(tab)
    shifts = [moved[word][0] - near[word][0] for word in near.keys() & moved.keys()]
    assert np.median(shifts) == pytest.approx(50, abs=2)


def test_the_keyboard_alone_is_enough(visit, page, planted):
    tab = visit(page.html)
    tab.keyboard.press("/")
    tab.keyboard.type("riv")
    assert tab.get_by_role("option").all_inner_texts() == ["river", "rivers"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    assert_agrees(ranking(tab), planted.neighbors("rivers"))
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    assert tab.input_value("#word") == "river"

    tab.focus("#map")
    views = []
    for key in ("0", "+", "ArrowLeft", "0"):
        tab.keyboard.press(key)
        views.append(labels(tab))
    assert views[0] != views[1] != views[2] != views[3] == views[0]
    tab.keyboard.press("Escape")
    assert ranking(tab) == {}
    tab.keyboard.press("Enter")
    assert len(ranking(tab)) == 10


def test_typed_axes_put_words_at_their_ends(visit, page):
    tab = visit(page.html)
    send(tab, left="she, woman", right="he, man", bottom="poor", top="rich")
    send(tab, a="man", b="woman", c="king")
    places = labels(tab)
    assert {"← she, woman", "he, man →", "↑ rich", "↓ poor"} <= places.keys()
    assert places["king"][0] > places["↑ rich"][0] + 100 > places["queen"][0] + 200

    send(tab, left="he", right="he")
    assert "same vector" in tab.inner_text("#axes-status")


def test_an_unknown_word_gets_close_spellings(visit, page):
    tab = visit(page.html)
    send(tab, word="king")
    send(tab, word="qeuen")
    status = tab.inner_text("#search-status")
    assert status == "“qeuen” is not in the vocabulary. Close spellings: queen."
    assert ranking(tab) == {}


def test_words_stay_text(visit, page, awkward):
    tab = visit(page.html)
    assert tab.title() == tab.inner_text("h1") == "</title><b>"
    for word in awkward:
        send(tab, word=word)
        assert tab.inner_text("#search-status") == f"Nearest to {word}, by cosine"
        assert word in labels(tab)
    tab.fill("#word", "<")
    assert tab.get_by_role("option").all_inner_texts() == ["</script><b>", "<!--"]
    assert tab.locator("b").count() == 1


def test_a_phone_shows_the_map_and_the_search_together(visit, page):
    tab = visit(page.html, 360, 640, has_touch=True)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator("#map").bounding_box()["height"] > 200
    assert tab.locator("#word").bounding_box()["y"] < 600
    word, (x, y) = next(iter(labels(tab).items()))
    tab.tap("#map", position={"x": x + 4, "y": y})
    assert tab.input_value("#word") == word


def test_it_works_inside_a_notebook(visit, page, planted):
    frame = visit(page._repr_html_()).frame_locator("iframe")
    send(frame, word="river")
    assert_agrees(ranking(frame), planted.neighbors("river"))


@pytest.mark.parametrize("matrix", [[[1, 2]], [[1], [2], [-1]], np.ones((6, 3))], ids=str)
def test_degenerate_vectors_give_a_working_page(visit, matrix):
    words = [f"w{number}" for number in range(len(matrix))]
    tab = visit(viz.explorer(wv.Vectors(words, matrix)).html)
    send(tab, word="w0")
    assert list(ranking(tab)) == words[1:]
    assert "w0" in labels(tab)


def test_a_zero_vector_has_no_neighbours(visit):
    tab = visit(viz.explorer(wv.Vectors(["a", "b", "c"], [[0, 0], [1, 0], [1, 1]])).html)
    send(tab, word="a")
    assert "has a zero vector" in tab.inner_text("#search-status")
    assert ranking(tab) == {}


def test_ticks_and_caption_follow_the_zoom(visit, page, planted):
    tab = visit(page.html)
    send(tab, left="she", right="he", bottom="poor", top="rich")
    axis, spans = wv.Axis(planted, "he", "she"), []
    for _ in range(2):
        tab.click("#zoom-in")
        ends = re.search(r"he − she, from (\S+) to (\S+)\. Up", tab.inner_text("#caption")).groups()
        low, high = (float(end.replace("−", "-")) for end in ends)
        spans.append(high - low)
        # A label lies within a few pixels of its word's point, which the caption's range locates.
        width = tab.locator("#map").bounding_box()["width"]
        places = {word: x for word, (x, _) in labels(tab).items() if word in planted}
        expected = [48 + (axis.project(w)[w] - low) / spans[-1] * (width - 48) for w in places]
        assert abs(np.median(np.subtract([*places.values()], expected))) < 10
        assert np.corrcoef([*places.values()], expected)[0, 1] > 0.99
    assert spans[0] / spans[1] == pytest.approx(1.6, abs=0.05)
    upright = [text for text, (x, _) in labels(tab).items() if x < 48]
    assert len(upright) > 2
    assert all(re.fullmatch(r"−?\d\.\d+", text) for text in upright)


def test_completions_cover_no_button_and_begin_with_the_text(visit):
    words = ["he", "sheriff", "she", "ashes", "sea_shell", "it", *(f"shed{n}" for n in range(3))]
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(9, 4)))
    tab = visit(viz.explorer(vectors, method="pca").html)
    for form, boxes in {"analogy": ("a", "b", "c"), "axes": ("right", "left")}.items():
        for box, word in zip(boxes[::-1], ["she", "he", "it"], strict=False):
            tab.fill(f"#{box}", word)
        tab.fill(f"#{boxes[-1]}", "she")
        offered = tab.get_by_role("option").all_inner_texts()
        assert offered == ["she", "sheriff", "shed0", "shed1", "shed2", "sea_shell"]
        tab.locator(f"#{form} button").scroll_into_view_if_needed()
        box = tab.locator(f"#{form} button").bounding_box()
        tab.mouse.click(box["x"] + 9, box["y"] + 9)
        assert f"{boxes[-1]}=she&" in tab.evaluate("location.hash")


def test_a_switch_keeps_the_chosen_word_in_view(visit, planted):
    shuffled = wv.Vectors(planted.words, planted.matrix[::-1])
    tab = visit(viz.explorer(planted, after=shuffled, method="pca").html)
    send(tab, word="king")
    assert "king" in labels(tab)
    tab.get_by_label("After").check()
    assert "king" in labels(tab)


def test_results_and_errors_come_into_sight_on_a_phone(visit, page):
    tab = visit(page.html, 360, 640)
    for boxes, result in [
        ({"a": "man", "b": "woman", "c": "king"}, "#answers li:last-child"),
        ({"left": "she", "right": "nope"}, "#axes-status"),
        ({"word": "king"}, "#neighbors li:first-child"),
    ]:
        send(tab, **boxes)
        box, panel = (tab.locator(each).bounding_box() for each in (result, "#panel"))
        assert panel["y"] <= box["y"] <= 640 - box["height"]


@pytest.mark.parametrize(
    ("case", "typed", "found"),
    [
        ("fold", "PARIS", "Paris"),
        ("auto", "paris", None),
        ("auto", "caf\u00e9", "cafe\u0301"),
        ("auto", "New York", "New_York"),
    ],
)
def test_typed_words_follow_the_case_rule_and_any_normal_form(visit, case, typed, found):
    vectors = wv.Vectors(["Paris", "cafe\u0301", "New_York"], [[1, 0], [1, 1], [0, 1]])
    tab = visit(viz.explorer(vectors, case=case).html)
    send(tab, word=typed)
    assert list(ranking(tab)) == ([word for word, _ in vectors.neighbors(found)] if found else [])


def test_right_to_left_poles_keep_the_captions_order(visit):
    vectors = wv.Vectors(["هو", "هي", "x"], [[1, 0], [0, 1], [1, 1]])
    tab = visit(viz.explorer(vectors).html)
    send(tab, left="هي", right="هو")
    first, second = (each.bounding_box()["x"] for each in tab.locator("#caption bdi").all())
    assert first < second


def test_odd_words_survive_links_and_exports(visit):
    words = ["=1+1", "a,b", 'q"&#%+', "-x", "he", "she"]
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(6, 4)))
    tab = visit(viz.explorer(vectors, method="pca").html)
    tab.fill("#marked", "\n".join(words[:4]))
    send(tab, left="she", right="he")
    tab.reload()
    assert set(tab.locator("#positions td:first-child").all_inner_texts()) == set(words[:4])
    with tab.expect_download() as download:
        tab.click("#positions-csv")
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert {row["word"] for row in csv.DictReader(lines)} == {"'=1+1", "a,b", 'q"&#%+', "'-x"}

    tab.goto(tab.url.partition("#")[0] + "#word=%ZZ&view=1,x&set=9&map=constructor&a=he&top=he")
    assert "he" in labels(tab)


def exported(tab, button):
    with tab.expect_download() as download:
        tab.click(button)
    return download.value.path().read_text("utf-8-sig")


def test_every_export_has_its_set_caption_and_notes(visit, planted):
    tab = visit(viz.explorer(planted, method="pca", max_words=50, title="Planted").html)
    send(tab, word="king")
    tab.fill("#marked", "queen, river, nope")
    send(tab, left="she, nil", right="he")
    send(tab, a="man", b="woman", c="king")
    neighbors, answers, positions = (
        next(csv.DictReader(exported(tab, f"#{name}-csv").splitlines()))
        for name in ("neighbors", "answers", "positions")
    )
    assert neighbors["set"] == answers["set"] == positions["set"] == "Planted"
    assert neighbors["caption"] == "The nearest words to king, by cosine."
    assert "man is to woman as king" in answers["caption"]
    assert "Searched only the page’s 50 of 600 words" in answers["notes"]
    assert all(part in positions["notes"] for part in ("nope", "nil", "50 of 600"))
    picture = ElementTree.fromstring(exported(tab, "#save-svg"))
    drawn = " ".join(each.text for each in picture.findall(".//{*}text"))
    for part in ("Planted", "Across: the cosine with he − she", "nope", "nil", "Searched only"):
        assert part in drawn


@pytest.mark.parametrize("separator", ["\n", "\r\n", ", ", ",", "\t"], ids=repr)
def test_a_pasted_list_works_in_every_box(visit, separator):
    words = ["New_York", "1,000", "he", "she", "man", "woman"]
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(6, 4)))
    page = viz.explorer(vectors, method="pca").html
    tab = visit(page, permissions=["clipboard-read", "clipboard-write"])

    def paste(box, listed):
        tab.evaluate("text => navigator.clipboard.writeText(text)", separator.join(listed))
        tab.focus(f"#{box}")
        tab.keyboard.press("ControlOrMeta+v")
        tab.keyboard.press("Enter")

    odd = ["New York", "man" if separator == "," else "1,000"]
    paste("word", odd)
    assert tab.inner_text("#marks-status") == "2 words marked."
    paste("a", ["he", "she", "man"])
    assert tab.inner_text("#analogy-status") == "he is to she as man is to…"
    paste("left", ["she", "woman"])
    paste("right", odd)
    assert f"New_York, {odd[1]} − she, woman" in tab.inner_text("#caption")


@pytest.mark.parametrize("size", [(1100, 500), (320, 568)], ids=str)
def test_a_missing_word_stays_in_sight_and_words_keep_their_room(visit, planted, fair, size):
    names = ["The first set, with a name that goes on and on", "The second"]
    page = viz.explorer(planted, after=fair, labels=names, method="pca", max_words=100)
    tab = visit(page.html, *size)
    assert tab.locator("#map").bounding_box()["height"] > 280
    send(tab, word="queen")
    assert "only" in tab.inner_text("#neighbors")
    heights = "all => all.map(word => word.getBoundingClientRect().height)"
    assert max(tab.locator("#neighbors bdi").evaluate_all(heights)) < 24
    tab.fill("#marked", ", ".join(["nope", *planted.words[20:80]]))
    send(tab, left="she, woman, queen", right="he, man, king", bottom="poor", top="rich")
    assert max(tab.locator("#positions td bdi").evaluate_all(heights)) < 24
    box = tab.locator("#warnings").bounding_box()
    assert "nope" in tab.inner_text("#warnings")
    assert 0 <= box["y"] <= size[1] - box["height"] + 1
    assert tab.evaluate("document.documentElement.scrollWidth") == size[0]


def test_real_neighbours_are_the_librarys_and_positions_within_the_stated_error(visit, gnews26k):
    page = viz.explorer(gnews26k, method="pca")
    held = int(re.search(r"commonest ([\d,]+) of", page.html)[1].replace(",", ""))
    assert held > 20_000
    assert 9_900_000 < len(page.html.encode()) <= 10_000_000
    tab = visit(page.html)
    for word in ("nurse", "river", "violin", "seven", "angry"):
        send(tab, word=word)
        assert list(ranking(tab)) == [found.word for found in gnews26k.neighbors(word)]
        assert_agrees(ranking(tab), gnews26k.neighbors(word))
    send(tab, a="man", b="woman", c="king")
    assert f"Searched only the page’s {held:,} of 26,423 words" in tab.inner_text("#analogy-status")
    send(tab, left="she", right="he")
    error = float(re.search(r"about ([\d.]+)\.", tab.inner_text("#positions-note"))[1])
    position = float(tab.get_attribute("#positions data", "value"))
    assert position == pytest.approx(
        wv.Axis(gnews26k, "he", "she").project("angry")["angry"], abs=error
    )
