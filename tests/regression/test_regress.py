import json
import pickle

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from tests.regression.helpers import mean_contexts, read
from wordvane.corpus import stream


@pytest.mark.parametrize(
    ("independent_uses", "units", "expected"),
    [
        (True, 924, [10.139940, 8.668252, 6.908761, 5.154713]),  # conText 3.0.1's quick start
        (False, 286, [13.148759, 9.809515, 5.041783, 1.574021]),
    ],
)
def test_the_congressional_record(shared, independent_uses, units, expected):
    folder = shared / "data/congress"
    data = read(folder / "speeches.csv"), wv.load(folder / "glove.bin")
    how = {"transform": np.load(folder / "transform.npy"), "independent_uses": independent_uses}
    how |= {} if independent_uses else {"unit": "document"}
    fit = wv.regress(*data, "immigration", on=["party", "gender"], **how)
    assert (fit.uses, fit.units) == (924, units)
    assert [row["term"] for row in fit.rows()] == ["party=R", "gender=M"]
    found = [row[name] for row in fit.rows() for name in ("squared_norm", "corrected")]
    assert found == pytest.approx(expected, abs=1e-5)


def test_coefficients_are_weighted_least_squares_on_the_uses(fit, corpus, speeches, vectors):
    documents, uses = mean_contexts(speeches.text, vectors, "tax")
    rows = speeches.iloc[documents]
    x = np.c_[
        np.ones(len(rows)), rows.party == "R", rows.region == "S", rows.region == "W", rows.year
    ]
    root = rows.groupby("speaker").year.transform("size").to_numpy()[:, None] ** -0.5
    expected = np.linalg.lstsq(x * root, uses @ wv.induction_matrix(corpus, vectors).T * root)[0]
    assert fit.coefficients.words == ("intercept", "party=R", "region=S", "region=W", "year")
    assert fit.coefficients.matrix == pytest.approx(expected, rel=1e-4)
    assert [term.squared_norm for term in fit.terms] == pytest.approx((expected[1:] ** 2).sum(1))
    cells = {"party": "R", "region": "N", "year": 1960}
    assert fit.predict(cells) == pytest.approx([1, 1, 0, 0, 1960] @ expected)
    assert fit.predict({}) == pytest.approx(np.average(x, 0, root[:, 0] ** 2) @ expected)


def test_planted_effects_are_found_and_others_are_not(fit):
    assert [term.p_value < 0.01 for term in fit.terms] == [True, False, False, True]
    assert [term.low > 0 for term in fit.terms] == [True, False, False, True]


def test_the_words_and_uses_behind_a_term(fit, corpus, vectors):
    def topics(rows):
        return {
            (row["side"].rstrip("0123456789"), row["word"].rstrip("0123456789")) for row in rows
        }

    assert topics(fit.contrast("party=R", k=5).rows()) == {("party=R", "cut"), ("party=D", "fair")}
    assert topics(fit.contrast("year", k=5).rows()[:5]) == {("year=", "late")}
    near = fit.neighbors("region", k=1, among=["cut0", "any0", "absent"])
    assert (near.sides, near.missing) == (("region=N", "region=S", "region=W"), ("absent",))
    assert near.words[0].similarities[1] == pytest.approx(
        vectors.similarity(near.words[0].word, fit.predict({"region": "S"})), abs=1e-6
    )
    rows = fit.passages("party=R", k=3).rows()
    assert [row["party"] for row in rows] == list("RRRDDD")
    assert len({row["speaker"] for row in rows}) == 6
    # A transform that is fitted on these 48 words magnifies their noise, so this part has none.
    plain = wv.regress(corpus, vectors, "tax", on="party", transform=False)
    for row in plain.passages("party=R", k=3).rows():
        assert f"{row['before']} {row['after']}".count({"R": "cut", "D": "fair"}[row["party"]]) > 2
    years = [row["year"] for row in fit.passages("year").rows()]
    assert min(years[:5]) > max(years[5:])


