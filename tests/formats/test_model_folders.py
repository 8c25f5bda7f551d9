import json
import sys
import zipfile

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

import wordvane as wv
from wordvane.vectors.core import data_of, with_fields
from wordvane.vectors.vocabulary import is_alphabetical

TABLE = np.array([[9, 9], [3, 4], [1, 0], [0, 2]], np.float32)
STEPS = dict.fromkeys(["normalizer", "post_processor", "decoder"]) | {"added_tokens": []}
BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
WORDPIECE = {
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {"[UNK]": 0, "a": 1, "b": 2, "##b": 3},
    },
}
UNIGRAM = {
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
    "model": {
        "type": "Unigram",
        "unk_id": 0,
        "vocab": [[token, -1.0] for token in ("<unk>", "▁a", "▁b", "b")],
    },
}


def byte_level():
    """GPT-2 writes each byte as a letter, a space as `Ġ`."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256), *range(256, 324)]
    tokens = ["Ġ", "Ġa", "Ġb", "b"] + [c for c in map(chr, shown) if c not in "Ġb"]
    vocab = {token: i for i, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": [["Ġ", "a"], ["Ġ", "b"]]}
    return {"pre_tokenizer": BYTES, "decoder": BYTES, "model": model}


def write_model(folder, tensors, tokenizer=WORDPIECE, **config):
    folder.mkdir(exist_ok=True)
    save_file(tensors, folder / "model.safetensors")
    (folder / "tokenizer.json").write_text(
        json.dumps({"version": "1.0"} | STEPS | tokenizer), "utf-8"
    )
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    return folder


@pytest.mark.parametrize("tokenizer", [WORDPIECE, UNIGRAM, byte_level()])
def test_every_tokenizers_words_are_spelled_alike(tokenizer, tmp_path):
    table = np.vstack([TABLE, np.ones((300, 2), np.float32)])
    with pytest.warns(wv.WordvaneWarning, match="only its input table.*from_encoder"):
        vectors = wv.load(write_model(tmp_path, {"transformer.wte.weight": table}, tokenizer))
    assert vectors.words[1:4] == ("a", "b", "##b")
    assert len(set(vectors.words)) == len(vectors) == len(tokenizer["model"]["vocab"])
    assert vectors[["b", "ab"]].tolist() == [[1, 0], [1.5, 3]]


@pytest.mark.parametrize("dtype", ["float16", "float64", "int8"])
def test_model2vec_normalizes_after_the_mean(dtype, tmp_path):
    vectors = wv.load(write_model(tmp_path, {"embeddings": TABLE.astype(dtype)}, normalize=True))
    wv.save(vectors, tmp_path / "v.safetensors")
    for loaded in (vectors, wv.load(tmp_path / "v.safetensors")):
        np.testing.assert_allclose(loaded[["a", "ab"]], [[0.6, 0.8], [0.2**0.5, 0.8**0.5]], 1e-6)
        np.testing.assert_allclose(loaded.embed("a b zzz"), [0.5**0.5] * 2, 1e-6)
    with pytest.raises(wv.UnknownWordError):
        vectors["zzz"]


@pytest.mark.parametrize("copies", [1, 200])
def test_a_byte_level_model_reads_a_text_as_it_is(copies, tmp_path):
    table = np.vstack([TABLE, np.ones((300, 2), np.float32)])
    vectors = wv.load(write_model(tmp_path, {"embeddings": table}, byte_level()))
    # A text's first word has no space before it, so it is the piece `b` and not `Ġb`.
    assert vectors.embed(["b a", " b a"] * copies).tolist() == [[1.5, 3], [2, 2]] * copies


def test_a_debiased_models_texts_follow_its_words(tmp_path):
    vectors = wv.load(write_model(tmp_path, {"embeddings": TABLE}))
    changed = with_fields(vectors, matrix=-TABLE, metadata={"debias": [{"method": "hard"}]})
    assert changed.embed("a").tolist() == [-3, -4]


def test_model2vec_shares_and_weights_rows(tmp_path):
    tensors = {
        "embeddings": TABLE[:2],
        "mapping": np.array([0, 1, 1, 0]),
        "weights": np.arange(4.0),
    }
    vectors = wv.load(write_model(tmp_path, tensors), limit=3)
    assert vectors.matrix.tolist() == [[0, 0], [3, 4], [6, 8]]


def test_a_nested_sentence_transformer(tmp_path):
    write_model(tmp_path / "0_StaticEmbedding", {"embedding.weight": TABLE})
    (tmp_path / "modules.json").write_text('[{"type": "sentence_transformers.models.Normalize"}]')
    assert wv.load(tmp_path)["##b"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("tensors", "harm", "cause"),
    [
        ({"conv.weight": TABLE}, None, r"no table of token embeddings.*conv\.weight"),
        ({"embeddings": TABLE[:2]}, None, "4 tokens have only 2 rows"),
        ({"embeddings": TABLE, "mapping": np.arange(9)}, None, "do not fit"),
        ({"embeddings": TABLE}, ("tokenizer.json", "other.json"), r"no tokenizer\.json"),
        ({"embeddings": TABLE}, ("config.json", "tokenizer.json"), "unreadable"),
        ({"embeddings": TABLE}, ("model.safetensors", "pytorch_model.bin"), "pickle"),
    ],
)
def test_a_broken_model_is_named(tensors, harm, cause, tmp_path):
    write_model(tmp_path, tensors)
    if harm:
        (tmp_path / harm[0]).replace(tmp_path / harm[1])
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.load(tmp_path)


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """Stand the folder in for a repository, and list what is fetched from it."""
    fetched = []

    def download(name, file, revision, repo_type):
        fetched.append((name, revision, file))
        return tmp_path / file

    def listing(name, revision, repo_type):
        return [path.name for path in tmp_path.iterdir()]

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", listing)
    return fetched


def test_only_the_shard_with_the_table_is_fetched(downloads, tmp_path):
    write_model(tmp_path, {"model.embed_tokens.weight": TABLE})
    (tmp_path / "model.safetensors").rename(tmp_path / "2.safetensors")
    shards = {"lm_head.weight": "1.safetensors", "model.embed_tokens.weight": "2.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(
        json.dumps({"weight_map": shards}), "utf-8"
    )
    with pytest.warns(wv.WordvaneWarning, match="input table"):
        assert wv.load("hf://some/model@v2")["a"].tolist() == [3, 4]
    assert downloads[2:] == [("some/model", "v2", "2.safetensors")]


def test_a_repository_of_vector_files(downloads, toy, tmp_path, assert_same):
    (tmp_path / "README.md").write_text("Vectors.")
    wv.save(toy, tmp_path / "model.safetensors")
    assert_same(wv.load("hf://some/vectors"), toy)
    wv.save(toy, tmp_path / "v.vec.gz")
    with pytest.raises(wv.WordvaneError, match=r"Name one file.*v\.vec\.gz"):
        wv.load("hf://some/vectors")
    assert_same(wv.load("hf://some/vectors/v.vec.gz"), toy)
    assert_same(wv.load("hf://some/vectors", member="v.vec.gz"), toy)


def test_a_member_of_a_repositorys_one_archive(downloads, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("small.txt", "a 0.5 1.5\n")
        archive.writestr("large.txt", "b 0.5 1.5 2.5\n")
    assert wv.load("hf://some/vectors", member="large.txt").words == ("b",)


@pytest.mark.parametrize(
    ("address", "kind", "revision", "file"),
    [
        ("hf://models/a/b/v.vec", "model", None, "v.vec"),
        ("hf://datasets/a/b/data/v.vec", "dataset", None, "data/v.vec"),
        ("hf://spaces/a/b@v1.0/v.vec", "space", "v1.0", "v.vec"),
        ("hf://a/b@refs/pr/1/v.vec", None, "refs/pr/1", "v.vec"),
        ("hf://a/b@refs%2Fpr%2F1/data", None, "refs/pr/1", "data/v.vec"),
        ("hf://datasets/a/b@refs/convert/parquet", "dataset", "refs/convert/parquet", "data/v.vec"),
        ("https://huggingface.co/datasets/a/b/blob/main/v.vec", "dataset", "main", "v.vec"),
        ("https://huggingface.co/a/b", None, None, "data/v.vec"),
    ],
)
def test_the_hubs_forms_of_address(address, kind, revision, file, toy, tmp_path, monkeypatch):
    def download(name, file, revision, repo_type):
        fetched.append((name, repo_type, revision, file))
        return tmp_path / "v.vec"

    fetched = []
    wv.save(toy, tmp_path / "v.vec")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: ["data/v.vec"])
    assert wv.load(address).words == toy.words
    assert fetched == [("a/b", kind, revision, file)]


def test_a_partial_snapshot_loads_offline_unless_it_lacks_the_weights(tmp_path, monkeypatch):
    snapshot = tmp_path / "models--a--b" / "snapshots" / ("0" * 40)
    snapshot.mkdir(parents=True)
    (snapshot.parents[1] / "refs").mkdir()
    (snapshot.parents[1] / "refs" / "main").write_text(snapshot.name, "utf-8")
    write_model(snapshot, {"embeddings": TABLE})
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert wv.load("hf://a/b")["a"].tolist() == [3, 4]
    (snapshot / "v1.5").mkdir()
    write_model(snapshot / "v1.5", {"embeddings": 2 * TABLE})
    assert wv.load("hf://a/b/v1.5")["a"].tolist() == [6, 8]
    for weights in list(snapshot.rglob("model.safetensors")):
        weights.unlink()
    with pytest.raises(wv.WordvaneError, match=r"Cannot read hf://a/b.*offline"):
        wv.load("hf://a/b")


def test_a_bad_address_and_a_missing_extra_are_named(monkeypatch):
    with pytest.raises(wv.WordvaneError, match="not hf://owner/name"):
        wv.load("hf://bert")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(wv.WordvaneError, match=r"pip install.*\[hub\]"):
        wv.load("hf://some/model")


@pytest.mark.usefixtures("shared")  # a download of 90 MB belongs with the tests on real data
def test_a_real_transformer():
    with pytest.warns(wv.WordvaneWarning, match="input table"):
        vectors = wv.load("hf://sentence-transformers/all-MiniLM-L6-v2")
    assert (len(vectors), vectors.dim) == (30_522, 384)
    assert "queen" in dict(vectors.neighbors("King", k=3))
    np.testing.assert_allclose(vectors["otterish"], vectors[["otter", "##ish"]].mean(axis=0))


def test_a_tokenizers_markers_and_letters_are_not_its_commonest_words(tmp_path):
    tokens = ["[UNK]", *(f"[unused{n}]" for n in range(500)), *"abc", "the", "##s", "of", "and"]
    model = WORDPIECE["model"] | {"vocab": {token: at for at, token in enumerate(tokens)}}
    table = {"embeddings": np.ones((len(tokens), 2), np.float32)}
    vectors = wv.load(write_model(tmp_path / "m", table, WORDPIECE | {"model": model}))
    assert [tokens[row] for row in data_of(vectors).commonest(4)] == ["the", "of", "and", "a"]
    assert not is_alphabetical(vectors.words)


@pytest.mark.parametrize("method", ["hard", "mean"])
def test_debiasing_keeps_a_models_weights_in_the_vectors_of_texts(tmp_path, method):
    tokens = ["[UNK]", "he", "she", "nurse", "pilot", "the", "cat"]
    table = np.random.default_rng(0).normal(size=(7, 6)) * np.c_[[1, 1, 1, 1, 1, 0.1, 3]]
    model = WORDPIECE["model"] | {"vocab": {token: at for at, token in enumerate(tokens)}}
    tensors, tokenizer = {"embeddings": np.float32(table)}, WORDPIECE | {"model": model}
    vectors = wv.load(write_model(tmp_path / "m", tensors, tokenizer, normalize=True))
    how = {"fit_words": {"he": ["pilot"], "she": ["nurse"]}} if method == "mean" else {}
    concept = wv.bias.Concept(defining=[("he", "she")])
    fair = wv.bias.debias(vectors, concept, method=method, words=["nurse"], **how)
    np.testing.assert_allclose(fair.embed("the cat"), vectors.embed("the cat"), atol=1e-6)
    assert abs(fair.embed("the nurse") - vectors.embed("the nurse")).max() > 0.01
