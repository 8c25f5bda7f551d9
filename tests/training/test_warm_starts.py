import dataclasses

import numpy as np
import pytest
from planted import purity

import wordvane as wv

MODELS = [
    wv.SkipGram(dim=16, epochs=5),
    wv.CBOW(dim=16, epochs=5),
    wv.GloVe(dim=16, epochs=30),
    wv.SkipGram(dim=16, epochs=5, subwords=(4, 5), buckets=1000),
]
OLD = [str(item) for item in range(60) if item % 5]


@pytest.fixture(params=MODELS, ids=["skipgram", "cbow", "glove", "subwords"])
def model(request):
    return request.param


@pytest.mark.parametrize("keep_context", [False, True])
def test_new_words_join_their_frozen_groups(groups, model, keep_context):
    old = wv.train(groups, model, seed=9, threads=1, keep_context=keep_context).subset(OLD)
    new = wv.train(groups, model, init=old, freeze=True, threads=1)
    np.testing.assert_array_equal(new[OLD], old[OLD])
    assert purity(new.words, new.matrix, 15) > 0.95
    assert new.metadata["init"]["new_words"] == 12
    assert new.metadata["init"]["used_context"] is keep_context


@pytest.mark.parametrize("replicas", [None, 2])
def test_only_the_chosen_words_are_held_still_throughout(groups, replicas):
    old = wv.train(groups, MODELS[0], seed=9, threads=1)
    free, held = (
        wv.train(groups, MODELS[0], init=old, freeze=freeze, threads=1, replicas=replicas)
        for freeze in (None, [3, "4"])
    )
    assert [word for word in old.words if (held[word] == old[word]).all()] in (
        ["3", "4"],
        ["4", "3"],
    )
    assert not np.array_equal(free["5"], held["5"])


def test_training_starts_at_the_old_vectors(groups, model):
    old = wv.train(groups, model, seed=9, threads=1, keep_context=True)
    barely = dataclasses.replace(model, epochs=1, learning_rate=1e-9)
    new = wv.train(groups, barely, init=old, keep_context=True)
    np.testing.assert_allclose(new.matrix, old.matrix, atol=1e-5)
    np.testing.assert_allclose(new.context, old.context, atol=1e-5)


def test_old_words_that_the_corpus_lacks_are_kept(groups, tmp_path):
    old = wv.Vectors(["elsewhere", "7"], np.eye(2, 16), counts=[9, 1])
    wv.save(old, tmp_path / "old.safetensors")
    new = wv.train(groups, MODELS[0], init=tmp_path / "old.safetensors")
    assert new.words == (*groups.words, "elsewhere")
    np.testing.assert_array_equal(new["elsewhere"], old["elsewhere"])
    assert new.counts[new.index("7")] == groups.counts[groups.words.index("7")] + 1


def test_bad_starts(groups):
    old = wv.Vectors(["7"], np.ones((1, 16)))
    with pytest.raises(wv.WordvaneError, match="have 16 dimensions and the model has 100"):
        wv.train("never read.txt", init=old)
    with pytest.raises(wv.WordvaneError, match="needs init"):
        wv.train(groups, freeze=["7"])
    with pytest.raises(wv.WordvaneError, match="or True for all"):
        wv.train(groups, MODELS[0], init=old, freeze="all")
    with pytest.raises(wv.WordvaneError, match="none of the corpus's words"):
        wv.train(groups, MODELS[0], init=wv.Vectors(["x"], np.ones((1, 16))))
    with pytest.warns(wv.WordvaneWarning, match="freeze that the init vectors lack: '8'"):
        wv.train(groups, MODELS[0], init=old, freeze=["7", "8"])


def test_a_warm_start_keeps_the_subwords_unless_told_otherwise(tmp_path, cli):
    (text := tmp_path / "text.txt").write_text("the otters swim\nthe beavers build\n" * 9)
    old, plain = wv.train(text, MODELS[3]), wv.SkipGram(dim=16, epochs=5)
    new = wv.train(text, plain, init=old)
    assert new.matrix.tobytes() == wv.train(text, MODELS[3], init=old).matrix.tobytes()
    assert new.neighbors("otterish")
    wv.save(old, tmp_path / "old.safetensors")
    for flags, subwords in ([], [4, 5]), (["--no-subwords"], False):
        options = ["--init", tmp_path / "old.safetensors", "-o", tmp_path / "new.safetensors"]
        assert cli("train", text, *options, *flags).code == 0
        assert wv.load(tmp_path / "new.safetensors").metadata["settings"]["subwords"] == subwords


@pytest.mark.parametrize("subwords", [None, False])
def test_a_warm_start_resumes_with_the_subwords_that_it_began_with(tmp_path, subwords):
    texts, plain = ["the otters swim", "the beavers build"] * 9, wv.SkipGram(dim=16, epochs=5)
    how = {"init": wv.train(texts, MODELS[3]), "checkpoint": tmp_path}
    first = wv.train(texts, dataclasses.replace(plain, subwords=subwords), **how)
    assert wv.train(texts, plain, **how).matrix.tobytes() == first.matrix.tobytes()
