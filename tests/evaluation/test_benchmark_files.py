"""Benchmarks as their authors publish them, and as people save them again."""

import numpy as np
import pytest

import wordvane as wv
from wordvane.evaluation.datasets import read_benchmark

PAIRS = [("cat", "dog", 7.5), ("sun", "moon", 6.0), ("cup", "law", 0.25), ("sea", "ocean", 9.0)]
QUESTIONS = [["man", "woman", "king", "queen"], ["go", "went", "see", "saw"]]


def read(tmp_path, text):
    (tmp_path / "benchmark.txt").write_bytes(text.encode())
    return read_benchmark(tmp_path / "benchmark.txt")


def lines(form):
    return "".join(
        form.format(a=a, b=b, r=rating, comma=str(rating).replace(".", ","), n=n)
        for n, (a, b, rating) in enumerate(PAIRS)
    )


@pytest.mark.parametrize(
    "text",
    [
        lines("{a}\t{b}\t{r}\n"),
        lines("  {a}   {b} {r} \n\n"),
        lines("{a}-n {b}-n {r}\n"),
        lines("{a}\t{b}\t{r}\t7\t8\t{n}\n"),
        lines("{a}|{b}|{r}\r"),
        lines('"{a}","{b}","{comma}"\n'),
        "# WordSim\n# Word 1\tWord 2\tHuman (mean)\n" + lines("{a}\t{b}\t{r}\n"),
        "\ufeffWord 1,Word 2,Human (mean)\r\n" + lines("{a},{b},{r}\r\n"),
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\n" + lines("{a}\t{b}\tN\t{r}\t4.5\n"),
        "My ratings;;\n;;\nword1;word2;score\n" + lines("{a};{b};{comma}\n;;\n"),
        "sep=;\n" + lines("{a};{b};{comma};;\n"),
        ",word1,word2,similarity\n" + lines("{n},{a},{b},{r}\n"),
        "score,word2,word1\n" + lines("{r},{b},{a}\n"),
        lines("{a},{b},{r}\n").replace("7.5", "７．５"),
        lines("h\t{a}\t{b}\t{r}\n"),
        lines("{a}\tNOUN\t{b}\tNOUN\t{r}\n"),
        lines("p{n},{a},{b},{r}\n"),
        lines("легко;{r};{a};{b}\n"),
        lines("{a},{b},{n},{r}\n"),
        lines("{r} {a} {b}\n"),
        "Word 1,Word 2,Human (mean),1,2\n" + lines("{a},{b},{r},3,4.5\n"),
        "Wort1;Wort2;1;2;Mittel\n" + lines("{a};{b};{r};{r};{r}\n"),
        "word1,word2,rater1_score,sd,mean\n" + lines("{a},{b},2,1,{r}\n"),
        "word1,word2,r1,r2\n" + lines("{a},{b},{r},NA\n"),
        ",0,1,2\n" + lines("{n},{a},{b},{r}\n"),
        "0,1,2\n" + lines("{a},{b},{r}\n"),
        '"","V1","V2","V3"\n' + lines('"{n}","{a}","{b}",{r}\n'),
        '"left" "right" "value"\n' + lines('"{n}" "{a}" "{b}" {r}\n'),
        "#word1\tword2\tscore\n// rated twice\n% in 2020\n" + lines("{a}\t{b}\t{r}\n"),
        lines("{a}，{b}，{r}\n"),
        lines('{{"word1": "{a}", "word2": "{b}", "score": {r}}}\n'),
    ],
)
def test_every_form_of_rated_pairs(tmp_path, text):
    found = read(tmp_path, text)
    assert [(*pair, r) for pair, r in zip(found.items, found.ratings, strict=True)] == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        ": family\nman woman king queen\n: past\ngo went see saw\n",
        "\ufeff: family\r\nman\twoman\tking\tqueen\r\n\r\n: past\r\ngo\twent\tsee\tsaw",
        "My questions\n: family;;;\nman;woman;king;queen\n: past;;;\ngo;went;see;saw\n",
        "section,a,b,c,d\nfamily,man,woman,king,queen\npast,go,went,see,saw\n",
        "answer,B,A,C,type\nqueen,woman,man,king,family\nsaw,went,go,see,past\n",
    ],
)
def test_every_form_of_analogies(tmp_path, text):
    found = read(tmp_path, text)
    assert (found.items, found.sections) == (QUESTIONS, ["family", "past"])


