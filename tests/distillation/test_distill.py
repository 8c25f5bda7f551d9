import pickle

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from wordvane.distillation import fitting
from wordvane.util.arrays import unit_rows
from wordvane.util.threads import ThreadPool

RNG = np.random.default_rng(0)
WORDS = [f"w{i}" for i in range(120)]
START = wv.Vectors(WORDS, RNG.normal(size=(120, 12)))
# The truth is a rotation of the start, and for each word something of its own.
ROTATION = np.linalg.qr(RNG.normal(size=(16, 16)))[0][:12]
TRUTH = wv.Vectors(WORDS, START.matrix @ ROTATION + 0.6 * RNG.normal(size=(120, 16)))


def sample(count, words=WORDS[:100], length=6, seed=0):
    return [" ".join(row) for row in np.random.default_rng(seed).choice(words, (count, length))]


TEXTS, UNSEEN = sample(1500), sample(300, seed=1)


def agreement(student, texts=UNSEEN):
    return fitting.mean_cosine(student.embed(texts), TRUTH.embed(texts))


def held_out(student):
    return student.metadata["distillation"]["held_out"]


@pytest.fixture(scope="module")
def student():
    return wv.distill(TRUTH.embed(TEXTS), TEXTS, start=START)


def test_a_static_teacher_is_recovered(student):
    assert agreement(student) > 0.995
    assert held_out(student)["correlation"] > 0.99 > 0.85 > held_out(student)["start_correlation"]
    # Words that no text has get the map, which is all that can be known of them.
    assert fitting.mean_cosine(student[WORDS[100:]], START[WORDS[100:]] @ ROTATION) > 0.9


def test_the_corrections_solve_their_ridge_regression():
    from scipy.sparse import csr_array

    counts = RNG.poisson(0.3, (200, 30)).astype("f")
    start, teacher = RNG.normal(size=(30, 5)).astype("f"), RNG.normal(size=(200, 5)).astype("f")
    teacher += counts @ start
    examples = fitting.Examples(csr_array(counts), teacher, np.arange(200), np.arange(200))
    with ThreadPool(1) as pool:
        fit = fitting.tuned_fit(examples, examples, start, pool)
    mapped, targets = start.astype(float) @ fit.linear_map, unit_rows(teacher)
    design = counts / np.linalg.norm(counts @ mapped, axis=1, keepdims=True)
    design *= np.mean(np.sum(design @ mapped * targets, axis=1))
    variances = np.sum(mapped**2, axis=1)
    penalties = fit.ridge * np.mean(design**2 @ variances) / variances
    gram = design.T @ design + np.diag(penalties)
    expected = np.linalg.solve(gram, design.T @ (targets - design @ mapped))
    assert np.linalg.norm(fit.corrections - expected) < 0.03 * np.linalg.norm(expected)


def test_the_reported_agreement_is_that_on_new_texts_despite_copies():
    def noisy(texts):
        noise = [np.random.default_rng(list(text.encode())).normal(size=16) for text in texts]
        return unit_rows(TRUTH.embed(texts)) + 0.2 * np.array(noise)

    fitted = wv.distill(noisy, TEXTS[:400] * 5, start=START)
    found = fitting.mean_cosine(fitted.embed(UNSEEN), noisy(UNSEEN))
    assert held_out(fitted)["cosine"] == pytest.approx(found, abs=0.04)
    assert fitted.metadata["distillation"]["texts"] == 400


def test_a_start_that_is_right_stays_right_with_few_texts():
    fitted = wv.distill(TRUTH.embed, TEXTS[:30], start=TRUTH)
    assert agreement(fitted, sample(200, WORDS[100:])) > 0.999