def test_a_result_is_plain_data_and_says_how_it_was_made(fit):
    data = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert (data["units"], data["baseline"]) == (24, {"party": "D", "region": "N"})
    assert "in 24 units of speaker" in repr(fit)
    assert "999 random sign flips (seed 0)" in fit.methods
    assert [each.split()[0] for each in fit.citations] == [
        "Bell",
        "Green,",
        "Khodak,",
        "Rodriguez,",
    ]
    assert pickle.loads(pickle.dumps(fit)).passages("party=R") == fit.passages("party=R")


def test_several_words_and_phrases_pool_their_uses(speeches, vectors):
    def terms(text, words):
        table = speeches.assign(text=text)
        return wv.regress(read(table), vectors, words, on="party", transform=False).terms

    expected = terms(speeches.text, "tax")
    renamed = [text.replace("tax", "levy", at % 2) for at, text in enumerate(speeches.text)]
    with pytest.warns(wv.WordvaneWarning, match="never occur.*'duty'"):
        assert terms(renamed, ["Tax", "levy", "duty"]) == expected
    once = [text.replace("tax", "levy", 1) for text in speeches.text]
    assert terms([text.replace("levy", "Income tax") for text in once], "income tax") == terms(
        once, "levy"
    )


def test_baselines_flags_and_dates(speeches, vectors):
    dates = pd.to_datetime(speeches.year.astype(str))
    table = speeches.assign(
        code=1 + (speeches.party == "R"), flag=speeches.party == "R", date=dates
    )

    def term(on, **how):
        return wv.regress(read(table), vectors, "tax", on=on, transform=False, **how).terms[0]

    found = [
        term("party", baseline={"party": "R"}),
        term("code", baseline={"code": 2}),
        term("flag"),
    ]
    assert [each.term for each in found] == ["party=D", "code=1", "flag=True"]
    assert [each.corrected for each in found] == pytest.approx([term("party").corrected] * 3)
    assert term("date").corrected == pytest.approx(term("year").corrected, rel=1e-3)
    assert term("party", permutations=0).p_value is None
    assert term("party", level=0.5).high < term("party").high


def test_few_units_say_how_small_p_can_get(speeches, vectors):
    def regress(count):
        few = read(speeches[speeches.speaker.isin([f"s{at}" for at in range(count)])])
        return wv.regress(few, vectors, "tax", on="party", unit="speaker", transform=False)

    assert (regress(8).terms[0].smallest_p, regress(8).terms[0].enumerated) == (1 / 128, True)
    assert "p cannot fall below 0.00781" in repr(regress(8))
    with pytest.warns(wv.WordvaneWarning, match="too few for 'party=R' to reach p < 0.05"):
        regress(4)


@pytest.mark.parametrize("name", ["party", "year", "speaker"])
def test_missing_cells_and_empty_contexts_are_counted(speeches, vectors, name):
    how = {"on": ["party", "year"], "unit": "speaker", "transform": False}
    table = pd.concat([speeches, speeches[:1].assign(text="tax unlisted")], ignore_index=True)
    with pytest.warns(wv.WordvaneWarning, match=f"2 of the documents.*missing cell in '{name}'"):
        fit = wv.regress(read(table.assign(**{name: table[name][2:]})), vectors, "tax", **how)
    assert (fit.dropped, fit.incomplete) == (1, " ".join(speeches.text[:2]).count("tax"))
    assert fit.terms == wv.regress(read(speeches[2:]), vectors, "tax", **how).terms


