import json

import numpy as np
import pytest
from scipy import stats

import wordvane as wv
from benchmarks.planted_topics import documents
from wordvane import bias
from wordvane.studies import Bootstrap
from wordvane.studies.document_draws import resamples

TEST = bias.WeatTest(*([f"t{topic}_{rank}" for rank in range(4)] for topic in range(4)))


def test_intervals_cover_about_as_often_as_they_claim(model):
    """The truth is the mean over fresh corpora. benchmarks/studies.py does this at length."""
    rng = np.random.default_rng(1)
    pairs = {at: (f"t{at % 8}_{at // 8}", f"t{(at + 1) % 8}_{4 + at // 8}") for at in range(32)}
    corpora = [wv.Corpus(documents(60, rng), min_count=1) for _ in range(25)]
    fresh = [wv.train(corpus, model, seed=at, threads=1) for at, corpus in enumerate(corpora[5:])]
    truth = np.mean([[v.similarity(*pair) for pair in pairs.values()] for v in fresh], axis=0)
    tables = [
        wv.bootstrap(corpus, model, runs=10, seed=at).intervals(pairs, level=0.8).rows()
        for at, corpus in enumerate(corpora[:5])
    ]
    low, high = (np.array([[row[end] for row in t] for t in tables]) for end in ("low", "high"))
    assert 0.7 < np.mean((low <= truth) & (truth <= high)) < 0.92

    # The control: other seeds on the same documents vary too little.
    covered = []
    for corpus in corpora[:5]:
        seeds = [wv.train(corpus, model, seed=seed, threads=1) for seed in range(6)]
        values = np.array([[v.similarity(*pair) for pair in pairs.values()] for v in seeds])
        covered.append(abs(values[0] - truth) <= 1.5 * values.std(axis=0, ddof=1))
    assert np.mean(covered) < 0.7  # about 0.6, so they fail the bound above


def test_the_estimate_is_plain_training_and_runs_keep_its_vocabulary(study, corpus, model):
    assert (study.vectors.matrix == wv.train(corpus, model, seed=3, threads=1).matrix).all()
    assert [run.words for run in study.runs] == [corpus.words] * 4
    assert len({run.matrix.tobytes() for run in study.runs}) == 4


def test_a_run_counts_the_documents_that_it_drew(study, texts):
    drawn = [texts[at] for at in resamples(np.arange(len(texts)), 1, 3)[0].draw()]
    tokens = " ".join(drawn).split()
    assert len(set(drawn)) < len(drawn) == len(texts)
    assert study.runs[0].counts.tolist() == [tokens.count(word) for word in study.vectors]


def test_an_interval_is_students_t_times_the_runs_deviation(study):
    found = study.similarity("T0_0", "t4_0", level=0.8)
    values = [run.similarity("t0_0", "t4_0") for run in study.runs]
    estimate = study.vectors.similarity("t0_0", "t4_0")
    expected = stats.t.interval(0.8, 3, estimate, np.std(values, ddof=1))
    assert (found.low, found.high) == pytest.approx(expected)
    assert (found.values, found.substituted) == (tuple(values), {"T0_0": "t0_0"})
    assert study.similarity("t0_0", "t0_2", level=0.9999).high == 1


def test_weats_and_functions(study):
    found = study.weat(TEST)
    assert found.estimate == bias.weat(study.vectors, TEST).effect_size
    widest = study.weat(TEST, level=0.999999)
    assert (widest.low, widest.high) == pytest.approx((-(3.5**0.5), 3.5**0.5))
    assert study.interval(lambda v: bias.weat(v, TEST)).values == found.values
    table = study.intervals(lambda v: {"words": len(v), "dim": v.dim})
    assert [(row["measure"], row["low"]) for row in table.rows()] == [("words", 160), ("dim", 16)]
    assert json.loads(json.dumps(table.to_dict()))["runs"] == 4


def test_an_svds_effect_sizes_are_widened(corpus):
    """benchmarks/studies.py shows that they need it."""
    study = wv.bootstrap(corpus, wv.SVD(dim=8), runs=3)
    for found, factor in ((study.weat(TEST), 1.35), (study.similarity("t0_0", "t1_0"), 1)):
        assert found.standard_error == pytest.approx(factor * np.std(found.values, ddof=1))
        assert ("multiplied by 1.35" in found.methods) == (factor > 1)