def test_a_part_that_all_of_the_teachers_vectors_share_is_removed(student, monkeypatch):
    texts = [text for length in range(1, 16) for text in sample(100, length=length)]
    shared = np.column_stack([unit_rows(TRUTH.embed(texts)), np.full(len(texts), 2)])
    fitted = wv.distill(shared, texts, start=START)
    monkeypatch.setattr("wordvane.distillation.api._MUCH_IN_COMMON", 1)
    control = wv.distill(shared, texts, start=START)
    found, without = (fitting.cosine_correlation(v.embed(texts), shared) for v in (fitted, control))
    assert found > 0.9 > 0.7 > without
    assert [v.metadata["distillation"]["centered"] for v in (fitted, student)] == [True, False]


def test_vectors_in_another_order_than_the_texts_are_noticed():
    with pytest.warns(wv.WordvaneWarning, match="in the texts' order"):
        wv.distill(np.random.default_rng(1).permutation(TRUTH.embed(TEXTS)), TEXTS, start=START)


def test_every_kind_of_teacher_and_of_texts_gives_the_same(student, tmp_path):
    table = pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS})
    table.to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    np.save(tmp_path / "teacher.npy", TRUTH.embed(TEXTS))
    wv.save(START, tmp_path / "start.safetensors")
    for found in (
        wv.distill(TRUTH.embed, iter(TEXTS), start=START, threads=3),
        wv.distill(TRUTH.embed, table, column="text", start=tmp_path / "start.safetensors"),
        wv.distill(tmp_path / "teacher.npy", tmp_path / "texts.csv", column="text", start=START),
        wv.distill(TRUTH.embed(TEXTS).tolist(), tmp_path / "texts.txt", start=START, threads=1),
    ):
        np.testing.assert_allclose(found.matrix, student.matrix, atol=1e-4)


def test_it_is_stored_and_described(student, tmp_path):
    wv.save(student, tmp_path / "s.safetensors")
    cosine = f"{held_out(student)['cosine']:.3f}"
    for again in (wv.load(tmp_path / "s.safetensors"), pickle.loads(pickle.dumps(student))):
        assert (again.metadata, again.methods) == (student.metadata, student.methods)
    assert cosine in repr(student)
    assert "held-out" in student.methods
    with pytest.raises(wv.WordvaneError, match="weighted already"):
        student.embed(TEXTS, weighting="frequency")
    with pytest.raises(wv.WordvaneError, match="distill"):
        wv.update(student, TEXTS)


def test_fewer_dimensions_keep_a_teacher_that_has_no_more():
    wide = TRUTH.embed(TEXTS) @ np.linalg.qr(RNG.normal(size=(40, 40)))[0][:16]
    fitted = wv.distill(wide, TEXTS, start=START, dim=16)
    assert (fitted.dim, held_out(fitted)["cosine"] > 0.995) == (16, True)
    assert held_out(wv.distill(wide, TEXTS, start=START, dim=4))["cosine"] < 0.8


@pytest.mark.parametrize("as_lists", [False, True])
def test_long_texts_are_cut_to_what_the_teacher_reads(as_lists, monkeypatch):
    monkeypatch.setattr("wordvane.distillation.api._MAX_TOKENS", 20)

    def beginnings(texts):
        return TRUTH.embed([text.split()[:20] for text in texts])

    long = [text.split() if as_lists else text for text in sample(60, length=300)]
    fitted = wv.distill(beginnings, long, start=START)
    assert agreement(fitted) > 0.99
    assert fitted.metadata["distillation"]["texts"] == 60
    assert fitted.metadata["distillation"]["passages"] >= 60 * 15


def test_long_texts_that_differ_little_still_teach_each_word():
    assert agreement(wv.distill(TRUTH.embed, sample(60, length=1000), start=START)) > 0.99


def test_empty_texts_and_zero_vectors_are_left_out(student):
    texts = ["", None, "unknown", "w1", *TEXTS]
    vectors = np.vstack([np.full((2, 16), np.nan), np.ones(16), np.zeros(16), TRUTH.embed(TEXTS)])
    np.testing.assert_allclose(wv.distill(vectors, texts, start=START).matrix, student.matrix, 1e-4)


