"""What every model must do, on planted groups."""

import dataclasses

import numpy as np
import pytest
from planted import purity, walks

import wordvane as wv
from wordvane.training.word2vec import hogwild
from wordvane.util import validation

MODELS = {
    "skipgram": wv.SkipGram(dim=16, epochs=5),
    "cbow": wv.CBOW(dim=16, epochs=5),
    "glove": wv.GloVe(dim=16, epochs=30),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.mark.parametrize("threads", [1, 3])
def test_planted_groups_are_found(groups, model, threads):
    vectors = wv.train(groups, model, threads=threads)
    assert vectors.words == groups.words
    assert vectors.counts.tolist() == groups.counts.tolist()
    assert (vectors.matrix.shape, vectors.matrix.dtype) == ((60, 16), np.float32)
    assert purity(vectors.words, vectors.matrix, 15) > 0.98


def test_groups_are_not_found_where_there_are_none(model):
    vectors = wv.train(walks(stay=0), model, threads=1)
    assert purity(vectors.words, vectors.matrix, 15) < 0.4


@pytest.mark.parametrize("name", MODELS)
def test_the_defaults_suit_a_small_vocabulary(groups, name):
    vectors = wv.train(groups, type(MODELS[name])(), threads=1)
    assert purity(vectors.words, vectors.matrix, 15) > 0.9
    assert None not in vectors.metadata["settings"].values()


def test_a_seed_fixes_the_bytes(groups, model):
    first, again, other = (wv.train(groups, model, seed=seed, threads=1) for seed in (4, 4, 5))
    assert first.matrix.tobytes() == again.matrix.tobytes() != other.matrix.tobytes()


def test_each_epoch_is_reported_with_a_falling_loss(groups, model):
    seen = []
    vectors = wv.train(groups, model, threads=1, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == list(range(1, model.epochs + 1))
    assert [epoch.loss for epoch in seen] == vectors.metadata["loss"]
    assert seen[-1].loss < 0.95 * seen[0].loss
    assert not np.array_equal(seen[0].vectors.matrix, vectors.matrix)
    np.testing.assert_array_equal(seen[-1].vectors.matrix, vectors.matrix)


def test_the_second_table_is_kept_only_on_request(groups, model):
    plain, both = (wv.train(groups, model, threads=1, keep_context=keep) for keep in (False, True))
    assert plain.context is None
    assert both.context.shape == both.matrix.shape
    np.testing.assert_array_equal(plain.matrix, both.matrix)


def test_provenance_survives_saving(groups, model, tmp_path):
    vectors = wv.train(groups, model, seed=3, threads=2)
    wv.save(vectors, tmp_path / "v.safetensors")
    facts = wv.load(tmp_path / "v.safetensors").metadata
    assert facts == vectors.metadata
    assert (facts["seed"], facts["threads"], facts["corpus"]["tokens"]) == (3, 2, 24_000)
    assert MODELS[facts["model"]] is model


def test_unordered_baskets_pair_all_their_items(model):
    # Each basket's group shows only in its first and last item, eleven apart.
    rng = np.random.default_rng(0)
    ends = rng.integers(5, size=(3000, 2)) + 5 * rng.integers(4, size=(3000, 1))
    ends[::5, 1] = rng.integers(20, size=600)  # GloVe learns nothing from a count of zero
    baskets = [[a, *rng.integers(100, 104, size=10), b] for a, b in ends]
    found = {}
    for window in ("document", 5):
        changed = dataclasses.replace(model, window=window, sample=0, epochs=2 * model.epochs)
        vectors = wv.train(baskets, changed, threads=1).subset(range(20))
        found[window] = purity(vectors.words, vectors.matrix, 5)
    assert found["document"] > 0.9
    assert found[5] < 0.5


def test_no_token_is_reserved(model):
    vectors = wv.train([["<unk>", "</s>", "<s>", "a"]] * 10, model)
    assert sorted(vectors.words) == ["</s>", "<s>", "<unk>", "a"]
    assert (np.linalg.norm(vectors.matrix, axis=1) > 0).all()


def test_divergence_stops_at_once_and_names_the_rate(groups, model):
    seen = []
    with pytest.raises(wv.WordvaneError, match=r"diverged in epoch 1: the learning rate 5000 "):
        wv.train(groups, dataclasses.replace(model, learning_rate=5000), on_epoch=seen.append)
    assert not seen


def test_a_divergence_from_huge_starting_vectors_does_not_blame_the_rate(groups, model):
    init = wv.Vectors(groups.words, np.random.default_rng(0).normal(0, 1e4, (60, 16)))
    with pytest.raises(
        wv.WordvaneError, match=r"diverged in epoch 1: .* lengths of up to \S+e\+04"
    ):
        wv.train(groups, model, init=init)


def test_many_threads_need_no_more_memory_than_the_tables(monkeypatch):
    monkeypatch.setattr(validation, "usable_memory", lambda: 2**27)
    corpus = wv.Corpus(np.arange(20_000).reshape(-1, 10).tolist(), min_count=1)
    assert len(wv.train(corpus, wv.SkipGram(dim=300, epochs=1), threads=64)) == 20_000


@pytest.mark.parametrize("kind", [wv.SkipGram, wv.CBOW])
def test_an_untrained_models_loss_is_that_of_coin_tosses(kind):
    corpus = np.random.default_rng(0).integers(5000, size=(2000, 50)).tolist()
    vectors = wv.train(corpus, kind(dim=16, epochs=1, learning_rate=1e-9, negatives=9, sample=0))
    assert vectors.metadata["loss"] == pytest.approx([10 * np.log(2)], rel=2e-3)


# fmt: off
HARD_WALKS = [
    ({"items": 20, "groups": 4, "count": 800, "stay": 0.7}, 5, 0.025),
    ({"items": 20, "groups": 4, "count": 200, "length": 80}, 30, 0.05),
    ({"items": 200, "groups": 10, "count": 200, "length": 100, "stay": 0.97, "zipf": 1}, 50, 0.025),
    ({"items": 200, "groups": 10, "count": 800, "length": 100, "stay": 0.97, "repeat": 0.8, "zipf": 1}, 10, 0.025),  # noqa: E501
    ({"items": 200, "groups": 10, "count": 800, "length": 100, "stay": 0.99, "repeat": 0.95, "zipf": 1}, 30, 0.05),  # noqa: E501
]
# fmt: on


@pytest.mark.parametrize("kind", [wv.SkipGram, wv.CBOW])
@pytest.mark.parametrize(("shape", "window", "rate"), HARD_WALKS)
def test_walks_with_crowded_windows_match_gensim(kind, shape, window, rate):
    lists, size = walks(**shape), shape["items"] // shape["groups"]
    same = {"window": window, "sample": 0, "epochs": 3}
    model = kind(dim=16, learning_rate=rate, **same)
    ours = wv.train(wv.Corpus(lists, min_count=1), model, threads=1)
    theirs = (
        pytest.importorskip("gensim.models")
        .Word2Vec(
            lists,
            vector_size=16,
            sg=kind is wv.SkipGram,
            min_count=1,
            alpha=rate,
            workers=1,
            **same,
        )
        .wv
    )
    gensims = purity(theirs.index_to_key, theirs.vectors, size)
    assert purity(ours.words, ours.matrix, size) >= gensims - 0.05


@pytest.mark.parametrize("subwords", [False, (5, 6)])
def test_threads_copies_of_the_commonest_rows_cost_no_quality(subwords, monkeypatch):
    threads = 16
    corpus = wv.Corpus(walks(items=12_000, groups=20, count=4000, length=60, zipf=1), min_count=1)
    monkeypatch.setattr(hogwild, "_LEAST_CHUNK", 64)  # so that a run this short makes copies
    assert hogwild.hot_row_count(len(corpus.words), 244_000, 2, threads)
    model = wv.SkipGram(dim=16, epochs=2, sample=0, subwords=subwords)
    alone, together = (wv.train(corpus, model, threads=count) for count in (1, threads))
    scores = [purity(v.words[:1000], v.matrix[:1000], 600) for v in (alone, together)]
    assert scores[1] > scores[0] - 0.05 > 0.87
    assert together.metadata["loss"][-1] == pytest.approx(alone.metadata["loss"][-1], rel=0.1)


def test_subsampling_that_leaves_no_pair_is_an_error(groups, model):
    with pytest.raises(wv.WordvaneError, match="sample=1e-15 leaves no pair"):
        wv.train(groups, dataclasses.replace(model, sample=1e-15))


def test_a_window_far_wider_than_the_lines_works(groups, model):
    vectors = wv.train(groups, dataclasses.replace(model, window=9999, epochs=3), threads=1)
    assert purity(vectors.words, vectors.matrix, 15) > 0.9
