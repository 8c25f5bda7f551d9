"""The manual's recipes for other libraries, run as printed. Most need the extra `recipes`."""

import re
from pathlib import Path

import numpy as np
import pytest

import wordvane as wv
from benchmarks.planted_logs import drifting_log

DOCS = Path(__file__).parents[2] / "docs"
WORDS = ["and", "war", "peace", "by", "army", "taxes", "cut"]
VECTORS = wv.Vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 4)))


def run_recipe(heading, page="from-gensim.md", **given):
    pattern = rf"(?s)\n#+ {heading}\n.*?```python\n(.*?)```"
    names = {"wv": wv, "vectors": VECTORS, "texts": ["War and peace"], **given}
    exec(re.search(pattern, (DOCS / page).read_text(encoding="utf-8"))[1], names)
    return names


def test_pandas(assert_same):
    names = run_recipe("pandas")
    assert_same(names["from_table"], VECTORS)
    assert names["nearest"]["word"][0] == VECTORS.neighbors("war")[0].word
    assert (len(names["graph"]), names["features"].shape) == (10, (1, 4))


def test_spacy():
    pytest.importorskip("spacy")
    names = run_recipe("spaCy")
    assert names["similarity"] == pytest.approx(VECTORS.similarity("war", "peace"))
    np.testing.assert_array_equal(names["nlp"]("Army")[0].vector, VECTORS["army"])


def test_pytorch(assert_same):
    pytest.importorskip("torch")
    names = run_recipe("PyTorch")
    expected = [*VECTORS[["war", "and", "peace", "by"]], np.zeros(4)]
    np.testing.assert_array_equal(names["embedded"].detach().numpy(), expected)
    assert names["embedded"].requires_grad
    assert_same(names["tuned"], VECTORS)


def test_faiss():
    pytest.importorskip("faiss")
    past, later = drifting_log(2, 2000, items=3000)
    items = wv.train(past, wv.SkipGram(dim=16, epochs=5))
    served = run_recipe("Faiss", "items.md", np=np, items=items)["top_ten"]
    histories = [
        [i for i in session[: 1 + n % 10] if i in items] for n, session in enumerate(later)
    ]
    same = [
        served(history) == items.recommend(history).items for history in histories[:200] if history
    ]
    assert np.mean(same) > 0.97


def test_a_sentence_encoder():
    pytest.importorskip("sentence_transformers")
    names = run_recipe("An encoder's word vectors", "text-embeddings.md")
    both = names["model"].encode(["rose", "This is rose."])
    np.testing.assert_allclose(names["encoded"]["rose"], both.mean(axis=0), atol=1e-5)
    assert names["result"].interval[0] > 0
