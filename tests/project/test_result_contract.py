"""What every result promises, checked on one of each kind."""

import dataclasses
import json
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pickling import repickled

import wordvane as wv
from wordvane import bias
from wordvane.inputs import as_table
from wordvane.util.citations import Citable, works
from wordvane.util.results import Result, TabularResult

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")

WORDS = "he she man woman his her rich poor gold tin tax cut army navy king queen cat dog fig oak"
WORDS = WORDS.split()
PAIRS = [("rich", "poor"), ("gold", "tin"), ("king", "cat")]
TEST = bias.WeatTest(x=WORDS[10:13], y=WORDS[16:19], a=WORDS[0:6:2], b=WORDS[1:6:2])
CONCEPT = bias.Concept(name="sex", defining=[("he", "she"), ("man", "woman")], poles=("m", "f"))
SVD = wv.SVD(dim=4)
NOT_MEASUREMENTS = {
    *("Epoch", "NeighborBatch", "Passages", "PhraseTable", "Projection"),
    *("Recommendation", "RecommendationBatch", "TypicalPassages"),
}


@cache
def corpus():
    rng = np.random.default_rng(0)
    rows = {"text": [" ".join(rng.choice(WORDS, 14)) + " new york" for _ in range(48)]}
    rows |= {"party": ["D", "R"] * 24, "speaker": [f"s{number % 12}" for number in range(48)]}
    return wv.Corpus(rows, column="text", keep_columns=True, phrases=["new york"])


@cache
def vectors():
    others = [f"{a}{b}x" for a in "abcdefghij" for b in "klmnopqrstuv"]
    return wv.Vectors(WORDS + others, np.random.default_rng(0).normal(size=(140, 4)))


@cache
def items():
    log = {"user": np.arange(160) // 4, "item": np.random.default_rng(0).integers(0, 12, 160)}
    return wv.train(wv.Corpus(log, column="item", group_by="user"), wv.SkipGram(dim=4), threads=1)


def axis():
    return wv.Axis.from_pairs(vectors(), PAIRS, name="class")


def fit(words="tax", **options):
    return wv.regress(corpus(), vectors(), words, on="party", permutations=19, **options)


def cosine(model):
    return model.similarity("tax", "cut")


@cache
def study():
    return wv.bootstrap(corpus(), SVD, runs=4, threads=1)


@cache
def track():
    return wv.track(corpus().split("party"), cosine, model=SVD, runs=4, threads=1)


def epoch():
    wv.train(corpus(), wv.CBOW(dim=4, epochs=1), threads=1, on_epoch=(seen := []).append)
    return seen[0]


def audit():
    fair = bias.debias(vectors(), CONCEPT)
    return bias.audit(vectors(), after=fair, concept=CONCEPT, tests=[TEST], placebos=2)


MAKERS = {
    "Audit": audit,
    "Axis": axis,
    "Battery": lambda: bias.battery(vectors(), [TEST]),
    "Bootstrap": study,
    "Comparison": lambda: wv.compare(*corpus().split("party").values(), model=SVD, controls=2),
    "Differences": lambda: track().difference("D", "R"),
    "Direction": lambda: bias.direction(vectors(), CONCEPT),
    "DocumentScores": lambda: wv.score_documents(vectors(), corpus(), {"class": axis()}),
    "Epoch": epoch,
    "Evaluation": lambda: wv.evaluate(vectors(), [(*pair, n) for n, pair in enumerate(PAIRS)]),
    "Expansion": lambda: wv.expand_dictionary(vectors(), ["army", "navy", "yak"], k=3),
    "Interval": lambda: study().interval(cosine),
    "Intervals": lambda: study().intervals({"cosine": cosine}),
    "JointTest": lambda: fit().test("party"),
    "Leanings": lambda: bias.direction(vectors(), CONCEPT).project(["tax", "yak"]),
    "Means": lambda: fit({"tax": ["tax"], "army": ["army"]}, along=axis()).means("party"),
    "Measure": lambda: bias.rnd(vectors(), ["tax", "Cut", "yak"], TEST.a, TEST.b),
    "NearestWords": lambda: fit().neighbors("party", k=2),
    "NeighborBatch": lambda: vectors().neighbors_batch(["tax", "cut"], k=2),
    "NeighborRanks": lambda: study().neighbors("tax", k=2),
    "NextEvaluation": lambda: wv.evaluate_next(items(), [[1, 2, 3], [4, 5, 6], [7, 8]], k=2),
    "Passages": lambda: corpus().passages(["tax", "yak"], limit=3),
    "PhraseTable": lambda: corpus().phrases,
    "Positions": lambda: axis().project(["tax", "Cut", "yak"]),
    "Projection": lambda: wv.project(vectors(), WORDS[:4]),
    "Recommendation": lambda: items().recommend([1, 2, 99], k=2),
    "RecommendationBatch": lambda: items().recommend_batch([[1, 2], [3, 99]], k=2),
    "Regression": fit,
    "Specifications": lambda: fit(along=axis()).vary(window=[2, 3]),
    "Track": track,
    "TypicalPassages": lambda: fit().passages("party", k=1),
    "Validation": lambda: axis().validate({word: at % 7 for at, word in enumerate(WORDS)}),
    "WeatResult": lambda: bias.weat(vectors(), TEST),
    "WefatResult": lambda: bias.wefat(vectors(), ["tax", "cut"], TEST.a, TEST.b),
    "WordCounts": lambda: corpus().word_counts(["tax", "yak"], by="party"),
}


@pytest.fixture(scope="module", params=MAKERS)
def result(request):
    made = MAKERS[request.param]()
    assert type(made).__name__ == request.param
    return made


def test_every_kind_of_result_is_checked():
    def leaves(kind):
        return {leaf for sub in kind.__subclasses__() for leaf in leaves(sub)} or {kind}

    assert all(getattr(wv, name) for name in wv.__all__)  # which imports every module
    names = {kind.__name__ for kind in leaves(Result) if kind.__module__.startswith("wordvane")}
    assert names <= set(MAKERS)


def test_it_is_frozen_and_prints(result):
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)
    assert repr(result).startswith(result.summary().rstrip())
    assert " at 0x" not in repr(result)
    assert result._repr_html_().startswith("<")


