"""Finding the separator, the header and the totals, for a corpus and for a small table alike."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from corpus.decoding import read

import wordvane as wv
from wordvane.inputs import as_table, is_column, is_table, read_cells

ROWS = "1,30,red tea\n2,41,hot pie\n"
IDS = ",".join('"{""ImportId"":""%s""}"' % name for name in "abc")  # noqa: UP031


def column(table, name):
    return table.columns[table.place(name)]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="a.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        f"id,age,text\n{ROWS}",
        f"Text\n\nid,age,text\n{ROWS}",
        f"# Exported: 2020-08-08\nid,age,text\n{ROWS}",
        f"Rows,2\nBy,us\n\nid,age,text\n{ROWS}",
        f"Person,,Answer\nid,age,text\n{ROWS}",
        f"id,age,text\n,(years),\n{ROWS}",
        f"id,age,text\nID,Age?,Why?\n{IDS}\n{ROWS}",
        f"```csv\nid,age,text\n{ROWS}```\n",
        f"id,age,text\n{ROWS}".replace(",", "|"),
        f"id,age,text\n{ROWS}".replace(",", "::"),
    ],
)
def test_every_reader_finds_the_same_table(saved, text):
    path = saved(text)
    assert read(path, column="text") == read(path, column=3) == [["red", "tea"], ["hot", "pie"]]
    assert as_table(path).to_pydict() == {
        "id": [1, 2],
        "age": [30, 41],
        "text": ["red tea", "hot pie"],
    }
    assert column(read_cells(path), "age") == ["30", "41"]


@pytest.mark.parametrize(
    "text",
    [
        ",type,text\n0,text,cut the tax\n",
        'id,text\n1,"cut\nthe, text, tax"\n',
        'id;text\n1;"cut\nthe, text, tax"\n',
    ],
)
def test_the_header_is_the_first_row_that_can_be_one(saved, text):
    assert [word for line in read(saved(text), column="text") for word in line][:2] == [
        "cut",
        "the",
    ]
    with pytest.raises(wv.WordvaneError, match="no column 'text'"):
        read(saved(text.replace("text\n", "body\n", 1)), column="text")


def test_two_rows_of_headings_are_joined(saved):
    table = read_cells(saved("Word,AROU,,VAL,\n,M,SD,M,SD\nkind,1.7,1.0,8.1,0.1\n"))
    assert table.header == ["Word", "AROU M", "AROU SD", "VAL M", "VAL SD"]
    assert column(table, "val m") == column(table, "VAL") == ["8.1"]


@pytest.mark.parametrize("second", ["Your id,Your age?,why", ",Response,why"])
def test_a_second_row_of_words_is_a_heading_unless_the_row_is_given(saved, second):
    path = saved(f"id,age,text\n{second}\n{ROWS}")
    with pytest.warns(wv.WordvaneWarning, match=r"line 2, has words.*header=1"):
        assert len(read(path, column="text")) == 2
    assert read(path, column="text", header=1)[0] == ["why"]


@pytest.mark.parametrize(
    "text", ["1,a;b\n2,c;d\n", 'x,"a;b"\ny,"c;d"\n', "1;a,b\n2;c,d\n", "x\ta,b\ny\tc,d\n"]
)
def test_the_separator_of_a_table_without_a_header(saved, text):
    assert read(saved(text), column=2, header=False) == [["a", "b"], ["c", "d"]]


def test_a_row_may_begin_like_a_comment(saved):
    table = read_cells(saved("a,b,1\n% of what,c,2\n# so, far, so good\n# cats,d,3\n"))
    assert column(table, 1) == ["a", "% of what"]


@pytest.mark.parametrize("rows", ["% of us,b,1\nc,d,2\ne,f,3\n", "a,b\n% of us,d\n-- or not,f\n"])
def test_a_row_that_begins_with_a_percent_sign_stays(saved, rows):
    assert [",".join(row.cells) for row in read_cells(saved(rows)).rows] == rows.splitlines()


@pytest.mark.parametrize(
    "top",
    [
        "ResponseId,age,text\nResponse ID,Your age,why\nR_1,30,a\nR_2,41,b\n",
        "id,Q2,text\nwho,How old are you?,why\nR_1,30,a\nR_2,41,b\n",
        "Q1,Q2,text\nWhich side?,Which town?,why\nLeft,Ely,a\nRight,Rye,b\n",
    ],
)
def test_the_questions_of_a_survey_are_no_respondent(saved, top):
    with pytest.warns(wv.WordvaneWarning, match="line 2, has words"):
        assert read(saved(top), column="text") == [["a"], ["b"]]


@pytest.mark.parametrize("header", ["title,text", "q1,q2,text"])
def test_questions_may_be_data(saved, header):
    rows = ["Why?,Who?,a", "How?,When?,b"] if "q1" in header else ["Why?,a?", "Tea,b"]
    assert read(saved("\n".join([header, *rows])), column="text") == [["a"], ["b"]]


def test_an_unnamed_column_and_an_odd_answer_make_no_header(saved):
    path = saved("name,text,,year\nAnn,a,x,unknown\nBo,b,y,1990\nCy,c,z,1991\n")
    assert read(path, column="text") == [["a"], ["b"], ["c"]]


def test_one_odd_answer_is_no_second_header(saved):
    path = saved("age,text\nthirty,a\n41,b\n52,c\n")
    assert read(path, column="text") == [["a"], ["b"], ["c"]]


def test_a_stray_quotation_mark_between_bars_is_text(saved):
    path = saved('id|text\n1|a\n2|"b\n3|c\n4|d"\n', "a.txt")
    assert read(path, column="text") == [["a"], ["b"], ["c"], ["d"]]


def test_positions_count_from_one(saved):
    log = saved(
        "7,2014-04-07T10:54:09Z,502\n7,2014-04-07T10:51:09Z,501\n8,2014-04-08T10:00:00Z,9\n"
    )
    for header in False, None:
        found = read(log, header=header, column=3, group_by=1, order_by=2)
        assert found == [["501", "502"], ["9"]]
    with pytest.raises(wv.WordvaneError, match=r"no column 0.*count from 1"):
        read(log, header=False, column=0)
    with pytest.raises(wv.WordvaneError, match=r"no column 'item'.*header=False"):
        read(log, column="item")


def test_a_header_that_nothing_shows_is_asked_about(saved):
    path = saved("who\twhat\nann\tred tea\n")
    with pytest.raises(wv.WordvaneError, match="may be a header or data"):
        read(path, column=2)
    assert read(path, column=2, header=True) == read(path, column=2, header=1) == [["red", "tea"]]
    assert read(path, column=2, header=False) == [["what"], ["red", "tea"]]
    with pytest.raises(wv.WordvaneError, match="number from 1"):
        read(path, column=2, header=0)


def test_a_first_edge_is_not_taken_for_numbered_columns(saved):
    assert len(read_cells(saved("0,1\n0,2\n1,2\n")).rows) == 3


@pytest.mark.parametrize("last", ["Total,3", "TOTAL:,3\nMean,1.5", "合計,3"])
def test_a_total_is_no_row(saved, last):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        assert column(read_cells(saved(f"word,n\ncat,1\ndog,2\n{last}\n")), 1) == ["cat", "dog"]


def test_a_word_whose_rating_is_the_mean_stays(saved):
    assert column(read_cells(saved("kind,3\ncruel,1\nmean,2\n")), 1) == ["kind", "cruel", "mean"]


def test_cells_stay_text_in_every_container(saved, tmp_path):
    frame = pd.DataFrame({"word": ["007", "NA", "1.10"], "n": [1, 2, 3]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_csv(tmp_path / "a.csv.gz")
    for orient in "records", "split", "columns", "index", "table":
        saved(frame.to_json(orient=orient), f"{orient}.json")
    saved(json.dumps(frame.to_dict("list")), "lists.json")
    for source in frame, frame.to_dict("records"), *tmp_path.iterdir():
        assert column(read_cells(source), "word") == ["007", "NA", "1.10"], source
        assert as_table(source, text=["word"])["word"].to_pylist() == ["007", "NA", "1.10"], source


def test_a_result_is_a_table():
    passages = wv.Corpus(["cut the tax on tea"], min_count=1).passages("tax", window=1)
    assert as_table(passages, columns=["word"]).to_pydict() == {"word": ["tax"]}
    assert read(passages, column="after") == [["on"]]
    frame = pd.DataFrame({"a": [1]})
    things = [passages, frame, [{"a": 1}], frame["a"], {"a": [1]}, "a.csv", ["a"]]
    assert list(map(is_table, things)) == [True] * 3 + [False] * 4
    assert [thing for thing in things if is_column(thing)] == [things[3]]


def test_a_text_file_needs_no_arrow(saved):
    code = (
        "import sys; from wordvane.inputs import read_cells; "
        "assert read_cells(sys.argv[1]).header; assert 'pyarrow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, saved("word,n\ncat,1\n")], check=True)


def test_a_total_does_not_make_a_header_of_the_first_pair(saved):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        assert len(read_cells(saved("he,she\nman,woman\nboy,girl\nTotal,3\n")).rows) == 3


def test_a_mean_at_the_foot_is_known_by_its_figure(saved):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        assert column(read_cells(saved("Kind,8\nCruel,2\nMean,5\n")), 1) == ["Kind", "Cruel"]
    with pytest.warns(wv.WordvaneWarning, match="read as data"):
        assert len(read_cells(saved("Kind,8\nCruel,2\nMean,3\n")).rows) == 3


def test_the_row_numbers_of_a_subset_in_r(saved):
    path = saved('"text" "n"\n"9" "red tea" 1\n"4" "hot pie" 2\n', "a.txt")
    assert read(path, column="text") == [["red", "tea"], ["hot", "pie"]]
