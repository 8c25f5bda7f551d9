import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import wordvane as wv
from wordvane.sklearn import EmbeddingVectorizer
from wordvane.text.phrases import PhraseJoiner
from wordvane.vectors.core import with_fields

VECTORS = wv.Vectors(["the", "good", "bad", "7"], np.eye(4), counts=[990, 9, 1, 0])
TEXTS = ["The good, the GOOD!", "the bad otter"]
MEANS = [[0.5, 0.5, 0, 0], [0.5, 0, 0.5, 0]]


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        iter(TEXTS),
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        np.array(TEXTS, object)[:, None],
        pd.Series(TEXTS, index=[5, 2]),
        pd.DataFrame({"text": TEXTS}),
        pa.table({"text": TEXTS}),
        [["the", "good"], ("the", "bad")],
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_the_mean_of_the_known_words(texts):
    matrix = VECTORS.embed(texts)
    assert (matrix.dtype, matrix.tolist()) == (np.float32, MEANS)


def test_one_text_none_and_very_many():
    assert VECTORS.embed(TEXTS[0]).tolist() == MEANS[0]
    assert VECTORS.embed([]).shape == (0, 4)
    assert VECTORS.embed(TEXTS * 3000).tolist() == MEANS * 3000


def test_ids_case_and_phrases():
    assert VECTORS.embed([[7]]).tolist() == [[0, 0, 0, 1]]
    assert VECTORS.embed("The good", case="exact").tolist() == [0, 1, 0, 0]
    cities = with_fields(
        wv.Vectors(["new", "york", "new_york"], np.eye(3)),
        phrases=PhraseJoiner(((("new", "york"),),)),
        metadata={"tokenizer": wv.Tokenizer().to_dict()},
    )
    assert cities.embed(["New York", ["new", "york"]]).tolist() == [[0, 0, 1]] * 2


def test_stop_words_are_dropped_from_strings_and_token_lists():
    rules = wv.Tokenizer(stop_words=["the"], numbers=False)
    vectors = with_fields(VECTORS, metadata={"tokenizer": rules.to_dict()})
    assert vectors.embed(["The good 7", ["the", "good", "7"]]).tolist() == [[0, 1, 0, 0]] * 2
    assert vectors.embed(["The&nbsp;good 7"] * 9000)[-1].tolist() == [0, 1, 0, 0]


def test_common_words_count_less():
    weights = 1e-3 / (1e-3 + np.array([0.99, 0.009, 0.001, 0]))
    found = VECTORS.embed("the good bad 7", weighting="frequency")
    np.testing.assert_allclose(found, weights / weights.sum(), rtol=1e-6)


def test_without_counts_the_rank_stands_in():
    ranked = wv.Vectors(VECTORS.words, VECTORS.matrix)
    assert (np.diff(ranked.embed("the good bad 7", weighting="frequency")) > 0).all()
    alphabetical = wv.Vectors([f"w{i:02}" for i in range(50)], np.eye(50))
    with pytest.raises(wv.WordvaneError, match="alphabetical"):
        alphabetical.embed("w01", weighting="frequency")


def test_a_text_with_no_known_word_is_zero_and_warns():
    with pytest.warns(wv.WordvaneWarning, match="5 of 6 texts"):
        matrix = VECTORS.embed(["otter", "", None, np.nan, pd.NA, "bad"])
    assert matrix.sum(axis=1).tolist() == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (pd.DataFrame({"the": TEXTS, "good": TEXTS}), {}, "one column"),
        (np.array([TEXTS, TEXTS]), {}, "2 columns of texts"),
        ([1, 2], {}, r"\[tokens\]"),
        ([b"the"], {}, "string or a list"),
        ([["the", 1.5]], {}, "string or an integer"),
        (5, {}, "list of texts"),
        ({"the": "good"}, {}, "not dict"),
        (VECTORS, {}, "not Vectors"),
        (TEXTS, {"weighting": "idf"}, "'mean', 'frequency'"),
    ],
)
def test_bad_input_is_named(texts, options, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        VECTORS.embed(texts, **options)


def test_a_grid_search_over_a_pipeline(tmp_path):
    wv.save(VECTORS, tmp_path / "v.safetensors")
    pipeline = make_pipeline(EmbeddingVectorizer(), LogisticRegression())
    grid = {
        "embeddingvectorizer__vectors": [VECTORS, tmp_path / "v.safetensors"],
        "embeddingvectorizer__weighting": ["mean", "frequency"],
    }
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS * 4, [1, 0] * 4)
    assert search.cv_results_["mean_test_score"].tolist() == [1] * 4
    assert pickle.loads(pickle.dumps(search)).predict(["Bad.", "Good."]).tolist() == [0, 1]