def test_it_is_plain_data_and_pickles_under_public_names(result):
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    again = repickled(result)
    assert json.loads(json.dumps(again.to_dict())) == data
    assert repr(again) == repr(result)


def test_missing_and_substituted_have_one_type(result):
    assert type(getattr(result, "missing", ())) is tuple
    assert type(getattr(result, "substituted", {})) is dict


def test_a_table_has_one_source_of_records(result):
    if not isinstance(result, TabularResult):
        assert not hasattr(result, "rows")
        return
    rows = result.rows()
    assert rows == list(result.records()) != []
    assert result.table.column_names == list(pd.DataFrame(rows).columns)
    assert len(result.table) == len(as_table(result)) == len(rows)
    assert result.to_latex().startswith(r"\begin{tabular}")
    assert result.to_latex().count(r"\\") >= len(rows) + 1


def test_a_measurement_has_methods_with_every_reference(result):
    if type(result).__name__ in NOT_MEASUREMENTS:
        return
    assert isinstance(result, Citable)
    assert f"wordvane {wv.__version__}" in result.methods
    assert not re.search(r"\bNone\b|\bnan\b|\.\.|  ", result.methods)
    cited = set(re.findall(r"\(([A-Z][^()]+ \d{4})\)", result.methods))
    assert cited <= set(works())
    assert len(cited) == len(result.citations)
    assert "[@" not in repr(result) + str(result.to_dict())
    assert result.bibtex.count("@") == len(result.citations)
    assert result.to_dict()["methods"] == result.methods


def test_only_a_mark_cites():
    vectors = wv.Vectors(list("abcd"), [[1, 0], [0, 1], [2, 1], [1, 3]])
    test = wv.bias.WeatTest(*"abcd", source="Garg et al. 2018")
    with pytest.warns(wv.WordvaneWarning):
        result = wv.bias.weat(vectors, test)
    assert "Garg et al. 2018" in result.methods
    assert [citation.split(",")[0] for citation in result.citations] == ["Caliskan"]


def test_latex_escapes_words_and_sets_numbers():
    counts = wv.Corpus([["a_b", "50%"]], min_count=1).word_counts(["a_b", "50%"])
    assert counts.to_latex().splitlines() == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"word & count & documents & per million \\",
        r"\midrule",
        r"a\_b & $1$ & $1$ & $500000.0$ \\",
        r"50\% & $1$ & $1$ & $500000.0$ \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_bibtex_has_what_a_journal_asks_for():
    entry = axis().bibtex
    assert entry.startswith("@article{kozlowski2019")
    assert "author = {Kozlowski, Austin C. and Taddy, Matt and Evans, James A.}," in entry
    assert "pages = {905--949}," in entry
