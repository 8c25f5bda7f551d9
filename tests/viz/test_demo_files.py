import csv

import pytest

import wordvane as wv
from wordvane import bias
from wordvane.cli.commands import demo


def test_the_table_and_the_folder_hold_the_same_speeches(tmp_path):
    for _ in range(2):  # A second run finds its own files.
        demo.write_examples(tmp_path)
    limit = csv.field_size_limit(10**7)
    with (tmp_path / "speeches.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    csv.field_size_limit(limit)
    assert header == ["year", "party", "president", "text"]
    assert rows[0][:3] == ["1790", "Nonpartisan", "George Washington"]
    texts = [path.read_text("utf-8") for path in (tmp_path / "speeches").iterdir()]
    assert sorted(row[3] for row in rows) == sorted(texts)


def test_the_concept_has_only_groups_that_the_vocabulary_can_serve(tmp_path):
    demo.write_concept(tmp_path, {"he", "she", "guy", "nurse"})
    concept = bias.Concept.load(tmp_path / demo.CONCEPT)
    assert (concept.defining, concept.equality) == ((("he", "she"),),) * 2
    assert (concept.neutral, len(concept.tests), "guy" in concept.protected) == (
        ("nurse",),
        2,
        True,
    )


@pytest.mark.parametrize("name", ["speeches.csv", "speeches/mine.txt"])
def test_a_users_own_speeches_are_kept(tmp_path, name):
    (tmp_path / "speeches").mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(wv.WordvaneError, match="is not the demo's"):
        demo.write_examples(tmp_path)
    assert [path.read_text("utf-8") for path in tmp_path.rglob("*.*")] == ["mine"]
