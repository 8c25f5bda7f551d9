import re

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


@pytest.mark.parametrize(
    "matrix", [[[1, 2]], [[1], [2], [-1]], np.ones((6, 3)), [[0, 0], [1, 0]]], ids=str
)
def test_degenerate_vectors_give_a_working_page(visit, matrix):
    words = [f"w{number}" for number in range(len(matrix))]
    tab = visit(viz.explorer(wv.Vectors(words, matrix)).html)
    send(tab, word="w0")
    assert list(ranking(tab)) == words[1:]
    assert "w0" in labels(tab)


def test_real_neighbours_stay_within_the_stated_bound(visit, gnews26k):
    page = viz.explorer(gnews26k, method="pca")
    held = int(re.search(r"commonest ([\d,]+) of", page.html)[1].replace(",", ""))
    assert held > 20_000
    assert 9_900_000 < len(page.html.encode()) <= 10_000_000
    tab = visit(page.html)
    bound = float(re.search(r"at most ([\d.]+),", tab.text_content("#rounding"))[1])
    kept, shared = gnews26k.subset(gnews26k.words[:held]), 0
    for word in ("nurse", "river", "violin", "seven", "angry"):
        send(tab, word=word)
        shown = ranking(tab)
        assert shown == pytest.approx({w: kept.similarity(word, w) for w in shown}, abs=bound)
        shared += len(shown.keys() & dict(kept.neighbors(word)).keys())
    assert shared >= 48
