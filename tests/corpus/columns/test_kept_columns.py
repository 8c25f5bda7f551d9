import csv
import datetime
import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus.decoding import documents_of
from hypothesis import assume, given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import corpus_data, corpus_of, pooled, splitting

FRAME = pd.DataFrame(
    {
        "party": ["D", "R", "D", None, "R", "R"],
        "text": [None, "new york\ntax", "?!", "tax", "", "new york"],
        "year": [1, 1950, 2, None, 3, 1990],
        "score": [0.0, -0.5, 0.0, 1.25, 0.0, 2.0],
    }
)
ROWS = [
    {"party": "R", "year": 1950, "score": -0.5},
    {"party": None, "year": None, "score": 1.25},
    {"party": "R", "year": 1990, "score": 2.0},
]
DOCUMENTS = [[["new", "york"], ["tax"]], [["tax"]], [["new", "york"]]]


def read(source, **options):
    return wv.Corpus(source, **{"column": "text", "keep_columns": True, "min_count": 1, **options})


def workbook(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["Speeches"]}).to_excel(writer, sheet_name="Notes")
        FRAME.to_excel(writer, sheet_name="Data", startrow=2, startcol=1, index=False)


WRITERS = {
    "pandas.csv": FRAME.to_csv,
    "r.csv": lambda path: FRAME.to_csv(path, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC),
    "r.txt": lambda path: FRAME.set_axis(list("123456")).to_csv(
        path, sep="\t", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "german.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", index=False),
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "array.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "columns.json": FRAME.to_json,
    "index.json": lambda path: FRAME.to_json(path, orient="index"),
    "nan.json": lambda path: path.write_text(json.dumps({"data": FRAME.to_dict("records")})),
    "jq.json": lambda path: path.write_text(
        "\n".join(json.dumps(record, indent=1) for record in FRAME.to_dict("records"))
    ),
    "table.parquet": FRAME.set_axis([9, 3, 4, 1, 0, 7]).to_parquet,
    "book.xlsx": workbook,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_typed_rows(tmp_path, name):
    WRITERS[name](tmp_path / name)
    if name == "r.csv":  # R leaves an empty text empty
        text = (tmp_path / name).read_text("utf-8").replace('"D","NA"', '"D",""')
        (tmp_path / name).write_text(text)
    corpus = read(tmp_path / name)
    assert documents_of(corpus) == DOCUMENTS
    assert corpus.table.to_pylist() == ROWS
    assert corpus.table.schema.types == [pa.string(), pa.int64(), pa.float64()]


@pytest.mark.parametrize(
    "source",
    [
        FRAME,
        FRAME.astype({"party": "category", "text": "category"}),
        FRAME.set_index("party")[["text", "year", "score"]],
        pa.table(FRAME),
        pl.from_arrow(pa.table(FRAME)).with_columns(pl.col("party", "text").cast(pl.Categorical)),
        pl.from_arrow(pa.table(FRAME)).with_columns(pl.col("party").cast(pl.Enum(["R", "D"]))),
        FRAME.to_dict("records"),
        pa.table(FRAME).to_pydict(),
    ],
    ids=range(8),
)
def test_tables_in_memory_give_the_same_rows(source):
    corpus = read(source)
    assert (documents_of(corpus), corpus.table.to_pylist()) == (DOCUMENTS, ROWS)
    assert read(source, keep_columns="year").table.column_names == ["year"]


def test_polars_columns_of_categories():
    texts = pl.Series(["a b", None, "b"], dtype=pl.Categorical)
    assert wv.Corpus(texts, min_count=1).words == ("b", "a")
    baskets = pl.Series([["x", "y"], ["y"]], dtype=pl.List(pl.Categorical))
    assert wv.Corpus(baskets, min_count=1).words == ("y", "x")


def test_rows_stay_aligned_through_everything(tmp_path):
    twice = pd.concat([FRAME, FRAME.assign(party="X")])
    corpus = read(twice, dedupe=True, phrases=["new york"])
    corpus.save(tmp_path / "saved")
    for same in corpus, wv.Corpus.open(tmp_path / "saved"):
        assert documents_of(same) == [[["new_york"], ["tax"]], [["tax"]], [["new_york"]]]
        assert same.table.to_pylist() == ROWS
    assert wv.Corpus(tmp_path / "saved", keep_columns=["year"]).table.column_names == ["year"]
    assert read(FRAME, documents="lines").table.to_pylist() == [ROWS[0], *ROWS]
    assert corpus_of(corpus_data(corpus).with_documents([2, 2, 0])).table.to_pylist() == [
        ROWS[2],
        ROWS[2],
        ROWS[0],
    ]
    pool = pooled([corpus_data(corpus), corpus_data(read(FRAME, keep_columns="year"))])
    assert pool.table.to_pydict() == {"year": [1950, None, 1990] * 2}


@given(
    tables=st.lists(
        st.lists(st.none() | st.text("ab \n.-", max_size=5), max_size=5), min_size=1, max_size=3
    ),
    documents=st.sampled_from([None, "lines"]),
)
def test_each_document_has_its_own_row(tmp_path_factory, tables, documents):
    folder, texts = tmp_path_factory.mktemp("tables"), []
    for number, table in enumerate(tables):
        records = [{"text": text, "n": len(texts) + at} for at, text in enumerate(table)]
        (folder / f"{number}.json").write_text(json.dumps(records))
        texts += table
    parts = [(t or "").split("\n") if documents else [t or ""] for t in texts]
    expected = [n for n, own in enumerate(parts) for part in own if wv.Tokenizer()(part)]
    assume(expected)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "BLOCK_BYTES", 4)
        patch.setattr("wordvane.corpus.stream.BLOCK_TOKENS", 3)
        assert read(folder, documents=documents).table["n"].to_pylist() == expected


