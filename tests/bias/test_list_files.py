import csv
import json

import pandas as pd
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.bias.association.word_sets import many_tests

SETS = (("Rose", "tulipe"), ("guêpe", "mite", "pou"), ("joie", "paix"), ("mal", "peur"))
COLUMNS = "x,y,a,b\nRose,guêpe,joie,mal\ntulipe,mite,paix,peur\n,pou,,\n"
RECORDS = "set,word\n" + "".join(
    f"{role},{word}\n" for role, words in zip("xyab", SETS, strict=True) for word in words
)
TOML = "".join(f"{role} = {list(words)}\n" for role, words in zip("xyab", SETS, strict=True))


def written(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", COLUMNS),
        ("t.csv", "\ufeff" + COLUMNS.replace("\n", "\r\n\r\n")),
        ("t.csv", COLUMNS.replace(",", " ; ").replace("x ; y ; a ; b", "X;Y;A;B")),
        ("t.tsv", "My garden test\n" + COLUMNS.replace(",", "\t")),
        ("t.csv", RECORDS),
        ("t.csv", f"```csv\n{COLUMNS}```\n"),
        ("t.csv", RECORDS.replace("set,word", "Set,Word").replace("x,", "X ,") + ",\n"),
        ("t.csv", "x,Rose,tulipe\ny,guêpe,mite,pou\na,joie,paix\nb,mal,peur"),
        ("t.toml", TOML),
        (
            "t.csv",
            '"","x","y","a","b"\n"1",Rose,guêpe,joie,mal\n"2",tulipe,mite,paix,peur\n"3",NA,pou,NA,NA',
        ),
        (
            "t.txt",
            '"S" "T" "A" "B"\n"1" Rose guêpe joie mal\n"2" tulipe mite paix peur\n"3" NA pou NA NA',
        ),
        ("t.csv", COLUMNS.replace("x,y,a,b", "Target 1,Target 2,Attribute 1,Attribute 2")),
        ("t.json", json.dumps(dict(zip("XYAB", SETS, strict=True)))),
        ("t.json", json.dumps({"mine": dict(zip("bayx", SETS[::-1], strict=True))})),
        ("t.jsonl", "\n".join(json.dumps(row) for row in csv.DictReader(RECORDS.splitlines()))),
        ("t.json", json.dumps(list(csv.DictReader(COLUMNS.splitlines())))),
        ("t.TOML", "\ufeff" + TOML.replace("\n", "\r\n").replace("'joie'", "' joie ', ''")),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    test = bias.WeatTest.load(written(tmp_path, name, text))
    assert (test.x, test.y, test.a, test.b) == SETS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", COLUMNS + "a1,b1,c1,d1,extra\n", "line 5, must hold one word under each heading"),
        ("t.csv", RECORDS + "z,word\n", "has the sets .*'z'"),
        ("t.csv", "x,y,a,b\nrose,,joie,mal\n", "Set y of t is empty"),
        ("t.csv", "y,a,b\nwasp,joy,pain\nmoth,love,fear\nflea,peace,evil", "not name all four"),
        ("t.csv", "", "Head four columns"),
        ("t.toml", TOML + "c = [", "not valid TOML"),
        ("t.toml", TOML.replace("b =", "d ="), "t.toml, line 4: 'd' is not a setting"),
        ("t.toml", TOML.replace("b =", "# b ="), "lacks the sets 'b'"),
        ("t.toml", f"{TOML}[[test]]\nx = ['p']\nyy = ['q']", "line 7: 'yy' is not a setting"),
        ("t.toml", f"sorce = 'mine'\n[[test]]\n{TOML}", "line 1: 'sorce' is not a setting"),
        ("t.toml", f"[[test]]\n{TOML}[[test]]\nflowers = ['rose']", "needs its own lists"),
        ("t.toml", "", "needs the lists x, y, a and b"),
        ("t.toml", TOML.replace("['mal', 'peur']", "'mal'"), "t.toml, line 4: b must be a list"),
    ],
)
def test_malformed_lists_name_the_cause(tmp_path, name, text, message):
    with pytest.raises(wv.WordvaneError, match=message):
        bias.WeatTest.load(written(tmp_path, name, text))


def test_several_tests_share_what_stands_above_them(tmp_path):
    shared = "a = ['joie']\nb = 'bad'\n[lists]\nbad = ['mal']\n"
    tests = "[[test]]\nx = ['p']\ny = ['q']\n[[test]]\nx = ['r']\ny = ['s']"
    found = many_tests(written(tmp_path, "t.toml", shared + tests))
    assert [(each.name, *each.x, *each.b, each.labels[3]) for each in found] == [
        ("t", "p", "mal", "bad"),
        ("t 2", "r", "mal", "bad"),
    ]


