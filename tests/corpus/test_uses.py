import csv
import io
import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import corpus_data, uses

SPEECHES = {
    "text": ["Cut the tax.\nTax less in New York!", "", "The U.S. taxes tea", "No tax, no C++"],
    "party": ["R", "X", "D", "R"],
    "year": [1981, 1990, 1993, 2001],
}


@pytest.fixture
def corpus():
    return wv.Corpus(SPEECHES, column="text", keep_columns=True, min_count=2)


def test_passages_cross_lines_but_not_documents(corpus):
    found = corpus.passages("Tax", window=2)
    assert found.rows() == [
        {"before": "cut the", "word": "tax", "after": "tax less", "party": "R", "year": 1981},
        {"before": "the tax", "word": "tax", "after": "less in", "party": "R", "year": 1981},
        {"before": "no", "word": "tax", "after": "no c", "party": "R", "year": 2001},
    ]
    assert (found.uses, found.documents, found.substituted) == (3, 2, {"Tax": "tax"})
    assert repr(found).startswith("3 uses of 'Tax' in 2 documents.\nbefore")
    assert json.loads(json.dumps(found.to_dict()))["rows"] == found.rows()
    assert corpus.passages("tax", window=2, limit=1).rows() == found.rows()[1:2]


def test_what_a_query_may_be(corpus):
    def words(corpus, *asked):
        return [row["word"] for row in corpus.passages(asked).rows()]

    assert words(corpus, "New York", "U.S.", "new_york") == ["new york", "u s"]
    assert words(wv.Corpus(corpus, phrases=["new york"]), "New York") == ["new_york"]
    assert words(corpus, "Tax*", "tax") == ["tax", "tax", "taxes", "tax"]
    absent = ("C++", "tea no", "coffee", "")
    assert corpus.passages(absent).missing == absent
    assert words(wv.Corpus([["Red Hat", 12]], min_count=1), 12, "Red Hat") == ["Red Hat", "12"]


@given(
    texts=st.lists(st.lists(st.sampled_from("aab\n"), max_size=12), min_size=1, max_size=5),
    phrase=st.lists(st.sampled_from("ab"), min_size=1, max_size=3),
    window=st.integers(1, 5),
)
def test_passages_are_those_of_a_plain_search(texts, phrase, window):
    expected = []
    for tokens in texts:
        for at in range(len(tokens)):
            if tokens[at : at + len(phrase)] == phrase:
                before = " ".join(tokens[:at]).split()[-window:]
                after = " ".join(tokens[at + len(phrase) :]).split()[:window]
                expected.append([" ".join(part) for part in (before, phrase, after)])
    assume(expected)
    corpus = wv.Corpus([" ".join(tokens) for tokens in texts], min_count=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uses, "BLOCK_TOKENS", 4)
        rows = corpus.passages(" ".join(phrase), window=window).rows()
    assert [list(row.values()) for row in rows] == expected


def test_stems_work_in_phrases():
    texts = ["Asylum seekers seek asylum", "an asylum seeker", "asylum sought by tax cutters"]
    corpus = wv.Corpus(texts, min_count=1)
    for source in corpus, wv.Corpus(corpus, phrases=["asylum seekers", "an asylum"]):
        asked = ["asylum seek*", "Asylum_seek*", "asyl* s*", "ta* cut*", "asylum zz*", "zz seek*"]
        assert [row["count"] for row in source.word_counts(asked).rows()] == [2, 2, 3, 1, 0, 0]


@pytest.mark.filterwarnings("ignore:These phrases")
@given(
    texts=st.lists(st.lists(st.sampled_from("abc\n"), max_size=12), min_size=1, max_size=4),
    query=st.lists(st.sampled_from("abc"), min_size=1, max_size=3),
    phrases=st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=3), min_size=1),
)
def test_phrases_hide_no_use(texts, query, phrases):
    plain = wv.Corpus(["a\nb\nc", *map(" ".join, texts)], min_count=1)
    joined = wv.Corpus(plain, phrases=phrases)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uses, "BLOCK_TOKENS", 4)
        asked = [" ".join(query), "_".join(query), "a"]
        assert joined.word_counts(asked).rows() == plain.word_counts(asked).rows()
        assert joined.passages(asked).uses == plain.passages(asked).uses


