import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from wordvane.vectors.core import with_fields

LISTS = [["a", "b", "c"], ["a", "d"], ["a", "b"]] * 20
SMALL = {"dim": 6, "epochs": 2}


def test_events_and_token_lists_keep_it_and_text_does_not():
    log = pd.DataFrame(
        [(w, at) for at, words in enumerate(LISTS) for w in words], columns=["i", "u"]
    )
    texts, model = list(map(" ".join, LISTS)), wv.SkipGram(**SMALL)
    for items in (LISTS, wv.Corpus(log, column="i", group_by="u")):
        assert wv.train(items, model).context.shape == (4, 6)
        assert wv.train(items, model, keep_context=False).context is None
    for text in (texts, wv.Corpus(texts, tokenizer=wv.Tokenizer(pretokenized=True))):
        assert wv.train(text, model).context is None


@pytest.mark.parametrize("kind", [wv.SkipGram, wv.CBOW])
def test_combine_gives_the_centred_sum_of_both_tables(kind):
    plain, both = (wv.train(LISTS, kind(combine=c, **SMALL), threads=1) for c in (False, True))
    total = plain.matrix + plain.context
    np.testing.assert_allclose(both.matrix, total - total.mean(axis=0), atol=1e-6)
    assert (both.context, both.metadata["settings"]["combine"]) == (None, True)
    with pytest.raises(wv.WordvaneError, match="frozen"):
        wv.train(LISTS, kind(combine=True, **SMALL), init=plain, freeze=True)


@pytest.mark.parametrize("exponent", [-0.5, 0, None, 1])
def test_the_formula_gives_the_true_chances_whatever_the_noise(exponent):
    chances = np.geomspace(10, 1, 100)
    drawn = np.random.default_rng(0).choice(100, 20_000, p=chances / chances.sum())
    model = wv.SkipGram(dim=8, epochs=3, sample=0, noise_exponent=exponent)
    items = wv.train(
        [[f"x{at % 50}", item] for at, item in enumerate(drawn.tolist())], model, threads=1
    )
    found = with_fields(items, item_arrays={}).recommend("x0", 100, among=range(100))
    assert items.metadata["settings"]["noise_exponent"] == (0.75 if exponent is None else exponent)
    slope = np.polyfit(np.log(chances[list(map(int, found.items))]), found.scores, 1)[0]
    assert slope == pytest.approx(1, abs=0.1)


def test_the_default_noise_is_fasttexts_with_subwords():
    settings = wv.train(LISTS, wv.CBOW(subwords=True, **SMALL)).metadata["settings"]
    assert settings["noise_exponent"] == 0.5
    with pytest.raises(wv.WordvaneError, match="noise_exponent"):
        wv.SkipGram(noise_exponent=float("nan"))
