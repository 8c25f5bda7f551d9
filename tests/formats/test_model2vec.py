import json

import numpy as np
import pytest
from formats.test_model_folders import UNIGRAM, WORDPIECE, byte_level, write_model

import wordvane as wv
from wordvane.vectors.core import with_fields

TABLE = np.random.default_rng(0).normal(size=(300, 6)).astype("f")
TEXTS = ["a b ab", "b", " a  bb\ta\n", "a zzz", "a " * 600 + "b " * 600, "a,b\x0bb"]
WORDS = ["don't", "e-mail", "été", "42", "[UNK]", "zero", "москва", "a_b"]
PROSE = ["Don’t e-mail--ÉTÉ! (42)", "e\u0301te\u0301 zero 'Москва' a_b_ unknown", "42 [UNK] -42-"]


def assert_model2vec_agrees(vectors, texts, folder):
    model2vec = pytest.importorskip("model2vec")
    wv.save(vectors, folder, format="model2vec")
    for embed in (model2vec.StaticModel.from_pretrained(folder).encode, wv.load(folder).embed):
        np.testing.assert_allclose(embed(texts), vectors.embed(texts), atol=1e-5)


@pytest.mark.parametrize("tokenizer", [WORDPIECE, UNIGRAM, byte_level()])
@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
def test_model2vec_embeds_as_we_do(tokenizer, dtype, tmp_path):
    normalize = dtype != "int8"
    source = write_model(tmp_path / "in", {"embeddings": TABLE}, tokenizer, normalize=normalize)
    assert_model2vec_agrees(wv.shrink(wv.load(source), dim=3, dtype=dtype), TEXTS, tmp_path / "out")
    assert wv.load(tmp_path / "out").metadata["shrink"]["original_dim"] == 6


@pytest.mark.parametrize("rules", [None, wv.Tokenizer(), wv.Tokenizer(pretokenized=True)])
@pytest.mark.parametrize("extra", [[], ["Москва"]])
def test_word_vectors_get_a_tokenizer_that_splits_as_ours(rules, extra, tmp_path):
    words = WORDS + extra
    vectors = wv.Vectors(words, TABLE[: len(words)] * (np.array(words) != "zero")[:, None])
    vectors = with_fields(vectors, metadata={"tokenizer": rules.to_dict()} if rules else {})
    texts = ["don't 42\tété", "Москва 42"] if rules and rules.pretokenized else PROSE
    assert_model2vec_agrees(vectors, texts, tmp_path / "out")


def test_what_model2vec_would_embed_differently_is_refused(tmp_path):
    rules = {"tokenizer": wv.Tokenizer(language="fr").to_dict()}
    with pytest.raises(wv.WordvaneError, match="tokenizer's options"):
        wv.save(
            with_fields(wv.Vectors(WORDS, TABLE[:8]), metadata=rules),
            tmp_path / "o",
            format="model2vec",
        )
    assert not (tmp_path / "o").exists()


def test_a_command_replaces_its_earlier_folder_but_not_its_input(cli, tmp_path):
    source, folder = tmp_path / "v.safetensors", tmp_path / "out"
    wv.save(wv.Vectors(WORDS, TABLE[:8]), source)
    for _ in range(2):
        assert cli("convert", source, folder, "--format", "model2vec").code == 0
    assert "the input itself" in cli("convert", folder, folder, "--format", "model2vec").err


def test_only_a_model2vec_folder_is_replaced(tmp_path):
    vectors = wv.Vectors(WORDS, TABLE[:8])
    for _ in range(2):
        wv.save(vectors, tmp_path / "out", format="model2vec")
    write_model(tmp_path / "bert", {"word_embeddings.weight": TABLE}, model_type="bert")
    with pytest.raises(wv.WordvaneError, match="another model's files"):
        wv.save(vectors, tmp_path / "bert", format="model2vec")
    assert json.loads((tmp_path / "bert/config.json").read_text("utf-8")) == {"model_type": "bert"}


@pytest.mark.parametrize("tokenizer", [WORDPIECE, UNIGRAM, byte_level()])
def test_many_texts_get_what_each_gets_alone(tokenizer, tmp_path):
    vectors = wv.load(write_model(tmp_path, {"embeddings": TABLE}, tokenizer, normalize=True))
    texts = [*TEXTS, "a \ud800 b"]
    np.testing.assert_allclose(vectors.embed(texts * 100)[-7:], vectors.embed(texts), atol=1e-5)


@pytest.mark.parametrize("extra", ["", "[SEP]", "a[SEP]b"])
def test_many_distinct_words_keep_their_own_pieces(extra, tmp_path):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    tokenizer = WORDPIECE | {"added_tokens": [{"id": 4, "content": "[SEP]"} | flags]}
    vectors = wv.load(write_model(tmp_path, {"embeddings": TABLE}, tokenizer))
    letters = np.random.default_rng(0).choice(list("ab,  "), (5000, 20))
    texts = [f"a {extra} {''.join(row)}" for row in letters]
    alone = [vectors.embed(text) for text in texts[::50]]
    np.testing.assert_allclose(vectors.embed(texts)[::50], alone, atol=1e-5)


def test_a_model2vec_model_is_not_weighted_twice(tmp_path):
    vectors = wv.load(write_model(tmp_path, {"embeddings": TABLE}))
    with pytest.raises(wv.WordvaneError, match="weighted already"):
        vectors.embed("a", weighting="frequency")
