import json

import pandas as pd
import pytest
from corpus.decoding import documents_of, read

import wordvane as wv
from wordvane.corpus import corpus_data

TREEBANK = """\
# newdoc id = d1
# text = Rivers can't.
1\tRivers\triver\tNOUN\t_\t_\t2\tnsubj\t_\t_
2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
2\tca\tcan\tAUX\t_\t_\t0\troot\t_\t_
3\tn't\tnot\tPART\t_\t_\t2\tadvmod\t_\t_
3.1\tflow\tflow\tVERB\t_\t_\t_\t_\t_\t_
4\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_

1\tFields\tfield\tNOUN\t_\t_\t0\troot\t_\t_"""


@pytest.mark.parametrize("name", ["bank.conllu", "bank.txt"])
def test_a_treebank_gives_its_sentences(tmp_path, name):
    (path := tmp_path / name).write_text(TREEBANK, "utf-8")
    assert documents_of(wv.Corpus(path, min_count=1)) == [[["rivers", "ca", "n't"]], [["fields"]]]
    assert read(tmp_path, column="LEMMA") == [["river", "can", "not"], ["field"]]
    corpus = wv.Corpus(path, column="form", keep_columns=True, min_count=1)
    assert corpus.table.to_pydict() == {"newdoc id": ["d1", "d1"]}
    with pytest.raises(wv.WordvaneError, match="'form', 'lemma'"):
        read(path, column="stem")
    path.write_text(TREEBANK + "\n2 words", "utf-8")
    with pytest.raises(wv.WordvaneError, match="line 11"):
        read(path)


def test_json_is_known_without_a_suffix(tmp_path):
    (tmp_path / "wiki_00").write_text('{"id": "1", "text": "a b"}\n{"id": "2", "text": "c"}\n')
    for source in tmp_path, tmp_path / "wiki_00":
        assert read(source, column="text") == [["a", "b"], ["c"]]
        with pytest.raises(wv.WordvaneError, match=r"--column.*'id', 'text'"):
            read(source)


def test_json_arrays_of_texts_and_broken_ones(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps(["a b", "c"], indent=1), "utf-8")
    assert read(path, column="text") == [["a", "b"], ["c"]]
    path.write_text('\n[\n{"text": "a"},\n{"text" "b"}]')
    with pytest.raises(wv.WordvaneError, match="line 4, is not valid JSON"):
        read(path, column="text")


def test_bad_bytes_and_half_characters_can_be_read_past(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one\ncaf\xe9s two")
    (tmp_path / "a.jsonl").write_text('{"text": "one\\ncaf\\ud83ds two"}')
    for source, column in (tmp_path / "a.txt", None), (tmp_path / "a.jsonl", "text"):
        with pytest.raises(wv.WordvaneError, match='errors="replace"'):
            read(source, column=column)
        assert read(source, column=column, errors="replace") == [["one"], ["caf", "s", "two"]]
        assert read(source, column=column, errors="ignore") == [["one"], ["cafs", "two"]]
    (tmp_path / "a.txt").write_text("one two", encoding="utf-16")
    with pytest.raises(wv.WordvaneError, match="utf-16"):
        read(tmp_path / "a.txt", errors="replace")


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('<doc id="1" title="River">\n' + "the river floods " * 5000, "<doc"),
        ("__label__good hot tea", "__label__good"),
        ("hot tea __label__1\n" * 5, "__label__1"),
        ("a fine film.<br /><br />but long " * 3, "<br />"),
        ("the [[river]] floods [[Field|fields]] " * 3, "[[river]]"),
    ],
    ids=range(5),
)
def test_markup_warns(text, quoted):
    with pytest.warns(wv.WordvaneWarning) as caught:
        read([text])
    assert [quoted in str(warning.message) for warning in caught] == [True]


def test_a_mention_of_a_tag_and_sentence_marks_do_not_warn():
    assert read(["close it with </p> and <s> a </s> <unk> " + "b </s> " * 9])


def test_sentences_as_tokens_warn_but_titles_do_not():
    with pytest.warns(wv.WordvaneWarning, match="whole sentences.*join"):
        read([["The river floods the low fields.", "Farmers move uphill."]])
    titles = ["Toy Story (1995)", "Airplane!", "The Lord of the Rings (2001)", "Up"]
    assert read([titles]) == [titles]


