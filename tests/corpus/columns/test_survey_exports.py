"""Tables of short answers, whose gaps and labels are easily mistaken for something else."""

import numpy as np
import pandas as pd
import pytest

import wordvane as wv

VECTORS = wv.Vectors(["good", "bad", "na", "none"], [[1, 0], [-1, 0], [1, 1], [0, 1]])
AXIS = wv.Axis(VECTORS, "good", "bad", name="tone")


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text)
    return wv.Corpus(tmp_path / "t.csv", column="text", keep_columns=True, min_count=1, **options)


def test_a_gap_has_no_score_and_every_row_keeps_its_number(tmp_path):
    corpus = read(tmp_path, "id,text\n1,good\n2,NA\n,\n4,None\n5,bad\n,\n,\n")
    rows = wv.score_documents(VECTORS, corpus, AXIS).rows()
    found = [(row["document"], row["id"], row["tone"]) for row in rows]
    assert found == [(0, 1, 1), (1, 2, None), (2, None, None), (3, 4, 0), (4, 5, -1)]


def test_blank_rows_go_with_the_total_below_them(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="as a total"):
        corpus = read(tmp_path, "text,n\ngood,1\nbad,2\n,\nTotal,3\n")
    assert len(wv.score_documents(VECTORS, corpus, AXIS).rows()) == 2


@pytest.mark.parametrize(("row", "read_as"), [(",", None), ("so,", "NA")])
def test_an_empty_cell_shows_that_na_is_a_label_but_a_blank_row_does_not(tmp_path, row, read_as):
    table = read(tmp_path, f"text,region\ngood,NA\n{row}\nbad,Europe\n").table
    assert table["region"][0].as_py() == read_as


def test_none_is_a_label_whatever_other_columns_hold(tmp_path):
    table = read(tmp_path, "text,religion,kids\ngood,None,2\nbad,Catholic,None\n").table
    assert table.to_pydict() == {"religion": ["None", "Catholic"], "kids": [2, None]}


def test_named_months_are_in_the_order_of_time(tmp_path):
    corpus = read(tmp_path, "text,month\ngood,Apr 2020\nbad,February 2021\ngood,Jan 2020\n")
    assert list(corpus.split("month")) == ["Jan 2020", "Apr 2020", "February 2021"]
    assert corpus.select("month>Jan 2020").table.num_rows == 2


def test_conditions_on_labels_do_not_guess(tmp_path):
    corpus = read(tmp_path, 'text,view,pay\ngood,Agree,"$5,000+"\nbad,Disagree,low\n')
    with pytest.raises(wv.WordvaneError, match="no order but the alphabet's"):
        corpus.select("view>=Agree")
    with pytest.raises(wv.WordvaneError, match="needs quotation marks"):
        corpus.select("pay=$5,000+")
    assert corpus.select('pay="$5,000+"').words == ("good",)
    genres = read(tmp_path, 'text,genre\ngood,Comedy\nbad,Drama\nnone,"Comedy,Drama"\n')
    assert genres.select("genre=Comedy,Drama").words == ("bad", "good")


def test_blank_rows_of_a_table_that_describes_texts_are_no_rows(tmp_path):
    (tmp_path / "about.csv").write_text("id,year\n1,1990\n,\n2,1991\n")
    corpus = wv.Corpus(["good", "bad"], table=tmp_path / "about.csv", min_count=1)
    assert corpus.table["year"].to_pylist() == [1990, 1991]


def test_no_answer_at_the_edge_of_a_wave_decides_the_slope():
    rng, waves = np.random.default_rng(0), np.repeat([1, 2, 3], [751, 748, 747])
    days = 700 * waves + np.sort(rng.random(len(waves))) * 50
    texts = [" ".join(rng.choice(["good", "bad"], 2)) for _ in waves]
    table = pd.DataFrame({"text": texts, "wave": waves, "date": pd.to_datetime(days, unit="D")})

    def slope(row, text):
        changed = table.assign(text=table.text.mask(table.index == row, text))
        corpus = wv.Corpus(changed, column="text", keep_columns=True)
        return wv.regress(corpus, VECTORS, None, on="wave", along=AXIS).terms[0].estimate

    for row in 750, 751, 1498, 1499:
        assert abs(slope(row, "good") - slope(row, "bad")) < 0.01


def test_an_axiss_own_table_is_not_taken_for_pairs(tmp_path):
    poles = wv.Axis(VECTORS, ["good", "na"], ["bad", "none"])
    pd.DataFrame(poles.rows()).to_csv(tmp_path / "axis.csv", index=False)
    with pytest.raises(wv.WordvaneError, match="labels 'first', 'second', and not pairs"):
        wv.Axis.from_pairs(VECTORS, tmp_path / "axis.csv")


def test_phrases_that_the_vectors_lack_are_pointed_out():
    phrases = wv.Phrases(include=["good bad"], passes=0)
    corpus = wv.Corpus(["good bad good good"] * 5, phrases=phrases)
    with pytest.warns(wv.WordvaneWarning, match="such as 'good_bad'"):
        wv.score_documents(VECTORS, corpus, AXIS)
