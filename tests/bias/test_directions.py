import dataclasses

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.reference import debiasing_word_embeddings as reference
from wordvane.util.arrays import unit_rows


def test_agrees_with_the_reference_layer(planted, wealth):
    pairs = [[planted.index(word) for word in pair] for pair in wealth.defining]
    expected = reference.gender_direction(unit_rows(planted.matrix), pairs)
    assert bias.direction(planted, wealth).vector == pytest.approx(expected, abs=1e-6)


def test_the_mean_method(planted, wealth):
    units = unit_rows(planted.matrix[:8])
    expected = unit_rows((units[::2] - units[1::2]).mean(axis=0)[None])[0]
    found = bias.direction(planted, wealth, method="mean")
    assert found.vector == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
def test_the_mean_method_is_the_axis_of_the_pairs(planted, wealth):
    pairs = [*wealth.defining, ("lord", "pauper"), ("w1", "w2")]
    found = bias.direction(planted, bias.Concept(defining=pairs), method="mean")
    axis = wv.Axis.from_pairs(planted, pairs)
    assert found.project("gold").projections["gold"] == pytest.approx(axis.project("gold")["gold"])
    assert found.vector == pytest.approx(axis.vector, abs=1e-12)


def test_a_reversed_pair_is_exposed(planted, wealth):
    concept = dataclasses.replace(wealth, defining=[*wealth.defining, ("serf", "lord")])
    with pytest.warns(wv.WordvaneWarning, match="Pointing against.*serf/lord"):
        found = bias.direction(planted, concept)
    assert [group.agreement > 0.5 for group in found.groups] == [True] * 4 + [False]


def test_a_pair_with_a_missing_word_is_skipped(planted, wealth):
    concept = dataclasses.replace(wealth, defining=[*wealth.defining, ("lord", "pauper")])
    with pytest.warns(wv.WordvaneWarning, match=r"lord/pauper \(no vector for 'pauper'\)"):
        found = bias.direction(planted, concept)
    assert np.array_equal(found.vector, bias.direction(planted, wealth).vector)
    with pytest.raises(wv.WordvaneError, match=r"None of the defining groups.*lord/pauper"):
        bias.direction(planted, bias.Concept(defining=[("lord", "pauper")]))


def test_three_poles(faiths):
    found = bias.direction(*faiths)
    assert np.abs(found.basis[:, 2:]).max() < 1e-6
    assert found.explained == pytest.approx([0.5, 0.5])
    assert found.project(["sun3", "moon3", "star3"]).scores.argmax(axis=1).tolist() == [0, 1, 2]


def test_direct_and_indirect_bias():
    vectors = wv.Vectors(["a", "b", "p", "q"], [[1, 0, 0], [-1, 0, 0], [3, 4, 0], [4, 0, 3]])
    found = bias.direction(vectors, bias.Concept(defining=[("a", "b")]))
    assert found.direct_bias(["p", "q"]).value == pytest.approx(0.7)
    assert found.direct_bias(["p", "q"], strictness=2).value == pytest.approx(0.5)
    assert found.indirect_bias("p", "q") == pytest.approx(1)
    for word in ("r", "q*"):  # A stem may stand for many words, and this compares two.
        with pytest.raises(wv.UnknownWordError):
            found.indirect_bias("p", word)


def test_ripa_names_a_reversed_pair(planted, wealth):
    with pytest.warns(wv.WordvaneWarning, match="Pointing against.*serf/lord"):
        bias.ripa(planted, "gold", [*wealth.defining, ("serf", "lord")])


def test_further_measures_by_hand():
    rows = [[2, 0], [0, 2], [4, 3], [3, 4], [5, 0]]
    vectors, words = wv.Vectors(["a", "b", "p", "q", "r"], rows), ["p", "q", "r"]
    assert bias.rnd(vectors, "r", "a", "b").value == pytest.approx(-(2**0.5))
    assert bias.ect(vectors, words, "a", "b").value == pytest.approx(-1)
    assert bias.ripa(vectors, words, [("a", "b")]).value == pytest.approx(5 / 3 / 2**0.5)
    assert bias.mac(vectors, "p", [["a"], ["b"]]).value == pytest.approx(0.3)
    sentiment = bias.rnsb(vectors, ["p", "q"], "a", "b")
    shares = np.array(list(sentiment.scores.values())) / sum(sentiment.scores.values())
    assert shares[0] < shares[1]
    assert sentiment.value == pytest.approx(shares @ np.log(2 * shares))
    with pytest.raises(wv.WordvaneError, match="needs two or more"):
        bias.ect(vectors, "p", "a", "b")


def test_a_group_counts_once_however_it_is_spelled(planted, wealth):
    twice = bias.Concept(defining=[*wealth.defining, ("Rich0", "Poor0")])
    assert (bias.direction(planted, twice).basis == bias.direction(planted, wealth).basis).all()


@pytest.mark.filterwarnings("ignore:Pointing against")
def test_groups_of_three_may_be_a_file_and_chance_has_their_two_dimensions(faiths, tmp_path):
    vectors, concept = faiths
    (tmp_path / "groups.csv").write_text("\n".join(map(",".join, concept.defining)))
    from_file = bias.Concept(poles=concept.poles, defining=tmp_path / "groups.csv")
    assert from_file.defining == concept.defining
    drawn = np.reshape(vectors.words[12:372], (40, 3, 3)).tolist()
    shares = [sum(bias.direction(vectors, bias.Concept(defining=d)).explained) for d in drawn]
    chance = bias.direction(vectors, from_file).explained_by_chance
    assert chance == pytest.approx(np.mean(shares), abs=0.03)
