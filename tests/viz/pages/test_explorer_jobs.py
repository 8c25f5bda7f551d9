"""The explorer's three ordinary jobs from end to end, in Chromium and in Firefox."""

import csv
import os
import shutil
import time
from xml.etree import ElementTree

import firefox
import pytest
from PIL import Image

import wordvane as wv
from wordvane import viz

JOBS = ["king", "queen", "river", *(f"w{number}" for number in range(17))]
RANKING = """[...document.querySelectorAll("#neighbors button")]
    .map((row) => [row.firstChild.textContent, row.lastChild.textContent])"""
TABLE = """[...document.querySelectorAll("#positions tbody tr")]
    .map((row) => [...row.cells].map((cell) => cell.textContent))"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def session(request, tmp_path_factory):
    """A tab, and the folder of its downloads."""
    folder, complaints = tmp_path_factory.mktemp("downloads"), []
    if request.param == "chromium":
        browser = request.getfixturevalue("browser")
        tab = browser.new_page(reduced_motion="reduce", offline=True)
        tab.on("pageerror", complaints.append)
        tab.on("download", lambda file: file.save_as(folder / file.suggested_filename))
        yield tab, folder
    else:
        names = [os.environ.get("WORDVANE_FIREFOX"), "firefox-esr", "firefox"]
        program = next(filter(None, map(shutil.which, filter(None, names))), None)
        if not program:
            pytest.skip("needs Firefox: install it, or name it in WORDVANE_FIREFOX")
        pytest.importorskip("websockets")
        with firefox.open_tab(program, tmp_path_factory.mktemp("profile"), folder) as tab:
            complaints = tab.complaints
            yield tab, folder
    assert complaints == []


@pytest.fixture(scope="module")
def url(planted, fair, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    viz.explorer(planted, after=fair, method="pca", max_words=100).save(path)
    return path.as_uri()


@pytest.fixture
def tab(session):
    session[0].goto("about:blank")
    return session[0]


def wait_for(tab, condition):
    for _ in range(400):
        tab.evaluate("new Promise(requestAnimationFrame)")
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("The page did not get there.")


def saved(session, button, name):
    tab, folder = session
    tab.click(button)
    path = folder / name
    wait_for(tab, lambda: path.exists() and path.stat().st_size and not [*folder.glob("*.part")])
    return path


def text(tab, selector):
    return tab.evaluate(f"document.querySelector('{selector}').textContent")


def printed(neighbors):
    return [[word, f"{cosine:.3f}"] for word, cosine in neighbors]


def test_a_link_opens_with_the_models_own_neighbours(tab, url, planted, fair):
    tab.goto(f"{url}#word=river")
    assert tab.evaluate(RANKING) == printed(planted.neighbors("river"))
    off_map = [word for word, _ in planted.neighbors("river") if planted.index(word) >= 100]
    assert text(tab, "#neighbors").count("not on the map") == len(off_map) > 0
    tab.click("[name=set][value='1']")
    assert tab.evaluate(RANKING) == printed(fair.neighbors("river"))


def test_pasted_words_are_read_off_two_axes_and_exported(session, tab, url, planted):
    tab.goto(url)
    tab.type("#marked", "\n".join([*JOBS, "nope"]))
    tab.click("#marks button")
    assert text(tab, "#marks-status") == "20 words marked. Not among the words on this page: nope."
    for box, words in {
        "left": "she, woman",
        "right": "he",
        "bottom": "poor",
        "top": "rich",
    }.items():
        tab.type(f"#{box}", words)
    tab.click("#axes button")  # while the completions of "rich" are open
    assert "Only the page’s 100 of 600 words" in text(tab, "#axes-status")

    axes = [wv.Axis(planted, "he", ["she", "woman"]), wv.Axis(planted, "rich", "poor")]
    expected = {word: [axis.project(word)[word] for axis in axes] for word in JOBS}
    with saved(session, "#positions-csv", "positions.csv").open(encoding="utf-8-sig") as file:
        header, *exported = (row[1:-2] for row in csv.reader(file))
    assert header == ["word", "he - she woman", "rich - poor"]
    for table, tolerance in ((tab.evaluate(TABLE), 6e-4), (exported, 1e-4)):
        assert sorted(row[0] for row in table) == sorted(JOBS)
        for word, *cells in table:
            assert list(map(float, cells)) == pytest.approx(expected[word], abs=tolerance)

    picture = ElementTree.parse(saved(session, "#save-svg", "map.svg"))
    shown = {each.text for each in picture.findall(".//{*}text")}
    assert shown >= {*JOBS, "he →", "↑ rich", "0.0"}
    with Image.open(saved(session, "#save-png", "map.png")) as image:
        assert image.width > 2000
        assert len(image.convert("L").getcolors()) > 50


def test_reload_back_and_links_keep_everything(tab, url):
    def snapshot():
        parts = [text(tab, part) for part in ("#caption", "#neighbors", "#positions")]
        return parts, tab.evaluate("[...document.querySelectorAll(':checked')].map((c) => c.value)")

    tab.goto(f"{url}#word=king&marks=queen,w1&left=she&right=he")
    first = snapshot()
    tab.click("[name=set][value='1']")
    tab.click("#zoom-in")
    second, link = snapshot(), tab.evaluate("location.href")
    assert all(a != b for a, b in zip(first[0], second[0], strict=True))
    tab.reload()
    assert snapshot() == second
    tab.go_back()
    wait_for(tab, lambda: snapshot() == first)
    tab.goto("about:blank")
    tab.goto(link)
    assert snapshot() == second