def test_without_kept_columns_the_table_has_only_rows():
    corpus = read(FRAME, keep_columns=None)
    assert corpus.table.shape == (3, 0)
    with pytest.raises(wv.WordvaneError, match=r"keep_columns=\['party'\]"):
        corpus.split("party")
    with pytest.raises(wv.WordvaneError, match="columns are 'party', 'text'"):
        read(FRAME, keep_columns=["speaker"])
    with pytest.raises(wv.WordvaneError, match="table="):
        wv.Corpus(["a b"], keep_columns=["party"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["007", "12"], ["007", "12"]),
        (["1", "2.5", "NA"], [1.0, 2.5, None]),
        (["TRUE", "False"], [True, False]),
        (["2020-01-31", ""], [datetime.date(2020, 1, 31), None]),
        (["1", "x"], ["1", "x"]),
        (["1234567890123456789012", "1"], ["1234567890123456789012", "1"]),
    ],
)
def test_a_csv_column_is_typed_by_all_its_cells(tmp_path, cells, values):
    (tmp_path / "a.csv").write_text("x,text\n" + "".join(f"{cell},a\n" for cell in cells))
    assert read(tmp_path / "a.csv").table["x"].to_pylist() == values


def test_fields_may_be_nested_absent_or_mixed(tmp_path):
    records = [
        {"post": {"text": "a", "user": {"name": "x"}}, "id": 1},
        {"post": {"text": "b", "user": {"name": None}}, "id": 2},
    ]
    (tmp_path / "posts").write_text("\n".join(map(json.dumps, records)))
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    in_memory = records, pd.DataFrame(records), pl.DataFrame(records)
    for source in tmp_path / "posts", tmp_path / "a.parquet", *in_memory:
        corpus = read(source, column="post.text")
        assert corpus.words == ("a", "b")
        assert corpus.table.to_pydict() == {"post.user.name": ["x", None], "id": [1, 2]}
        with pytest.raises(wv.WordvaneError, match=r"'post\.text'"):
            read(source, column="post.body")
    mixed = read([{"text": "a", "x": 1}, {"text": "b", "x": "two", "y": [1]}])
    assert mixed.table.to_pydict() == {"x": ["1", "two"], "y": [None, "[1]"]}