@pytest.mark.parametrize(
    "footer", ["Total,,7\n", ",Grand total:,7\n,,\n", 'TOTAL,2,"1,500"\n\nSource: a survey,,\n']
)
def test_a_total_row_is_left_out_with_a_warning(tmp_path, footer):
    (tmp_path / "a.csv").write_text(f"user,item,n\n1,a,3\n1,b,4\n{footer}", "utf-8")
    for options, lines in ({}, [["a"], ["b"]]), ({"group_by": "user"}, [["a", "b"]]):
        with pytest.warns(wv.WordvaneWarning, match="line 4: left out"):
            assert read(tmp_path / "a.csv", column="item", **options) == lines


def test_total_as_a_value_is_kept(tmp_path):
    (path := tmp_path / "a.csv").write_text("firm,text\nTotal,a\nShell,total\nTotal,b\n")
    assert read(path, column="text") == [["a"], ["total"], ["b"]]
    path.write_text("firm,text\nShell,a\nTotal,b\n")
    with pytest.warns(wv.WordvaneWarning, match="'Total' was read as data"):
        assert read(path, column="text") == [["a"], ["b"]]


def test_workbooks(tmp_path):
    log = pd.DataFrame({"user": [1, 1], "item": [12, 7], "at": pd.to_datetime(["2024", "2023"])})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        log.to_excel(writer, sheet_name="May")
        log.to_excel(writer, sheet_name="June")
    columns = {"column": "item", "group_by": "user", "order_by": "at"}
    with pytest.raises(wv.WordvaneError, match=r"several sheets: 'May', 'June'.*sheet="):
        read(tmp_path, **columns)
    assert read(tmp_path, sheet="june", **columns) == [["7", "12"]]
    with pytest.raises(wv.WordvaneError, match=r"--column.*'user', 'item'"):
        read(tmp_path / "a.xlsx", sheet=1)


@pytest.mark.parametrize("dim", [2, 50])
def test_earlier_results_in_the_folder_are_not_read(tmp_path, dim):
    (tmp_path / "a.txt").write_text("tea costs 2.5\nmilk costs 1.5\n" * 5, "utf-8")
    before = wv.Corpus(tmp_path)
    vectors = wv.train(before, wv.SkipGram(dim=dim, epochs=1), checkpoint=tmp_path / "run")
    for name in "v.vec", "v.txt", "v.txt.gz", "v.bin", "v.tsv", "v.safetensors":
        wv.save(vectors, tmp_path / name)
    before.save(tmp_path / "saved.corpus")
    (tmp_path / "page.html").write_text('<head>\n<meta name="generator" content="wordvane 1">')
    with pytest.warns(wv.WordvaneWarning, match="Skipped files"):
        assert corpus_data(wv.Corpus(tmp_path)).fingerprint() == corpus_data(before).fingerprint()


def test_a_stored_study_is_no_table_of_the_corpus(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,tea\n")
    (tmp_path / "study.json").write_text('{"corpus_hash": "0123456789abcdef"}')
    with pytest.warns(wv.WordvaneWarning, match="other results.*study.json"):
        assert read(tmp_path, column="text") == [["tea"]]


def test_duplicates():
    texts = ["One two three.", "a b", "one two\nthree", "three two one", "a b"]
    assert read(texts, dedupe=True) == [
        ["one", "two", "three"],
        ["a", "b"],
        ["three", "two", "one"],
    ]


def test_the_shared_field_cases(shared):
    folder = shared / "cases/field"
    assert read(folder / "wiki_00", column="text")[2][1] == "café"
    assert read(folder / "nested.jsonl", column="post.text")[0][1] == "river"
    assert read(folder / "treebank.conllu")[0] == ["rivers", "flood", "fields"]
    assert read(folder / "treebank.conllu", column="lemma")[0] == ["river", "flood", "field"]
    assert read(folder / "one_bad_byte.txt", errors="replace")[-1][0] == "caf"
    assert read(folder / "soft_hyphen_at_line_end.txt") == [["the", "information", "came", "late"]]
    for name, column, message in [
        ("paragraph_lists.jsonl", "paragraphs", "whole sentences"),
        ("wiki_markup.txt", None, "<doc"),
        ("labelled.txt", None, "__label__"),
    ]:
        with pytest.warns(wv.WordvaneWarning, match=message):
            read(folder / name, column=column)
