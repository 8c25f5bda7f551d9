from xml.etree import ElementTree

import pytest
from matplotlib.image import imread

import wordvane as wv
from wordvane.vectors.core import with_fields


@pytest.fixture(autouse=True)
def files(planted, fair, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(with_fields(planted, metadata={"loss": [2.0, 1.0]}), "v.safetensors")
    wv.save(fair, "fair.safetensors")
    (tmp_path / "pairs.csv").write_text("he,she\nking,queen\n")
    (tmp_path / "bare.csv").write_text("word,group")
    (tmp_path / "sex.toml").write_text('defining = [["he", "she"]]')
    sets = 'x = ["king", "w1"]\ny = ["queen", "w2"]\na = ["he"]\nb = ["she"]'
    (tmp_path / "mine.toml").write_text(sets, "utf-8")


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("he she king --title $5_or_$6", "$5_or_$6"),
        ("w1 --group Royals=king,queen", "Royals"),
        ("king --x he,man she,woman --y rich poor", "he, man →"),
        ("--pair he,she --pair king,queen", "Along the mean arrow"),
        ("he she king queen --kind arrows --method pca", "Mean cosine between the arrows"),
        ("--words he,she,king", "king"),
        ("he,she king", "she"),
        ("--pair pairs.csv", "queen"),
        ("he she --kind heatmap", "Cosine"),
        ("--kind loss", "Epoch"),
        ("--test mine.toml", "Each set's mean"),
        ("--test mine.toml --kind permutations", "All 6 splits"),
        ("--test mine.toml --test weat7", "Holm's p"),
        ("--test mine.toml --after fair.safetensors", "After"),
        ("w1 w2 --concept sex.toml --after fair.safetensors", "After"),
    ],
)
def test_the_options_choose_the_plot(cli, arguments, text):
    outcome = cli("plot", "v.safetensors", *arguments.split(), "-o", "out.svg")
    assert outcome == (0, "", "Saved out.svg.\n")
    assert text in " ".join(" ".join(ElementTree.parse("out.svg").getroot().itertext()).split())


def test_a_png_has_the_size_asked_for_and_unknown_words_are_listed(cli):
    arguments = ["he", "[red]x", "she", "--size", 4, 3, "--dpi", 50, "-o", "out.PNG"]
    outcome = cli("plot", "v.safetensors", *arguments)
    assert "Warning: Left out, as not in the vocabulary: '[red]x'." in outcome.err
    assert imread("out.PNG").shape[:2] == (150, 200)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plot absent.bin -o v.safetensors", "must end in .png, .svg or .pdf"),
        ("plot absent.bin -o nowhere/out.png", "no folder"),
        ("plot absent.bin -o out.png --kind pie", "must be one of"),
        ("plot absent.bin -o out.png --kind loss he", "does not take words"),
        ("plot absent.bin -o out.png --x he she", "needs words"),
        ("plot absent.bin -o out.png --x he she --test weat7", "--test and --x together"),
        ("plot absent.bin -o out.png --group king,queen", "NAME=WORD,WORD"),
        ("plot absent.bin -o out.png --words bare.csv", "bare.csv lists no words"),
        ("plot absent.bin -o out.png --size 0 3", "1 to 100 inches"),
        ("plot v.safetensors -o out.png --size 100 100", "Lower dpi"),
        ("plot v.safetensors -o out.png --pair he", "two words"),
        ("plot v.safetensors -o out.png qeuen", "Close spellings: 'queen'"),
        ("explore absent.bin -o v.safetensors", "must end in .html"),
        ("explore v.safetensors -o out.html --max-size lots", "a size such as"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(cli, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = cli(*arguments.split())
    assert outcome.code == 1
    assert message in outcome.err
    assert outcome.err.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "table",
    [
        "word,group\nking,royal\nriver,\nqueen,royal\n",
        "\ufeffMy words\r\n\r\nGroup;Note;Word\r\nroyal;;king\r\n;wet;river\r\n royal ;;queen\r\n",
    ],
)
def test_a_table_gives_words_their_groups(cli, tmp_path, monkeypatch, table):
    (tmp_path / "words.csv").write_text(table, encoding="utf-8", newline="")
    drawn = {}
    monkeypatch.setattr(wv.viz, "scatter", lambda _, words, **__: drawn.update(words))
    cli("plot", "v.safetensors", "he", "--words=words.csv", "--group=royal=lord", "-o", "out.svg")
    assert drawn == {"royal": ["lord", "king", "queen"], "Other words": ["he", "river"]}


def test_explore_writes_a_page_and_says_what_it_left_out(cli, tmp_path):
    arguments = "--after fair.safetensors --labels Raw Fair --max-words 4 -o page.html"
    outcome = cli("explore", "v.safetensors", *arguments.split())
    assert outcome.err == (
        "Saved page.html. The page holds the commonest 4 of 600 words; 596 were left out.\n"
    )
    text = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<title>v.safetensors</title>" in text
    assert "<span>Fair</span>" in text