def test_the_starts_tokenizer_phrases_and_subwords_carry_over():
    texts = [f"{text} New York" for text in TEXTS[:300]]
    corpus = wv.Corpus(texts, phrases=wv.Phrases(include=["new york"], passes=0), min_count=1)
    start = wv.train(corpus, wv.SkipGram(dim=12, epochs=1, subwords=(3, 4), buckets=500), threads=1)
    fitted = wv.distill(TRUTH.embed, texts, start=start)
    assert (fitted.words, fitted["w1x"].shape) == (start.words, (16,))
    np.testing.assert_array_equal(fitted.embed("NEW York"), fitted["new_york"])
    assert "skip-gram" in fitted.methods


def with_nan(texts):
    return np.where(np.array(texts)[:, None] == TEXTS[700], np.nan, TRUTH.embed(texts))


@pytest.mark.parametrize(
    ("teacher", "options", "cause"),
    [
        (with_nan, {}, f"NaN or infinity for '{TEXTS[700]}'"),
        (with_nan(TEXTS), {}, f"NaN or infinity for '{TEXTS[700]}'"),
        (lambda texts: np.ones((len(texts), 3, 4)), {}, "Pool the tokens"),
        (lambda texts: np.ones((len(texts), len(texts))), {}, r"and not \(256, 4\)"),
        (lambda texts: None, {}, "shape"),
        (lambda texts: np.ones((len(texts), 4)), {}, "same vector"),
        (np.ones((1499, 4)), {}, r"\(1499, 4\) for 1,500 texts"),
        (TRUTH.embed, {"start": None}, "start="),
        (TRUTH.embed, {"dim": 17}, "dim must be a whole number from 1 to 16"),
        (TRUTH.embed, {"texts": TEXTS[:19] * 9}, "Only 19 are distinct"),
        (TRUTH.embed, {"texts": []}, "Only 0"),
        (TRUTH.embed, {"texts": {"a": TEXTS}}, "not dict"),
        (TRUTH, {}, "start="),
        (TEXTS, {"texts": "hf://owner/name"}, "The order is"),
        (TEXTS, {"texts": TRUTH.embed}, "The order is"),
        ("owner/name", {}, "hf://owner/name"),
    ],
)
def test_bad_input_is_named(teacher, options, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.distill(teacher, **{"texts": TEXTS, "start": START} | options)


class Counting:
    def __init__(self, vectors=TRUTH, most=np.inf):
        self.vectors, self.most, self.count = vectors, most, 0

    def __call__(self, texts):
        if self.count > self.most:
            raise KeyboardInterrupt
        self.count += len(texts)
        return self.vectors.embed(texts)


def test_an_interrupted_run_goes_on_and_then_removes_its_vectors(student, user_cache):
    with pytest.raises(KeyboardInterrupt):
        wv.distill(first := Counting(most=1000), TEXTS, start=START)
    (file,) = user_cache.rglob("*.float32")
    file.write_bytes(file.read_bytes() + b"part of a row")
    found = wv.distill(second := Counting(), TEXTS, start=START)
    assert first.count + second.count < len(TEXTS) + 10
    np.testing.assert_allclose(found.matrix, student.matrix, atol=1e-4)
    assert not file.exists()


def test_a_named_cache_stays_and_serves_only_its_own_teacher(tmp_path):
    other = wv.Vectors(WORDS, -TRUTH.matrix)
    for vectors, least, most in [(TRUTH, 1500, 1510), (other, 1500, 1510), (TRUTH, 1, 10)]:
        found = wv.distill(teacher := Counting(vectors), TEXTS, start=START, cache=tmp_path / "c")
        assert least <= teacher.count <= most
        assert fitting.mean_cosine(found.embed(UNSEEN), vectors.embed(UNSEEN)) > 0.995