def test_the_rest_of_a_phrase_is_context():
    texts = ["we stop illegal immigration reform now in hong kong", "illegal reform"]
    corpus = wv.Corpus(texts, phrases=["illegal immigration reform", "hong kong"], min_count=1)
    data = corpus_data(corpus)

    def around(word, window):
        [ids] = uses.context_windows(data, uses.find_uses(data, word), window)
        return [data.all_words[at] if at >= 0 else None for at in ids]

    assert around("immigration", 2) == ["stop", "illegal", "reform", "now"]
    assert around("stop illegal", 2) == [None, "we", None, "reform"]
    assert around("kong", 2) == ["in", None, None, None]
    [row] = corpus.passages("immigration", window=1).rows()
    assert row == {"before": "stop", "word": "illegal_immigration_reform", "after": "now"}


def test_counts(corpus):
    counts = corpus.word_counts(["tax", "tax*", "coffee"], by="party")
    assert [list(row.values()) for row in counts.rows()] == [
        ["tax", "D", 0, 0, 0],
        ["tax", "R", 3, 2, 250_000],
        ["tax*", "D", 1, 1, 200_000],
        ["tax*", "R", 3, 2, 250_000],
        ["coffee", "D", 0, 0, 0],
        ["coffee", "R", 0, 0, 0],
    ]
    assert counts.missing == ("coffee",)
    assert counts.to_dict()["totals"][1] == {"party": "R", "tokens": 12, "documents": 2}
    [row] = corpus.word_counts("the").rows()
    assert row == {"word": "the", "count": 2, "documents": 2, "per_million": 2e6 / 17}
    binned = corpus.word_counts("tax", by="year", bins=[1990, 2010])
    assert "in bins of its values, without the documents in no group (1)" in binned.methods
    [row] = binned.rows()
    assert (row["year"], row["count"]) == ("1990-2009", 1)


def test_a_kept_column_does_not_hide_the_results_own():
    corpus = wv.Corpus(
        {"text": ["a"], "word": ["x"]}, column="text", keep_columns=True, min_count=1
    )
    for result in corpus.passages("a"), corpus.word_counts("a", by="word"):
        assert result.rows()[0].items() >= {"word": "a", "word_": "x"}.items()


@pytest.fixture
def table(tmp_path):
    with open(tmp_path / "speeches.csv", "w", newline="") as file:
        csv.writer(file).writerows([SPEECHES, *zip(*SPEECHES.values(), strict=True)])
    return tmp_path / "speeches.csv"


def test_the_passages_command(cli, table):
    common = ("passages", table, "--column", "text", "--window", 1)
    shown = cli(*common, "tax", "--keep-columns", "party").out.splitlines()
    assert shown[0] == "3 uses of 'tax' in 2 documents."
    assert shown[-1].split() == ["no", "tax", "no", "R"]
    listed = cli(*common, "tax", "tea", "--where", "year>1990", "--csv").out
    assert listed == "before,word,after,year\ntaxes,tea,,1993\nno,tax,no,2001\n"
    failed = cli(*common, "taxx")
    assert (failed.code, "Close spellings: 'tax'" in failed.err) == (1, True)


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ([], [4]),
        (["--split", "party"], [1, 3]),
        (["--split", "year=1980,1990,2010"], [2, 2]),
        (["--where", "party=R", "--where", "year=1981..1993"], [2]),
        (["--where", "party!=R"], [1]),
        (["--where", "party = D, R", "--keep-columns", "all", "--split", "year"], [2, 1, 1]),
    ],
)
def test_the_count_command(cli, table, options, counts):
    listed = cli("count", table, "tax*", "--column", "text", "--csv", *options).out
    assert [int(row["count"]) for row in csv.DictReader(io.StringIO(listed))] == counts


def test_commands_on_a_saved_corpus_and_on_described_files(cli, corpus, tmp_path):
    corpus.save(tmp_path / "saved")
    top = json.loads(cli("count", tmp_path / "saved", "--top", 1, "--split", "party", "--json").out)
    assert [row["count"] for row in top["rows"]] == [0, 3]
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"{name} tax")
    (tmp_path / "about.csv").write_text("file,party\nb.txt,R\na.txt,D\n")
    files = tmp_path / "a.txt", tmp_path / "b.txt", "--table", tmp_path / "about.csv"
    listed = cli("passages", *files, "tax", "--where", "party=R", "--csv").out
    assert listed == "before,word,after,file,party\nb,tax,,b.txt,R\n"
    assert "party=R" in cli("count", *files, "--where", "party").err
