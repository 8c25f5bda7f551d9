import numpy as np
import pandas as pd
import pytest

import wordvane as wv

WORDS = ["tax", "war", "peace", "farm", "bank", "law"]
VECTORS = wv.Vectors(WORDS, np.random.default_rng(0).normal(size=(6, 4)))
TEXTS = [" ".join(row) for row in np.random.default_rng(0).choice(WORDS, (60, 5))]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(VECTORS, "v.safetensors")
    table = {"id": [f"{n:03}" for n in range(60)], "text": TEXTS, "year": range(1900, 1960)}
    pd.DataFrame(table).to_csv("t.csv", index=False)
    (tmp_path / "t.txt").write_text("tax\n\nwar\n \n\n")


@pytest.mark.parametrize(
    ("options", "columns"),
    [([], ["id", "text", "year"]), (["--keep-columns", "year,id"], ["year", "id"])],
)
def test_embed_writes_parquet_with_the_kept_columns(cli, options, columns):
    ran = cli("embed", "v.safetensors", "t.csv", "--column", "text", "-o", "o.parquet", *options)
    found = pd.read_parquet("o.parquet")
    assert (ran.code, list(found), found.id[7]) == (0, [*columns, "vector"], "007")
    np.testing.assert_array_equal(np.stack(found.vector), VECTORS.embed(TEXTS))


def test_embed_keeps_the_order_across_blocks_and_conditions(cli, monkeypatch):
    monkeypatch.setattr("wordvane.vectors.text_vectors._CHARACTERS_AT_ONCE", 500)
    for out in ("o.npy", "o.parquet"):
        cli("embed", "v.safetensors", "t.csv", "--column", "2", "--where", "year>1909", "-o", out)
    found = pd.read_parquet("o.parquet")
    assert found.text.tolist() == TEXTS[10:]
    for matrix in (np.load("o.npy"), np.stack(found.vector)):
        np.testing.assert_array_equal(matrix, VECTORS.embed(TEXTS[10:]))


def test_embed_gives_a_row_to_each_line_or_file(cli, tmp_path):
    assert "1 of 3 texts" in cli("embed", "v.safetensors", "t.txt", "-o", "o.npy").err
    np.testing.assert_array_equal(np.load("o.npy"), [VECTORS["tax"], [0] * 4, VECTORS["war"]])
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/b.txt").write_text("tax\ntax")
    (tmp_path / "texts/a.txt").write_text("war")
    cli("embed", "v.safetensors", "texts", "-o", "o.parquet")
    found = pd.read_parquet("o.parquet")
    assert found.file.tolist() == ["a.txt", "b.txt"]
    np.testing.assert_array_equal(np.stack(found.vector), VECTORS[["war", "tax"]])


def test_distill_gives_the_functions_result(cli):
    np.save("teacher.npy", teacher := VECTORS.embed(TEXTS)[:, ::-1] + 0.1)
    given = ["distill", "teacher.npy", "t.csv", "--column", "text", "--start", "v.safetensors"]
    expected = wv.distill(teacher, TEXTS, start=VECTORS, dim=3)
    for output in (["s.safetensors"], ["s"], ["s-v1.0", "--format", "model2vec"]):
        ran = cli(*given, "--dim", "3", "--methods", "-o", *output)
        held_out = expected.metadata["distillation"]["held_out"]
        for figure in ("cosine", "correlation", "start_correlation"):
            assert f"{held_out[figure]:.3f}" in ran.out
        np.testing.assert_allclose(wv.load(output[0]).embed(TEXTS), expected.embed(TEXTS), 0, 1e-6)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("embed v.safetensors t.csv -o o.npy", "--column"),
        ("embed v.safetensors t.csv --column body -o o.npy", "no column 'body'"),
        ("embed v.safetensors t.csv --column year -o o.csv", ".parquet or .npy"),
        ("embed v.safetensors t.csv --column text --keep-columns id -o o.npy", "no place"),
        ("embed v.safetensors t.txt --where a=b -o o.npy", "plain text"),
        ("embed t.txt v.safetensors -o o.npy", "wrong order"),
        ("distill t.csv hf://a/b -o s.safetensors", "TEACHER TEXTS"),
        ("distill hf://a/b t.txt -o s.bin", "lose the tokenizer"),
    ],
)
def test_a_wrong_command_is_named(cli, line, cause):
    ran = cli(*line.split())
    assert (ran.code, cause in ran.err) == (1, True), ran.err


@pytest.mark.parametrize("name", ["ids.csv", "ids.parquet"])
@pytest.mark.filterwarnings("ignore:1 of 3 texts")
def test_embed_gives_back_every_row_and_id_as_it_was(cli, name):
    table = pd.DataFrame({"id": ["aB", None, "Ab"], "text": ["tax", None, "war"]})
    table.to_csv("ids.csv", index=False), table.to_parquet("ids.parquet")
    cli("embed", "v.safetensors", name, "--column", "text", "-o", "o.parquet")
    found = pd.read_parquet("o.parquet")
    assert found.id.fillna("").tolist() == ["aB", "", "Ab"]
    np.testing.assert_array_equal(np.stack(found.vector), VECTORS.embed(["tax", "", "war"]))
