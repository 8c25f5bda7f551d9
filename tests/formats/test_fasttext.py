import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import wordvane as wv
from wordvane.vectors.core import data_of, with_fields
from wordvane.vectors.subwords import CharacterNgrams

gensim = pytest.importorskip("gensim")
load_facebook_vectors = gensim.models.fasttext.load_facebook_vectors
MODELS = Path(gensim.__file__).parent / "test/test_data"
UNKNOWN = ["otterish", "żurawie", "灯台守", "Раскольниковский", "x", "🦦s"]

needs_tool = pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext program")


def from_tool(path, words, encoding="utf-8"):
    printed = subprocess.run(
        ["fasttext", "print-word-vectors", path],
        input="\n".join(words).encode(encoding) + b"\n",
        capture_output=True,
        check=True,
    )
    return np.array([line.split()[1:] for line in printed.stdout.splitlines()], float)


@pytest.fixture(params=["every bucket", "used buckets"])
def with_ngrams(request, toy):
    used = np.arange(0, 50, 3) if request.param == "used buckets" else None
    table = np.random.default_rng(1).normal(size=(50 if used is None else len(used) + 1, toy.dim))
    ngrams = CharacterNgrams(table=table.astype("f4"), min_n=2, max_n=4, buckets=50, used=used)
    return with_fields(toy, subwords=ngrams)


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext", "toy-model"])
def test_known_words_match_the_vec_file(name):
    model, listed = (wv.load(MODELS / f"{name}.{suffix}") for suffix in ("bin", "vec"))
    assert model.words == listed.words
    np.testing.assert_allclose(model.matrix, listed.matrix, rtol=1e-4, atol=1e-6)


@needs_tool
@pytest.mark.parametrize(
    "name", ["crime-and-punishment", "lee_fasttext_new", "toy-model", "toy-model-pretrained"]
)
def test_unknown_words_match_the_tool(name):
    vectors = wv.load(MODELS / f"{name}.bin")
    words = [*UNKNOWN, *vectors.words[:20]]
    expected = from_tool(MODELS / f"{name}.bin", words)
    np.testing.assert_allclose(vectors[words], expected, rtol=1e-4, atol=1e-6)


@needs_tool
def test_a_classifier_without_ngrams_knows_only_its_words():
    path = MODELS / "pang_lee_polarity_fasttext.bin"
    vectors, listed = (wv.load(p, encoding="latin-1") for p in (path, path.with_suffix(".vec")))
    np.testing.assert_allclose(vectors[listed.words], listed.matrix, rtol=1e-4)
    np.testing.assert_allclose(vectors.matrix, from_tool(path, vectors.words, "latin-1"), rtol=1e-4)
    with pytest.raises(wv.UnknownWordError):
        vectors["otterish"]


def test_ngrams_hash_the_files_own_encoding():
    path = MODELS / "cp852_fasttext.bin"
    with pytest.raises(wv.WordvaneError, match="--encoding"):
        wv.load(path)
    czech, raw = wv.load(path, encoding="cp852"), wv.load(path, encoding="latin-1")
    assert "který" in czech
    np.testing.assert_array_equal(czech["kterýž"], raw["kterýž".encode("cp852").decode("latin-1")])


def test_limit_keeps_the_ngrams():
    whole, some = (wv.load(MODELS / "crime-and-punishment.bin", limit=n) for n in (None, 5))
    words = [*whole.words[:5], *UNKNOWN]
    assert len(some) == 5
    np.testing.assert_array_equal(some[words], whole[words])


def like_fasttext(vectors, words):
    """A word with no known n-gram is unknown to wordvane. fastText gives the unused row."""
    if not isinstance(vectors, wv.Vectors):
        return vectors[words]
    missing = data_of(vectors).match(words, "exact", compose=True).missing
    assert len(missing) < len(UNKNOWN)
    return [
        data_of(vectors).subwords.table[-1] if word in missing else vectors[word] for word in words
    ]


def test_we_and_gensim_read_what_we_write(with_ngrams, tmp_path):
    wv.save(with_ngrams, tmp_path / "v.bin", format="fasttext")
    words = [*with_ngrams.words, *UNKNOWN]
    for loaded in (wv.load(tmp_path / "v.bin"), load_facebook_vectors(tmp_path / "v.bin")):
        np.testing.assert_allclose(
            like_fasttext(loaded, words), like_fasttext(with_ngrams, words), atol=1e-5
        )
    assert wv.load(tmp_path / "v.bin").counts.tolist() == with_ngrams.counts.tolist()


@needs_tool
def test_the_tool_reads_what_we_write(with_ngrams, toy, tmp_path):
    for vectors, words in [(with_ngrams, [*toy.words, *UNKNOWN]), (toy, toy.words)]:
        wv.save(vectors, tmp_path / "v.bin", format="fasttext")
        printed = from_tool(tmp_path / "v.bin", words)
        np.testing.assert_allclose(printed, like_fasttext(vectors, words), rtol=1e-4, atol=1e-5)


@needs_tool
@pytest.mark.parametrize("model", [wv.SkipGram, wv.CBOW])
def test_a_trained_model_is_the_same_in_both_tools(model, tmp_path):
    lines = [["otter", "żuraw", "otters", "灯台", "lantern"]] * 50
    vectors = wv.train(lines, model(dim=8, epochs=2, subwords=True, buckets=500), threads=1)
    words, path = [*vectors.words, *UNKNOWN], tmp_path / "v.bin"
    wv.save(vectors, path, format="fasttext")
    for found in (from_tool(path, words), load_facebook_vectors(path)[words]):
        np.testing.assert_allclose(found, like_fasttext(vectors, words), rtol=1e-4, atol=1e-6)


def test_gensim_objects_keep_the_ngrams(with_ngrams, tmp_path):
    words, keyed = [*with_ngrams.words, *UNKNOWN], wv.to_gensim(with_ngrams)
    keyed.save(str(tmp_path / "v.kv"))
    for other in (keyed, type(keyed).load(str(tmp_path / "v.kv")), wv.from_gensim(keyed)):
        np.testing.assert_allclose(
            like_fasttext(other, words), like_fasttext(with_ngrams, words), atol=1e-5
        )


def test_a_format_without_ngrams_warns(with_ngrams, tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="--format fasttext"):
        wv.save(with_ngrams, tmp_path / "v.bin")


@needs_tool
def test_a_classifier_loads_until_it_is_quantized(tmp_path):
    lines = (f"__label__{i % 2} w{i} w{i + 1}\n" for i in range(400))
    (tmp_path / "text").write_text("".join(lines), "utf-8")
    options = ["-input", "text", "-output", "m", "-dim", "4", "-epoch", "1", "-thread", "1"]
    for command in ("supervised", "quantize"):
        subprocess.run(["fasttext", command, *options, "-verbose", "0"], cwd=tmp_path, check=True)
    vectors = wv.load(tmp_path / "m.bin")
    assert len(vectors) == 402
    np.testing.assert_allclose(vectors[["w7"]], from_tool(tmp_path / "m.bin", ["w7"]), rtol=1e-4)
    with pytest.raises(wv.WordvaneError, match=r"quantized.*\.ftz"):
        wv.load(tmp_path / "m.ftz")


def test_a_model_of_the_real_tool_can_be_updated():
    old = wv.load(MODELS / "crime-and-punishment.bin")
    new = wv.update(old, [[*old.words[:5], "otter"]] * 9)
    assert new.words == (*old.words, "otter")
    assert new["otterish"].tobytes() == old["otterish"].tobytes()
