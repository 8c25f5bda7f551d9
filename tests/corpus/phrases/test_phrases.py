import json
from pathlib import Path

import numpy as np
import pytest
from corpus.decoding import lines_of, read
from hypothesis import given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.corpus.phrases import joining
from wordvane.text.phrases import PhraseJoiner

QUIET = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")


def news():
    return Path(pytest.importorskip("gensim.test.utils").datapath("lee_background.cor"))


def assert_like_gensim(lines, settings):
    corpus = wv.Corpus(lines, min_count=1, phrases=settings, threads=2)
    expected, scores = lines, {}
    for step in range(1, settings.passes + 1):
        model = pytest.importorskip("gensim.models.phrases").Phrases(
            expected,
            min_count=settings.min_count,
            threshold=settings.threshold,
            scoring=settings.scoring.replace("mikolov", "default"),
            connector_words=settings.connectors,
        )
        for line in expected:
            for phrase, score in model.analyze_sentence(line):
                scores.setdefault((phrase, step), []).append(score)
        expected = [model[line] for line in expected]
    assert lines_of(corpus) == expected
    assert (
        list(map((corpus_data(corpus).phrase_joiner or PhraseJoiner(())).join, lines)) == expected
    )
    for row in corpus.phrases.rows():
        assert row["score"] in map(pytest.approx, scores[row["phrase"], row["pass"]])
    return corpus


@pytest.mark.parametrize("scoring", ["mikolov", "npmi"])
@pytest.mark.parametrize("connectors", [(), "english"])
def test_news_gives_gensims_phrases(scoring, connectors, monkeypatch):
    monkeypatch.setattr(joining, "_TOKENS_PER_PARTITION", 5000)
    monkeypatch.setattr(joining, "BLOCK_TOKENS", 999)
    settings = wv.Phrases(scoring=scoring, connectors=connectors, passes=2)
    corpus = assert_like_gensim(read(news())[:150], settings)
    assert {"new_york", "osama_bin_laden"} <= set(corpus.words)


@QUIET
@given(
    lines=st.lists(
        st.lists(st.sampled_from(["a", "b", "c", "of", "a_b", "b_c"]), min_size=2, max_size=12),
        min_size=1,
        max_size=8,
    ),
    scoring=st.sampled_from(["mikolov", "npmi"]),
    min_count=st.integers(1, 3),
    passes=st.integers(1, 3),
)
def test_odd_text_gives_gensims_phrases(lines, **settings):
    assert_like_gensim(lines, wv.Phrases(threshold=0.21, connectors=["of"], **settings))


def test_english_connectors_are_gensims():
    connectors = wv.Phrases(connectors="english").connectors
    assert set(connectors) == pytest.importorskip("gensim.models.phrases").ENGLISH_CONNECTOR_WORDS


def test_a_phrase_spans_connectors_and_rare_words_count():
    filler = np.arange(600).reshape(-1, 2).tolist()
    corpus = wv.Corpus(
        [["bank", "of", "america"]] * 8 + filler, phrases=wv.Phrases(connectors=["of"])
    )
    assert corpus.words == ("bank_of_america",)
    score = (8 - 5) / (8 * 8) * (602 + 301)
    assert corpus.phrases.rows() == [
        {"phrase": "bank_of_america", "count": 8, "score": score, "pass": 1}
    ]


def test_own_phrases_join_longest_first_and_within_lines():
    own = ["New York", "new_york_times", ["york", "city"]]
    texts = ["New York Times, New York City", "new\nyork city"]
    assert read(texts, phrases=own) == [
        ["new_york_times", "new_york", "city"],
        ["new"],
        ["york_city"],
    ]


@pytest.mark.parametrize(
    "content",
    [
        "New York\nice cream\n",
        "\ufeffNew York \r\n\r\nice cream",
        "# cities and food\nnew_york\nice_cream\n",
        "My phrases\nphrase;count\nnew_york;3\n;\nice_cream;2\n",
        "New York, ice cream",
    ],
)
def test_own_phrases_from_a_file(tmp_path, content):
    (tmp_path / "own.txt").write_bytes(content.encode())
    assert read(["new york ice cream"], phrases=tmp_path / "own.txt") == [["new_york", "ice_cream"]]


def test_a_phrase_that_never_occurs_warns_and_does_not_travel():
    with pytest.warns(wv.WordvaneWarning, match="never joined.*'york new', 'no such'"):
        corpus = wv.Corpus(["new york"], min_count=1, phrases=["york new", "no such", "new york"])
    assert corpus_data(corpus).phrase_joiner.join(["york", "new"]) == ["york", "new"]


def test_finding_nothing_warns():
    with pytest.warns(wv.WordvaneWarning, match="No phrases"):
        assert read(["a b c"], phrases=True) == [["a", "b", "c"]]
    with pytest.warns(wv.WordvaneWarning, match="single words"):
        assert read(["a b c"], phrases=["a"]) == [["a", "b", "c"]]


def test_phrases_travel_with_the_vectors(tmp_path):
    trained = wv.train(wv.Corpus(news(), phrases=True), wv.SkipGram(dim=8, epochs=1), threads=1)
    wv.save(trained, tmp_path / "news.safetensors")
    vectors = wv.load(tmp_path / "news.safetensors")
    assert vectors.neighbors("New York") == vectors.neighbors("new_york")
    np.testing.assert_allclose(vectors.embed(["New York!"])[0], vectors["new_york"], rtol=1e-6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": "pmi"}, "'mikolov', 'npmi'"),
        ({"threshold": 0}, "above 0"),
        ({"scoring": "npmi", "threshold": 10}, "from -1"),
        ({"passes": 0}, "from 1 to 8"),
        ({"min_count": 0}, "min_count"),
        ({"connectors": "french"}, "list of words"),
        ({"include": "missing.txt"}, "no such file"),
        ({"include": [7]}, "string or a list"),
        ({"include": ["a " * 65]}, "limit of 64"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Corpus(["a b"], phrases=wv.Phrases(**settings))


def test_the_command_lists_saves_and_takes_back_its_list(cli, tmp_path):
    options = ["--phrase-scoring", "npmi", "--connectors", "english"]
    expected = wv.Corpus(news(), phrases=wv.Phrases(scoring="npmi", connectors="english"))
    listed = cli("phrases", news(), *options, "--json", "-o", tmp_path / "news.corpus")
    assert json.loads(listed.out) == expected.phrases.to_dict()
    assert "of which the commonest 3" in cli("phrases", tmp_path / "news.corpus", "--top", 3).out

    (tmp_path / "own.csv").write_text(cli("phrases", tmp_path / "news.corpus", "--csv").out)
    assert read(news(), phrases=tmp_path / "own.csv") == lines_of(expected)
