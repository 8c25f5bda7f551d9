import csv
import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus.decoding import documents_of, read
from hypothesis import given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import corpus_data

TEXTS = ['He said "hi", twice', None, "two\nlines; here", "", "Café\tnoir"]
DOCUMENTS = [[["he", "said", "hi", "twice"]], [["two"], ["lines", "here"]], [["café", "noir"]]]
FRAME = pd.DataFrame({"id": range(5), "text": TEXTS}, index=[9, 7, 5, 3, 1])
ARROW = pa.table({"id": range(5), "text": TEXTS})
CSV = FRAME.to_csv(index=False)
JSON_LINES = FRAME.to_json(orient="records", lines=True)


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file, row_group_size=2)
    return file.getvalue()


FILES = {
    "plain.csv": CSV.encode(),
    "windows.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.csv": CSV.replace("\n", "\r").encode(),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";").encode(),
    "indexed.csv": FRAME.to_csv(quoting=csv.QUOTE_ALL).encode(),
    "titled.csv": f"Survey text, 2024\n,\n{CSV}\n,\n".encode(),
    "hinted.csv": f"sep=,\n{CSV}".encode(),
    "padded.csv": CSV.replace("id,text", "ID , Text ").encode(),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "misnamed.txt": CSV.encode(),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSON_LINES.encode(),
    "windows.jsonl": JSON_LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "array.json": FRAME.to_json(orient="records").encode(),
    "table.parquet": parquet(ARROW),
    "table.parquet.gz": gzip.compress(parquet(ARROW)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_one_document_a_row(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert documents_of(wv.Corpus(tmp_path / name, column="text", min_count=1)) == DOCUMENTS


@pytest.mark.parametrize(
    ("source", "column"),
    [
        (FRAME, "text"),
        (FRAME["text"], None),
        (FRAME["text"].astype("category"), None),
        (FRAME["text"].astype(object), None),
        (ARROW, "text"),
        (ARROW.to_batches()[0], "text"),
        (ARROW["text"], None),
        (pa.array(TEXTS), None),
        (ARROW.to_pylist(), "text"),
        (ARROW.to_pydict(), "text"),
        (FRAME.to_dict("records"), "text"),
    ],
)
def test_a_table_in_memory_gives_one_document_a_row(source, column):
    assert documents_of(wv.Corpus(source, column=column, min_count=1)) == DOCUMENTS


def test_a_column_of_lists_holds_tokens(tmp_path):
    baskets = [None, ["SKU-1/XL", "b c"], [], ["b c"]]
    (tmp_path / "a.jsonl").write_text(
        "\n".join(json.dumps({"x": cell}) for cell in baskets), "utf-8"
    )
    for source in tmp_path / "a.jsonl", pd.DataFrame({"x": baskets}), pa.table({"x": baskets}):
        assert read(source, column="x") == [baskets[1], baskets[3]]


@given(
    rows=st.lists(st.tuples(*[st.text('ab ,;|"\n\t', max_size=8)] * 2), max_size=6),
    separator=st.sampled_from(",;|"),
)
def test_whatever_csv_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [("1", "first"), *rows]
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    assert read(path, column="text") == read([text for _, text in rows])


def test_quotation_marks_in_unquoted_tsv_swallow_nothing(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"open a\n2\tb c\n3\tclose"\n4\t"d" e\n')
    assert read(tmp_path / "a.tsv", column="text") == read(["open a", "b c", "close", "d e"])


def test_a_very_long_cell(tmp_path):
    (tmp_path / "a.csv").write_text(
        'id,text\n1,"' + "word, " * 100_000 + '"\n2,' + "b " * 100_000, "utf-8"
    )
    limit = csv.field_size_limit()
    assert wv.Corpus(tmp_path / "a.csv", column="text").counts.tolist() == [100_000] * 2
    assert csv.field_size_limit() == limit


def test_a_folder_of_tables(tmp_path):
    for name in "plain.csv", "table.parquet":
        (tmp_path / name).write_bytes(FILES[name])
    assert (
        corpus_data(
            wv.Corpus(tmp_path, column="text", min_count=1, documents="files")
        ).document_count
        == 2
    )
    (tmp_path / "README.md").write_text("About these")
    with pytest.warns(wv.WordvaneWarning, match="README"):
        assert documents_of(wv.Corpus(tmp_path, column="text", min_count=1)) == DOCUMENTS * 2


@pytest.mark.parametrize("column", ["body", None])
@pytest.mark.parametrize("name", ["plain.csv", "tabs.tsv", "lines.jsonl", "table.parquet", None])
def test_a_wrong_column_lists_the_right_ones(tmp_path, name, column):
    if name:
        (tmp_path / name).write_bytes(FILES[name])
    with pytest.raises(wv.WordvaneError, match="columns are 'id', 'text'"):
        wv.Corpus(tmp_path / name if name else FRAME, column=column)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b'id,text\n1,a\n2,"b\n3,c\n', "line 3, has a quotation"),
        ("a.csv", b"id,text\n1,a\n2,b, c\n", "line 3, has 3 cells"),
        ("a.csv", b"text,text\na,b\n", "several columns"),
        ("a.csv", b"id,text\n", "corpus is empty"),
        ("a.csv", b"id,text\n1,caf\xe9\n", "line 2, is not UTF-8"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2, is not a whole JSON"),
        ("a.jsonl", b'{"text": "a"}\n{"text": {"b": 1}}\n', "row 2"),
        ("a.parquet", FILES["table.parquet"][:-20], "damaged Parquet"),
        ("a.xlsx", b"PK", "CSV"),
    ],
    ids=range(9),
)
def test_bad_tables_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Corpus(tmp_path / name, column="text")


def test_short_rows_warn(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,stars\n1,a b,5\n2,c\n")
    with pytest.warns(wv.WordvaneWarning, match="line 3"):
        assert read(tmp_path / "a.csv", column="text") == [["a", "b"], ["c"]]