def test_a_column_transformer_passes_a_column_of_an_array():
    columns = ColumnTransformer([("text", EmbeddingVectorizer(VECTORS), [1])])
    assert columns.fit_transform(np.array([[1, TEXTS[0]], [2, TEXTS[1]]], object)).tolist() == MEANS


def test_with_no_vectors_it_trains_on_its_own_texts():
    vectorizer = EmbeddingVectorizer(model=wv.SkipGram(dim=8, epochs=2), min_count=1)
    matrix = vectorizer.fit_transform(iter(TEXTS * 20))
    assert set(vectorizer.vectors_.words) == {"the", "good", "bad", "otter"}
    np.testing.assert_array_equal(matrix, clone(vectorizer).fit(TEXTS * 20).transform(TEXTS * 20))


def test_it_keeps_scikit_learns_conventions():
    vectorizer = EmbeddingVectorizer(VECTORS, normalize=True)
    assert clone(vectorizer).vectors is VECTORS
    with pytest.raises(NotFittedError):
        vectorizer.transform(TEXTS)
    table = vectorizer.set_output(transform="pandas").fit_transform(pd.Series(TEXTS, [5, 2]))
    assert table["embedding2"].iloc[1] == pytest.approx(0.5**0.5)
    with pytest.raises(wv.WordvaneError, match="list of texts"):
        vectorizer.transform("one text")
    with pytest.raises(wv.WordvaneError, match="for training"):
        EmbeddingVectorizer(VECTORS, min_count=2).fit(TEXTS)


@pytest.mark.parametrize("end", ["", " go\xad \n od"])
def test_many_texts_get_what_each_gets_alone(end):
    texts = ["The  good,the\tbad ", " 7 good-bad 7" + end, "\ud800 the's the"]
    np.testing.assert_allclose(VECTORS.embed(texts * 4000)[-3:], VECTORS.embed(texts), atol=1e-6)


@pytest.fixture(scope="module")
def of_token_lists():
    return wv.train([["new york", "C++", "the"]] * 20, wv.SkipGram(dim=2, sample=0), threads=1)


def test_vectors_of_token_lists_refuse_strings(of_token_lists):
    assert of_token_lists.embed([["C++"]]).tolist() == [of_token_lists["C++"].tolist()]
    for embed in (of_token_lists.embed, EmbeddingVectorizer(of_token_lists).fit_transform):
        with pytest.raises(wv.WordvaneError, match=r"trained on token lists.*'the C\+\+'"):
            embed(["the C++"])


def test_a_pipeline_that_was_fitted_on_such_strings_goes_on_splitting_them(of_token_lists):
    stored = EmbeddingVectorizer(of_token_lists)
    stored.vectors_ = of_token_lists  # all that version 0.1's fit did
    expected = of_token_lists.embed([["the", "C++"]])
    np.testing.assert_array_equal(stored.transform(["the C++"]), expected)


def test_text_that_was_split_at_spaces_in_training_is_split_so_again():
    corpus = wv.Corpus(["the C++"] * 20, tokenizer=wv.Tokenizer(pretokenized=True))
    vectors = wv.train(corpus, wv.SkipGram(dim=2, sample=0), threads=1)
    assert vectors.embed("C++").tolist() == vectors["C++"].tolist()


def test_passages_are_embedded_and_not_their_columns_names():
    passages = wv.Corpus(TEXTS, min_count=1).passages("bad")
    assert VECTORS.embed(passages).tolist() == MEANS[1:]


def test_an_encoders_words_from_a_set_have_no_frequencies():
    vectors = wv.from_encoder(lambda texts: np.ones((len(texts), 2)), set(map(str, range(50))))
    with pytest.raises(wv.WordvaneError, match="from_encoder was not given a list"):
        vectors.embed("1", weighting="frequency")


def test_a_files_name_is_not_embedded_in_place_of_its_texts(tmp_path):
    (path := tmp_path / "texts.csv").write_text("text\ncsv\n")
    with pytest.raises(wv.WordvaneError, match="is a file"):
        wv.Vectors(["csv"], [[1, 0]]).embed(str(path))


def test_a_grid_search_can_set_the_models_own_settings():
    vectorizer = EmbeddingVectorizer(model=wv.CBOW(epochs=2)).set_params(model__dim=4, seed=3)
    assert (vectorizer.model, vectorizer.seed) == (wv.CBOW(epochs=2, dim=4), 3)