def test_neighbor_ranks_are_the_quantiles_of_their_level():
    """`near` is first on the whole corpus, and has each rank from 1 to 19 in one run."""
    words = ["word", "near", *(f"other{at}" for at in range(19))]

    def with_rank(rank):
        angles = np.r_[0, rank - 0.5, np.arange(1, 20)] / 20
        return wv.Vectors(words, np.c_[np.cos(angles), np.sin(angles)], counts=[9] * 21)

    for whole, level, ends in [(1, 0.5, (1, 15)), (1, 0.8, (1, 18)), (10, 0.5, (5, 15))]:
        study = Bootstrap(with_rank(whole), tuple(map(with_rank, range(1, 20))), 100, 0)
        near = study.neighbors("word", k=10, level=level).neighbors[whole - 1]
        assert (near.neighbor, near.low, near.high) == ("near", *ends)


def test_ranks_widen_with_the_level_and_say_when_the_runs_are_too_few(study):
    widths = []
    for level, needed in [(0.8, 9), (0.95, 39), (0.99, 199)]:
        found = study.neighbors("t1_0", level=level)
        assert f"Use {needed} runs, or a level of at most 0.6" in repr(found)
        assert "extrapolated" in found.methods
        widths.append(sum(each.high - each.low for each in found.neighbors))
    assert widths[0] < widths[1] < widths[2]


@pytest.mark.parametrize("among", [None, [f"t{topic}_0" for topic in range(8)]])
def test_neighbor_ranks_are_those_of_the_runs(study, among):
    found = study.neighbors("t1_0", k=5, among=among, level=0.6)
    orders = [[each.word for each in run.neighbors("t1_0", 160, among=among)] for run in study.runs]
    assert len(found.neighbors) == 5
    for each in found.neighbors:
        ranks = [order.index(each.neighbor) + 1 for order in orders]
        assert (each.low, each.high) == (min(each.rank, *ranks), max(each.rank, *ranks))
        assert each.share == np.mean(np.array(ranks) <= 5)


@pytest.mark.parametrize(
    "settings",
    [
        wv.CBOW(dim=4, epochs=1),
        wv.GloVe(dim=4, epochs=2),
        wv.SVD(dim=4),
        wv.SkipGram(dim=4, epochs=1, subwords=True, buckets=99),
    ],
)
def test_a_word_of_one_document_stays_in_every_run_with_a_warning(texts, settings):
    study = wv.bootstrap([*texts, "t0_0 rare " * 5], settings, runs=6)
    assert min(run.counts[run.index("rare")] for run in study.runs) == 0
    with pytest.warns(wv.WordvaneWarning, match="drew no document with 'rare'"):
        study.similarity("rare", "t0_0")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: s.similarity("t0_0", "t0_1", level=95), "such as 0.95"),
        (lambda s: s.similarity("t0_0", "absent"), "not in the vocabulary"),
        (lambda s: s.interval(lambda v: float("nan")), "finite number"),
        (lambda s: s.interval(lambda v: v["t0_0"]), "finite number"),
        (lambda s: s.interval(3), "A measure is"),
        (lambda s: s.interval(lambda v: {"a": 1, "b": 2}), "call intervals"),
        (lambda s: s.intervals(lambda v: {id(v): 1}), "same keys"),
    ],
)
def test_bad_measures_name_their_fault(study, call, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        call(study)


def test_bad_studies_name_their_fault(texts, model):
    with pytest.raises(wv.WordvaneError, match=r"too few documents to resample: only one.*lines"):
        wv.bootstrap(texts[:1], model)
    with pytest.warns(wv.WordvaneWarning, match="only 3 documents"):
        wv.bootstrap(texts[:3], model, runs=2)
    with pytest.raises(wv.WordvaneError, match="runs must be"):
        wv.bootstrap(texts, model, runs=1)
    with pytest.raises(wv.WordvaneError, match="model must be"):
        wv.bootstrap(texts, "glove")
    with pytest.raises(wv.WordvaneError, match="diverged"):
        wv.bootstrap(texts, wv.SkipGram(dim=8, learning_rate=1e5), threads=2)


def test_columns_that_could_be_the_unit_are_named():
    table = {"text": [f"a b c{n % 7} d{n}" for n in range(24)], "id": range(24)}
    table |= {"speaker": list("pqrstu" * 4), "party": list("DR" * 12)}
    corpus = wv.Corpus(table, column="text", keep_columns=True, min_count=1)
    with pytest.warns(wv.WordvaneWarning, match="share values of 'speaker'\\. "):
        wv.bootstrap(corpus, wv.SVD(dim=2), runs=2)
