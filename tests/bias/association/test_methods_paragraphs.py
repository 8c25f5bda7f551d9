import dataclasses

import pytest

import wordvane as wv
from wordvane import bias


def test_a_weat_says_what_was_done_and_what_was_left_out(planted, wealth, stereotype):
    test = dataclasses.replace(stereotype, x=[*stereotype.x, "earl", "duke"], source="Our lists.")
    with pytest.warns(wv.WordvaneWarning, match="loses 2 of its 8") as warned:
        result = bias.weat(bias.debias(planted, wealth), test, ddof=0, alternative="less")
    parts = ["hard debiasing", "one-sided (less)", "population standard", "X (6)", "Our lists."]
    parts += ["'earl', 'duke'", "999 sets", str(warned[0].message)]
    assert [part for part in parts if part not in result.methods] == []
    assert [paper.split()[0] for paper in result.citations] == ["Bolukbasi,", "Caliskan,"]


def test_a_battery_names_the_tests_that_could_not_run(planted, stereotype):
    found = bias.battery(planted, [stereotype, "weat1"])
    assert "could not run, for lack of words: weat1." in found.methods
    assert "Holm 1979" in found.methods
    assert [(each.name, each.is_part) for each in found.readings()] == [
        ("effect size of stereotype", True)
    ]


@pytest.mark.parametrize(
    ("measure", "author"),
    [
        (bias.wefat, "Caliskan"),
        (bias.rnd, "Garg"),
        (bias.ect, "Dev"),
        (bias.rnsb, "Sweeney"),
        (lambda v, words, a, b: bias.mac(v, words, [a, b]), "Manzini"),
        (lambda v, words, a, b: bias.ripa(v, words, [*zip(a, b, strict=True)]), "Ethayarajh"),
    ],
)
def test_every_measure_cites_its_paper(planted, stereotype, measure, author):
    result = measure(planted, [*stereotype.x, "earl"], stereotype.a, stereotype.b)
    assert result.citations[0].startswith(author)
    assert "811 words in 24 dimensions" in result.methods
    assert "lack of a vector: 'earl'." in result.methods
    assert result.readings()[0].missing == result.missing == ("earl",)