def test_hive_partitions_are_columns(tmp_path):
    table = pa.table(
        {"text": ["a", "b", "c"], "year": [2020, 2021, None], "who": ["x y", "z", "z"]}
    )
    pq.write_to_dataset(table, tmp_path, partition_cols=["year", "who"])
    (tmp_path / "_SUCCESS").touch()
    assert read(tmp_path).table.equals(table.drop_columns("text"))
    assert read(tmp_path, keep_columns="Year").select({"year": 2021}).words == ("b",)
    assert documents_of(read(tmp_path, group_by="who", keep_columns=None)) == [
        [["a"]],
        [["b", "c"]],
    ]


def test_a_group_of_events_keeps_what_is_constant_in_it():
    log = {
        "user": [1, None, 2, 1],
        "text": list("abcd"),
        "land": list("xqyx"),
        "cost": [1, 2, 3, 4],
    }
    with pytest.warns(wv.WordvaneWarning, match="Left out"):
        corpus = read(log, group_by="user")
    assert corpus.table.to_pydict() == {"user": [1, 2], "land": ["x", "y"]}
    with pytest.raises(wv.WordvaneError, match="'cost' varies within a group"):
        read(log, group_by="land", keep_columns="cost")


@pytest.fixture
def folder(tmp_path):
    for name, text in {"1990/a.txt": "one", "1990/empty.txt": "", "2000/b.txt": "two"}.items():
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(text)
    return tmp_path / "texts"


@pytest.mark.parametrize(
    "names",
    [
        ["2000/b.txt", "1990/empty.txt", "1990/a.txt"],
        ["b.txt", "empty.txt", "a.txt"],
        ["B", "empty", "a"],
        [rf"C:\old\{name}.txt" for name in (r"2000\b", r"1990\empty", r"1990\a")],
    ],
)
def test_a_table_describes_files(folder, names):
    table = pd.DataFrame({"party": ["R", "X", "D"], "File": names})
    (folder / "about.csv").write_text("Speeches\n\n" + table.to_csv(index=False))
    expected = {"file": ["1990/a.txt", "2000/b.txt"], "party": ["D", "R"]}
    assert wv.Corpus(folder, table=folder / "about.csv", min_count=1).table.to_pydict() == expected
    (folder / "about.csv").unlink()
    assert wv.Corpus(folder, table=table, min_count=1).table.to_pydict() == expected
    later = wv.Corpus(wv.Corpus(folder, min_count=1), table=table)
    assert later.table.to_pydict() == expected


def test_a_table_that_does_not_fit_is_named(folder):
    for table, message in [
        ({"name": ["a.txt"]}, "needs a column 'file'"),
        ({"file": ["c.txt"]}, "names none of the files"),
        ({"file": ["a.txt", "a.txt"]}, "several rows"),
    ]:
        with pytest.raises(wv.WordvaneError, match=message):
            wv.Corpus(folder, table=table, min_count=1)
    with pytest.warns(wv.WordvaneWarning, match="no row in the table.*b.txt"):
        corpus = wv.Corpus(folder, table={"file": ["a.txt"], "n": [1]}, min_count=1)
    assert corpus.table["n"].to_pylist() == [1, None]
    (folder / "2000/a.txt").write_text("three")
    with pytest.raises(wv.WordvaneError, match="fits both"):
        wv.Corpus(folder, table={"file": ["a.txt"]}, min_count=1)


def test_a_table_describes_texts_in_order():
    for texts in FRAME["text"], list(FRAME["text"].fillna("")):
        corpus = wv.Corpus(texts, table=FRAME.drop(columns="text"), min_count=1)
        assert corpus.table.to_pylist() == ROWS
        with pytest.raises(wv.WordvaneError, match="2 rows for 6 texts"):
            wv.Corpus(texts, table=FRAME[:2], min_count=1)