@pytest.mark.parametrize(
    "form",
    [
        "0,{}\n1,{}\n",
        "{},1\n{},2\n",
        "q7,{}\nq9,{}\n",
        ",0,1,2,3\n0,{}\n1,{}\n",
        '"","one","two","three","four"\n"1",{}\n"2",{}\n',
        "V1,V2,V3,V4\n{}\n{}\n",
        "mixed,{}\nmixed,{}\n",
        "My own questions\n{}\n{}\n",
    ],
)
def test_analogies_beside_numbers_and_labels(tmp_path, form):
    assert read(tmp_path, form.format(*map(",".join, QUESTIONS))).items == QUESTIONS


def test_single_raters_are_averaged(tmp_path):
    assert read(tmp_path, "word1,word2,1,2\ncat,dog,7,8\nsun,law,2,1\n").ratings == [7.5, 1.5]


@pytest.mark.parametrize("last", ["Total,,22.75", "Total,4", "Mean,,5.69"])
def test_a_total_is_no_pair(tmp_path, last):
    with pytest.warns(wv.WordvaneWarning, match="line 5: left out '.*', as a total"):
        assert len(read(tmp_path, lines("{a},{b},{r}\n") + last).items) == len(PAIRS)


def test_bats_accepts_any_answer_and_has_a_section_for_each_file(tmp_path):
    words = ["car", "bus", "cat", "cars", "busses", "cats", "buses"]
    matrix = np.vstack([np.eye(4)[:3], np.eye(4)[:3] + np.eye(4)[3], -np.ones(4)])
    vectors, folder = wv.Vectors(words, matrix), tmp_path / "bats"
    (folder / "nouns").mkdir(parents=True)
    (folder / "nouns/plural.txt").write_text("car\tcars\nbus\tbusen/busses/buses\ncat\tcats\n")
    (folder / "wrong.txt").write_text("Odd ones\ncar\tcats\ncat\tbuses/bus\n")
    (folder / "README.txt").write_text("What these are.")
    result = wv.evaluate(vectors, folder / "nouns/plural.txt")
    assert (result.score, result.answered, result.missing) == (1, 6, ("busen",))
    result = wv.evaluate(vectors, f"{folder}/")
    assert (result.benchmark, result.sections) == (
        "bats",
        (("plural", 1, 6, 6), ("wrong", 0, 2, 2)),
    )


def test_a_zero_row_is_missing(tmp_path):
    vectors = wv.Vectors(list("abcde"), [[1, 0], [1, 1], [0, 1], [-1, 1], [0, 0]])
    (tmp_path / "pairs.txt").write_text("a b 3\na c 2\na d 1\na e 9\n")
    result = wv.evaluate(vectors, tmp_path / "pairs.txt")
    assert (result.score, result.missing) == (1, ("e",))


def test_integer_ids_are_words(tmp_path):
    assert read(tmp_path, "11,12,0.5\n13,14,2.5\n").items == [["11", "12"], ["13", "14"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows for a benchmark"),
        ("cat\ndog\n", "not a benchmark"),
        (": family\n", "no analogy questions"),
        (": family\nman woman king queen\nman woman king\n", "line 3"),
        (lines("{a},{b},{r}\n") + "cup,mug,high\n", "line 5"),
        ("word1,word2,score\ncup,mug,high\n" + lines("{a},{b},{r}\n"), "line 2"),
        (lines("{a},{b},{comma}\n"), "may be one rating or two"),
    ],
)
def test_faults_name_the_line_or_the_cause(tmp_path, text, cause):
    with pytest.raises(wv.WordvaneError, match=cause):
        read(tmp_path, text)


def test_a_choice_among_ratings_is_noted(tmp_path):
    with pytest.warns(wv.WordvaneWarning, match="The first, 'similarity'"):
        found = read(tmp_path, "w1,w2,similarity,relatedness\n" + lines("{a},{b},{r},1.5\n"))
    assert found.ratings == [rating for *_, rating in PAIRS]


@pytest.mark.parametrize("first", ["cup,mug,n/a", "cup,mug,"])
def test_a_first_row_without_a_rating_is_noted(tmp_path, first):
    with pytest.warns(wv.WordvaneWarning, match="no rating: 'cup/mug'"):
        assert len(read(tmp_path, f"{first}\n" + lines("{a},{b},{r}\n")).items) == len(PAIRS)


def test_ordinals_are_a_header_only_before_an_answer(tmp_path):
    rest = "".join(" ".join(question) + "\n" for question in QUESTIONS)
    assert read(tmp_path, "First Second Third Answer\n" + rest).items == QUESTIONS
    assert len(read(tmp_path, "first second third fourth\n" + rest).items) == 3
