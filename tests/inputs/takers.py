"""Every function that takes words, pairs or a table, each reduced to a value that can be compared.

The vocabulary also has the names of columns and labels, so that taking those for words would show.
"""

from functools import cache

import numpy as np
from matplotlib.figure import Figure
from project.test_result_contract import CONCEPT, SVD, WORDS, corpus

import wordvane as wv
from wordvane import bias, viz
from wordvane.util.results import TabularResult

DECOYS = ["word", "item", "count", "left", "right", "similarity", "term", "level", "text", "rank"]
DECOYS += ["first", "second", "d", "r"]
A, B = ["he", "man", "his"], ["she", "woman", "her"]
TINY = wv.SkipGram(dim=4, epochs=1)


@cache
def vectors():
    words = WORDS + DECOYS
    return wv.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 4)))


@cache
def items():
    baskets = np.random.default_rng(0).choice(vectors().words, (200, 3))
    log = {"basket": np.arange(600) // 3, "item": baskets.ravel()}
    return wv.train(wv.Corpus(log, column="item", group_by="basket"), TINY, threads=1)


@cache
def axis():
    return wv.Axis(vectors(), A, B)


@cache
def direction():
    return bias.direction(vectors(), CONCEPT)


@cache
def models():
    other = np.random.default_rng(1).normal(size=vectors().matrix.shape)
    return {"old": vectors(), "new": wv.Vectors(vectors().words, vectors().matrix + other / 3)}


def drawn(plot, *arguments, **options):
    ax = plot(*arguments, ax=Figure().subplots(), **options)
    return sorted(text.get_text() for text in [*ax.texts, *ax.get_yticklabels()])


def trained(**options):
    return wv.train(corpus(), TINY, threads=1, progress=False, **options)


def regressed(words, **options):
    return wv.regress(corpus(), vectors(), words, on="party", permutations=9, **options)


WORD_TAKERS = {
    "subset": lambda x: vectors().subset(x),
    "neighbors(positive)": lambda x: vectors().neighbors(positive=x),
    "neighbors(among)": lambda x: vectors().neighbors("he", among=x),
    "neighbors(exclude)": lambda x: vectors().neighbors("he", 99, exclude=x),
    "neighbors_batch": lambda x: vectors().neighbors_batch(x, 2),
    "analogy(among)": lambda x: vectors().analogy("he", "she", "man", 9, among=x),
    "recommend": lambda x: items().recommend(x),
    "recommend(exclude)": lambda x: items().recommend("he", 99, exclude=x),
    "recommend(among)": lambda x: items().recommend("he", among=x),
    "recommend_batch(exclude)": lambda x: items().recommend_batch([["he"]], 99, exclude=x),
    "project": lambda x: wv.project(vectors(), x),
    "Axis": lambda x: wv.Axis(vectors(), x, B, name="a").vector,
    "Axis.project": lambda x: axis().project(x),
    "expand_dictionary": lambda x: wv.expand_dictionary(vectors(), x, 3),
    "expand_dictionary(against)": lambda x: wv.expand_dictionary(vectors(), A, 3, against=x),
    "score_documents": lambda x: wv.score_documents(vectors(), corpus(), {"a": x}),
    "word_counts": lambda x: corpus().word_counts(x),
    "passages": lambda x: corpus().passages(x, limit=9),
    "Tokenizer(stop_words)": lambda x: wv.Tokenizer(stop_words=x)(" ".join(vectors().words)),
    "Phrases(connectors)": lambda x: wv.Phrases(connectors=x).connectors,
    "regress": regressed,
    "regress(along)": lambda x: regressed("tax", along=x),
    "induce": lambda x: wv.induce(corpus(), vectors(), x),
    "train(freeze)": lambda x: trained(init=vectors(), freeze=x),
    "from_encoder": lambda x: wv.from_encoder(lambda texts: np.ones((len(texts), 2)), x),
    "align(words)": lambda x: wv.align(*models().values(), words=x),
    "compare(words)": lambda x: wv.compare(*models().values(), words=x, k=2),
    "track(words)": lambda x: wv.track(models(), axis(), words=x),
    "rnd": lambda x: bias.rnd(vectors(), x, A, B),
    "rnd(a)": lambda x: bias.rnd(vectors(), A, x, B),
    "ect": lambda x: bias.ect(vectors(), x, A, B),
    "mac": lambda x: bias.mac(vectors(), x, [A, B]),
    "ripa": lambda x: bias.ripa(vectors(), x, [("he", "she")]),
    "rnsb": lambda x: bias.rnsb(vectors(), x, A, B),
    "wefat": lambda x: bias.wefat(vectors(), x, A, B),
    "WeatTest": lambda x: bias.weat(vectors(), bias.WeatTest(x, ["tax", "cut"], A, B)).scores,
    "Concept(protected)": lambda x: bias.debias(
        vectors(), bias.Concept(defining=[("he", "she")], protected=x)
    ),
    "Direction.project": lambda x: direction().project(x),
    "direct_bias": lambda x: direction().direct_bias(x),
    "debias(words)": lambda x: bias.debias(vectors(), CONCEPT, words=x),
    "viz.heatmap": lambda x: drawn(viz.heatmap, vectors(), x),
    "viz.scatter": lambda x: drawn(viz.scatter, vectors(), x, method="pca"),
    "viz.leanings": lambda x: drawn(viz.leanings, direction(), x),
}
PAIR_TAKERS = {
    "Axis.from_pairs": lambda x: wv.Axis.from_pairs(vectors(), x, name="a"),
    "align(pairs)": lambda x: wv.align(*models().values(), pairs=x),
    "ripa": lambda x: bias.ripa(vectors(), ["tax", "cut"], x),
    "Concept": lambda x: bias.Concept(defining=x).defining,
    "train(swap)": lambda x: trained(swap=x),
    "viz.arrows": lambda x: drawn(viz.arrows, vectors(), x),
}
DICTIONARY_TAKERS = {"score_documents": lambda x: wv.score_documents(vectors(), corpus(), x)}
RATING_TAKERS = {"validate": lambda x: axis().validate(x)}
BENCHMARK_TAKERS = {"evaluate": lambda x: wv.evaluate(vectors(), x).score}
TEXT_TAKERS = {
    "Corpus": lambda x: wv.Corpus(x, column="text", min_count=1).word_counts(WORDS),
    "score_documents": lambda x: [
        r["a"] for r in wv.score_documents(vectors(), x, {"a": A}).rows()
    ],
    "embed": lambda x: vectors().embed(x),
    "train": lambda x: wv.train(x, SVD, threads=1, progress=False),
}


def outcome(taker, source):
    """What a taker gives, as plain data, or the error with which it refuses."""
    try:
        found = taker(source)
    except wv.WordvaneError as error:
        return error
    if isinstance(found, wv.Vectors):
        return list(found.words), found.matrix.tolist()
    return repr(found.rows() if isinstance(found, TabularResult) else found)
