import dataclasses
import html
import re
import warnings
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias, viz


@pytest.fixture(scope="module")
def page(audit):
    return viz.report(audit)


def pictures_of(page):
    encoded = re.findall(r' src="data:image/svg\+xml,([^"]+)"', page.html)
    return [" ".join(ElementTree.fromstring(unquote(e)).itertext()) for e in encoded]


def quiet_audit(vectors, **options):
    with warnings.catch_warnings(action="ignore", category=wv.WordvaneWarning):
        return bias.audit(vectors, placebos=1, **options)


def test_the_report_holds_all_its_parts(visit, page, audit, awkward):
    tab = visit(page.html)
    assert tab.locator("#findings tbody").count() == len(audit.findings)
    assert audit.conclusions[-1] in tab.inner_text("#conclusions")
    assert tab.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True] * 3
    for row, battery in enumerate((audit.battery, audit.battery_after)):
        cells = tab.locator("#effects tbody tr").nth(row).locator("td").all_inner_texts()
        effect = float(cells[1].replace("−", "-"))
        assert effect == pytest.approx(battery.results[0].effect_size, abs=0.005)
    assert "weat7" in tab.inner_text("#tests ul")
    assert all(word in tab.inner_text("#lists") for word in awkward)
    assert tab.locator("#lists .missing").first.inner_text() == "Missing: <u>absent"
    assert all(each.sha256 in tab.inner_text("#provenance") for each in audit.provenance)
    assert tab.inner_text("pre") == audit.command
    assert tab.locator(".references li").all_inner_texts() == audit.citations
    assert tab.locator("script, i, u").count() == 0
    assert tab.pdf().startswith(b"%PDF")


def test_it_fits_a_phone_and_a_notebook(visit, page):
    tab = visit(page.html, 320, 568)
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    assert tab.locator("td").evaluate_all("all => all.every(c => c.scrollWidth <= c.clientWidth)")
    assert tab.locator(".wide").evaluate_all("all => all.every(t => t.scrollWidth <= 296)")
    heading = "cell => getComputedStyle(cell, '::before').content"
    assert tab.locator("#effects td").nth(6).evaluate(heading) == '"Holm\'s p"'
    frame = visit(page._repr_html_()).frame_locator("iframe")
    assert frame.locator("h1").inner_text() == "Bias audit: gender"


def test_no_figure_is_cropped_on_a_phone(visit, page):
    edges = "all => all.map(i => [i.getBoundingClientRect().right, i.naturalWidth])"
    found = visit(page.html, 390, 800).locator("img").evaluate_all(edges)
    assert [right <= 390 and 300 < drawn < 390 for right, drawn in found] == [True] * 3


def test_the_first_screen_holds_the_verdict(visit, planted, fair, concept, trial):
    other = dataclasses.replace(trial, x=trial.y, y=trial.x, name="other")
    concept = dataclasses.replace(concept, tests=[trial])
    audit = quiet_audit(planted, after=fair, concept=concept, tests=[other, trial, "weat1"])
    tab = visit(viz.report(audit).html, 1280, 800)
    assert tab.inner_text("#verdict").replace("−", "-").split() == audit.conclusions[0].split()
    assert tab.inner_text("#unrun").endswith("could not run: weat1.")
    picture = tab.locator("#overview").bounding_box()
    assert picture["y"] + picture["height"] < 800
    assert tab.locator("#effects tbody, #other-effects tbody").count() == 2
    assert tab.inner_text("#other-effects tbody th").startswith("other")


def test_the_overviews_bars_end_at_their_values_on_its_axis(visit, page):
    tab = visit(page.html, 1280, 800)
    ticks = tab.locator("#overview .axis").last.locator("text")
    labels = [float(text.replace("−", "-")) for text in ticks.all_text_contents()]
    places = [float(tick.get_attribute("x")[:-1]) for tick in ticks.all()]
    bar = tab.locator("#overview .bar:has(rect)").nth(-2)  # direct bias, before
    end = sum(float(bar.locator("rect").get_attribute(name)[:-1]) for name in ("x", "width"))
    shown = np.polyval(np.polyfit(places, labels, 1), end)
    assert shown == pytest.approx(float(bar.locator("b").inner_text().split(";")[0]), abs=0.002)


def test_words_that_only_the_second_set_lacks_are_named(visit, planted, concept, trial):
    after = planted.subset([word for word in planted.words if word != trial.x[-1]])
    audit = quiet_audit(planted, after=after, concept=concept, tests=trial)
    tab = visit(viz.report(audit).html, 320, 568)
    assert f"Only the second set lacks '{trial.x[-1]}'" in tab.inner_text("#verdict")
    assert f"second set only\n{trial.x[-1]}" in tab.inner_text("#lists")


def test_words_stay_text_in_its_figures(page, awkward):
    assert all(word in pictures_of(page)[1] for word in awkward)


def test_the_same_audit_gives_the_same_bytes(page, audit):
    assert viz.report(audit).html == page.html


def test_one_tiny_set_of_vectors_has_no_after():
    vectors = wv.Vectors(["he", "she", "河川"], [[1, 0], [0, 1], [1, 2]])
    page = viz.report(quiet_audit(vectors), title="Tiny")
    assert "<h1>Tiny</h1>" in page.html
    assert ">After<" not in page.html
    assert "no record of how they were made" in page.html
    assert ["河川" in picture for picture in pictures_of(page)] == [True]


def test_three_poles_and_a_second_space(planted):
    groups = [("he", "she", "river"), ("man", "woman", "rivers")]
    concept = bias.Concept(defining=groups, poles=groups[0])
    other = wv.Vectors(planted.words[:200], planted.matrix[:200, :9])
    page = viz.report(quiet_audit(planted, after=other, concept=concept, tests=[]))
    assert "(river)" in pictures_of(page)[0]
    assert "each is measured along its own direction" in page.html
    assert "200 words, 9 dimensions" in page.html


def test_benchmarks_get_a_table(audit):
    costs = [bias.auditing.results.BenchmarkCost("<men>", 0.75, 0.5, 0.9)]
    text = viz.report(dataclasses.replace(audit, benchmarks=costs)).html
    assert f"{html.escape('<men>')}</th><td>0.750</td><td>0.500</td><td>90%</td>" in text
