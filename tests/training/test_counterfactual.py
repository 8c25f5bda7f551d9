import numpy as np
import pytest
from scipy import sparse

import wordvane as wv
from wordvane.corpus.stream import DOCUMENT_END
from wordvane.training.run import Run
from wordvane.training.word2vec.worker import _sampled, plan_training

PAIRS = [("he", "she"), ("him", "her")]


@pytest.fixture(scope="module")
def stereotyped():
    rng = np.random.default_rng(0)
    topics = [["he", "him", "pilot", "plane", "sky"], ["she", "her", "nurse", "ward", "bed"]]
    mostly = [topics[0] * 20 + topics[1], topics[1] * 20 + topics[0]]
    return wv.Corpus([rng.choice(mostly[number % 2], 12).tolist() for number in range(1500)])


@pytest.mark.parametrize("kind", [wv.SkipGram, wv.CBOW, wv.GloVe])
def test_swapping_removes_a_planted_association(stereotyped, kind):
    gaps = []
    for swap in (None, PAIRS):
        vectors = wv.train(stereotyped, kind(dim=16, epochs=60, sample=0), swap=swap, threads=1)
        gaps.append(vectors.similarity("pilot", "he") - vectors.similarity("pilot", "she"))
    assert gaps[0] > 0.2
    assert abs(gaps[1]) < gaps[0] / 4
    assert vectors.metadata["swap"] == [list(pair) for pair in PAIRS]


def test_whole_documents_swap_half_the_time_and_afresh_each_epoch():
    corpus = wv.Corpus([["he", "he"] * 40] * 300 + [["she"] * 5])
    model = wv.SkipGram(epochs=2, sample=0)
    run = Run(model, corpus, None, None, False, swap=[["he", "she"]])
    plan = plan_training(run, None, most_tokens=64, lockstep_threads=1)
    swapped = []
    for epoch in range(2):
        chunks = [_sampled(plan, epoch, at) for at in range(len(plan.chunks))]
        documents = np.concatenate([t[start:stop] for t, start, stop in chunks])[:-6].reshape(
            300, 81
        )
        assert (documents[:, -1] == DOCUMENT_END).all()
        assert (documents[:, :-1] == documents[:, :1]).all()
        swapped.append(documents[:, 0])
    assert np.mean(swapped) == pytest.approx(0.5, abs=0.06)
    assert np.mean(swapped[0] == swapped[1]) == pytest.approx(0.5, abs=0.08)


def test_glove_fits_the_mean_of_the_plain_and_swapped_counts(stereotyped):
    partner = dict(PAIRS) | {second: first for first, second in PAIRS}
    order = [stereotyped.words.index(partner.get(word, word)) for word in stereotyped.words]
    plain = wv.cooccurrences(stereotyped).toarray()
    mean = sparse.csr_array((plain + plain[np.ix_(order, order)]) / 2)
    model = wv.GloVe(dim=16, epochs=3, x_max=10, sample=0, learning_rate=0.05)
    expected = wv.train(mean, model, words=stereotyped.words).matrix
    np.testing.assert_allclose(wv.train(stereotyped, model, swap=PAIRS).matrix, expected, atol=1e-5)


def test_bad_pairs(stereotyped):
    model = wv.SkipGram(dim=16, epochs=1)
    with pytest.warns(wv.WordvaneWarning, match="skipped.*'king/queen'"):
        wv.train(stereotyped, model, swap=[*PAIRS, ("king", "queen")])
    for swap, message in [
        ([("he", "she"), ("his", "she")], "only once.*'she'"),
        ([("king", "queen")], "lacks a word of every swap pair"),
        (["he", "she"], "swap must be pairs"),
        ("gender", "no such file"),
    ]:
        with pytest.raises(wv.WordvaneError, match=message):
            wv.train(stereotyped, model, swap=swap)


def test_the_methods_count_only_the_pairs_that_were_swapped(stereotyped):
    with pytest.warns(wv.WordvaneWarning, match="skipped"):
        vectors = wv.train(stereotyped, wv.SVD(dim=4), swap=[*PAIRS, ("king", "queen")])
    assert "2 pairs of words were swapped" in vectors.methods