def test_identical_uses_show_no_effect(speeches, vectors):
    same = read(speeches.assign(text="cut1 tax fair2 any3"))
    (term,) = wv.regress(same, vectors, "tax", on="party", unit="speaker", transform=False).terms
    assert (term.corrected, term.p_value) == (pytest.approx(0), pytest.approx(1, abs=0.01))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"words": "taxx"}, "'taxx' never occurs.*Close spellings: 'tax'"),
        ({"words": []}, "no words"),
        ({"on": ["party", "year", "side"]}, "collinear: 'side=right' follows from 'party=R' in"),
        ({"on": ["year", "age"]}, "collinear: 'age' follows from 'year'"),
        ({"on": "lone", "unit": "speaker"}, r"'lone=x' rests on only one unit \(s3\)"),
        ({"on": "spike", "unit": "speaker"}, r"'spike' rests on only one unit \(s3\)"),
        ({"on": "year", "unit": "party"}, "too few units"),
        ({"on": "same"}, "nothing to compare"),
        ({"on": "prty"}, "'party'"),
        ({"on": []}, "on must be"),
        ({"baseline": {"party": "X"}}, "levels 'D', 'R', not 'X'"),
        ({"baseline": {"year": 1}}, "not among 'party'"),
        ({"unit": "speaker", "independent_uses": True}, "not both"),
        ({"transform": np.eye(3)}, r"\(8, 8\).*shape \(3, 3\)"),
        ({"transform": True}, "None to fit one"),
        ({"vectors": wv.Vectors(["x"], [[1]])}, "No word around 'tax' has a vector"),
        ({"corpus": ["tax"]}, "keep_columns"),
    ],
)
def test_mistakes_name_their_cause(speeches, vectors, options, cause):
    third = speeches.speaker == "s3"
    table = speeches.assign(
        side=np.where(speeches.party == "R", "right", "left"),
        age=2000 - speeches.year,
        lone=np.where(third, "x", speeches.party),
        spike=1.5 * third,
        same="a",
    )
    given = {"corpus": read(table), "vectors": vectors, "words": "tax", "on": "party"}
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.regress(**given | options)


@pytest.mark.parametrize("block", [3, 100, stream.BLOCK_TOKENS])
def test_the_transform_is_least_squares_by_log_count(corpus, speeches, vectors, block, monkeypatch):
    contexts = [[*mean_contexts(speeches.text, vectors, word, 4)][1] for word in vectors]
    root = np.sqrt(np.log([*map(len, contexts)]))[:, None]
    means = np.array([each.mean(axis=0) for each in contexts])
    expected = np.linalg.lstsq(means * root, vectors.matrix * root)[0].T
    monkeypatch.setattr(stream, "BLOCK_TOKENS", block)
    found = wv.induction_matrix(corpus, vectors, window=4, ridge=0)
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_ridge_helps_where_words_are_few(speeches, vectors):
    noise = 0.2 * np.random.default_rng(0).normal(size=(48, 32))
    wide = wv.Vectors(vectors.words, np.c_[vectors.matrix, noise])
    means = [[*mean_contexts(speeches.text[30:], wide, word)][1].mean(axis=0) for word in wide]

    def error_on_other_text(**how):
        with pytest.warns(wv.WordvaneWarning, match="words are too few.*40 dimensions"):
            matrix = wv.induction_matrix(speeches.text[:30], wide, **how)
        return ((means @ matrix.T - wide.matrix) ** 2).sum()

    assert error_on_other_text() < error_on_other_text(ridge=0) / 2


def test_induced_vectors_are_means_of_uses(corpus, speeches, vectors):
    documents, uses = mean_contexts(speeches.text, vectors, "tax")
    own = speeches.party.to_numpy()[documents] == "R"
    found = wv.induce(corpus, vectors, "tax", by="party", transform=2 * np.eye(8))
    assert (found.words, found.counts.tolist()) == (("D", "R"), [sum(~own), sum(own)])
    assert found["R"] == pytest.approx(2 * uses[own].mean(axis=0))
    words = wv.induce(corpus, vectors, ["tax", "unlisted"], transform=False)
    assert words.words == ("tax", "unlisted")
    assert words["tax"] == pytest.approx(uses.mean(axis=0))
    fit = wv.regress(corpus, vectors, "tax", on="party", unit="speaker")
    with pytest.raises(wv.WordvaneError, match="within one unit"):
        wv.induce(corpus, vectors, "tax", unit=["speaker", "party"])
    by_unit = wv.induce(corpus, vectors, "tax", by="party", unit="speaker")
    assert by_unit["R"] == pytest.approx(fit.predict({"party": "R"}))
    assert wv.induce(corpus, vectors, "tax", by=["party", "region"]).words[0] == "D, N"