def test_tests_and_concepts_from_any_table(tmp_path):
    frame = pd.read_csv(written(tmp_path, "t.csv", COLUMNS))
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (frame, tmp_path / "t.xlsx", tmp_path / "t.parquet"):
        test = bias.WeatTest.load(source)
        assert (test.x, test.y, test.a, test.b) == SETS
    concept = bias.Concept(defining=frame[["a", "b"]].dropna(), neutral=frame.y)
    assert (concept.defining, concept.neutral) == ((("joie", "mal"), ("paix", "peur")), SETS[1])
    written(tmp_path, "pairs.csv", "joie,mal\npaix,peur\n")
    written(tmp_path, "pests.txt", "\n".join(SETS[1]))
    text = 'defining = "pairs.csv"\nneutral = "pests.txt"'
    assert bias.Concept.load(written(tmp_path, "concept.toml", text)) == concept
    with pytest.raises(wv.WordvaneError, match="not a mapping"):
        bias.WeatTest({"rose": 1}, *SETS[1:])


def test_the_layout_of_sent_bias(tmp_path):
    keys, labels = ("targ1", "targ2", "attr1", "attr2"), ("Fleurs", "Insectes", "Bon", "Mauvais")
    sets = {k: {"category": c, "examples": w} for k, c, w in zip(keys, labels, SETS, strict=True)}
    test = bias.WeatTest.load(written(tmp_path, "jardin.jsonl", json.dumps(sets, indent=2)))
    assert test == bias.WeatTest(*SETS, name="jardin", labels=labels)
    sets["targ1"]["category"] = None
    assert bias.WeatTest.load(written(tmp_path, "t.json", json.dumps(sets))).labels[0] == "X"


def test_a_concept_names_its_tests(tmp_path):
    garden = bias.WeatTest.load(written(tmp_path, "garden.csv", COLUMNS))
    text = 'defining = [["a", "b"]]\ntests = ["WEAT 6", "garden.csv"]'
    concept = bias.Concept.load(written(tmp_path, "c.toml", text))
    assert concept.tests == ("weat6", garden)
    assert bias.Concept(**json.loads(json.dumps(concept.to_dict()))) == concept
    assert bias.Concept.load(written(tmp_path, "c.json", json.dumps(concept.to_dict()))) == concept
    inline = written(tmp_path, "d.toml", f'defining = [["a", "b"]]\n[[tests]]\n{TOML}')
    assert bias.Concept.load(inline).tests == (bias.WeatTest(*SETS),)
    with pytest.raises(wv.WordvaneError, match="no test or file called 'weat66'"):
        bias.Concept(defining=[("a", "b")], tests="weat66")


def test_two_lists_of_pole_words_are_refused():
    lists = [["rich", "wealthy", "affluent"], ["poor", "needy", "broke"]]
    with pytest.raises(wv.WordvaneError, match=r"wordvane\.Axis.*two groups of 3 poles"):
        bias.Concept(defining=lists)
    assert bias.Concept(defining=lists, poles=list("abc")).poles == ("a", "b", "c")
    with pytest.raises(wv.WordvaneError, match=r"wordvane\.Axis"):
        bias.Concept(defining=[lists[0], lists[1][:2]])


def test_a_concept_from_a_file(tmp_path):
    text = '\ufeffDefining = [[" reich", "arm"]]\r\nswap = [["Herr", "Knecht"]]\r\n'
    concept = bias.Concept.load(written(tmp_path, "klasse.toml", text))
    assert (concept.name, concept.poles) == ("klasse", ("reich", "arm"))
    assert concept.swap == (("Herr", "Knecht"),)
    assert bias.Concept(**concept.to_dict()) == concept


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs defining groups"),
        ('defining = ["a", "b"]', "c.toml, line 1.*'a' is not a group"),
        ('defining = [["a", "b"], ["c"]]', r"needs 2 words, unlike \['c'\]"),
        ('defining = [["a", "b"]]\nswap = [["a", "b"], ["c", "b"]]', "once.*'b'"),
        ('defining = [["a", "b"]]\nprotected = "a"', "line 2: protected must be a list"),
        ('defining = [["a", "b"]]\ndimensions = 0', "dimensions must be a whole number"),
    ],
)
def test_malformed_concepts_name_the_cause(tmp_path, text, message):
    with pytest.raises(wv.WordvaneError, match=message):
        bias.Concept.load(written(tmp_path, "c.toml", text))