def test_an_axis_places_induced_rows_and_not_their_labels(speeches, vectors, axis):
    misleading = speeches.assign(lean=np.where(speeches.party == "R", "fair0", "cut0"))
    induced = wv.induce(read(misleading), vectors, "tax", by="lean")
    found = axis.project(induced)
    assert found["fair0"] > 0 > found["cut0"]
    assert "Each use of 'tax' was embedded" in " ".join(induced.metadata["induced"]["methods"])


def test_a_transform_knows_its_window_and_vectors(corpus, vectors):
    transform = pickle.loads(pickle.dumps(wv.induction_matrix(corpus, vectors, window=4)))
    how = {"on": "party", "transform": transform}
    with pytest.raises(wv.WordvaneError, match="window of 4, not 6"):
        wv.regress(corpus, vectors, "tax", **how)
    other = wv.Vectors(vectors.words, vectors.matrix[:, ::-1])
    with pytest.raises(wv.WordvaneError, match="on other vectors"):
        wv.induce(corpus, other, "tax", window=4, transform=transform)
    fit = wv.regress(corpus, wv.shrink(vectors, dtype="int8"), "tax", window=4, **how)
    assert "fitted on a corpus of 2,400 tokens" in fit.methods
    assert type(transform @ vectors["cut0"]) is np.ndarray


@pytest.mark.parametrize(
    "write",
    [
        lambda matrix, path: matrix.astype("<f4").tofile(path := path / "a.bin") or path,
        lambda matrix, path: np.savetxt(path := path / "a.txt", matrix) or path,
        lambda matrix, path: np.savetxt(path := path / "a.csv", matrix, delimiter=",") or path,
        lambda matrix, path: pd.DataFrame(matrix).to_csv(path := path / "a.csv") or path,
        lambda matrix, path: pd.DataFrame(matrix).add_prefix("V"),
    ],
)
def test_a_transform_may_be_raw_floats_or_a_table(corpus, vectors, write, tmp_path):
    matrix = np.random.default_rng(0).normal(size=(8, 8))
    found, expected = (
        wv.induce(corpus, vectors, "tax", transform=each)["tax"]
        for each in (write(matrix, tmp_path), matrix)
    )
    assert found == pytest.approx(expected, rel=1e-5)


def test_listed_words_are_common_and_show_their_counts(speeches, vectors):
    rng = np.random.default_rng(0)
    filler = ["".join(rng.choice(list("abcdefg"), 8)) for _ in range(250)]
    # The rare word and the figure lie nearer to R's use than any other word does.
    rows = np.vstack(
        [vectors.matrix, rng.normal(size=(250, 8)) - 3, [[1, 0, 0.6, 1, *[0] * 4]] * 2]
    )
    wide = wv.Vectors([*vectors.words, *filler, "rarity", "350000"], rows)
    more = speeches[:1].assign(text=" ".join(filler * 20 + ["rarity"] * 7 + ["350000"] * 99))
    fit = wv.regress(read(pd.concat([speeches, more])), wide, "tax", on="party", transform=False)
    found = fit.neighbors("party").rows() + fit.contrast("party").rows()
    tokens = " ".join([*speeches.text, *more.text]).split()
    assert "350000" not in [row["word"] for row in found]
    assert all(row["count"] == tokens.count(row["word"]) >= 20 for row in found)
    assert fit.neighbors("party", 1, among=wide.words[:-1]).rows()[1]["word"] == "rarity"


def test_methods_name_the_selection_the_baseline_and_the_caveats(corpus, vectors):
    with pytest.warns(wv.WordvaneWarning, match="duty"):
        fit = wv.regress(
            corpus.select({"region": ["N", "S"]}), vectors, ["tax", "duty"], on="party"
        )
    for fact in ("region is", "against party=D", "are left out: 'duty'", "16 units of speaker"):
        assert fact in fit.methods
