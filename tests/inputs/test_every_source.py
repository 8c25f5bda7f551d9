"""Every kind of source against every function and command: the clean result, or a refusal."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inputs import takers
from inputs.takers import outcome

import wordvane as wv

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")

WORDS = ["rich", "gold", "king", "army", "oak"]
PAIRS = list(zip(WORDS, ["poor", "tin", "cat", "navy", "fig"], strict=True))
NUMBERS = [7.5, 2.0, 5.5, 1.0, 9.0]
TEXTS = [" ".join(text) for text in np.random.default_rng(0).choice(takers.WORDS, (12, 20))]


def containers(columns, folder, name):
    """One table in every container."""
    frame = pd.DataFrame(columns)
    frame.to_csv(folder / f"{name}.csv", index=False)
    frame.to_csv(folder / f"{name}.tsv.gz", index=False, sep="\t")
    frame.to_excel(folder / f"{name}.xlsx", index=False)
    frame.to_parquet(folder / f"{name}.parquet")
    frame.to_json(folder / f"{name}.jsonl", orient="records", lines=True)
    files = {path.name: path for path in sorted(folder.glob(f"{name}.*"))}
    return files | {
        "a path in a string": str(folder / f"{name}.csv"),
        "pandas": frame,
        "Polars": pl.DataFrame(columns),
        "Arrow": pa.table(columns),
        "records": frame.to_dict("records"),
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sources")


@pytest.fixture(scope="module")
def word_sources(folder):
    (folder / "list.txt").write_text("\n".join(WORDS))
    (folder / "list.json").write_text(json.dumps(WORDS))
    return containers({"count": [9, 7, 5, 3, 2], "word": WORDS}, folder, "words") | {
        "tuple": tuple(WORDS),
        "commas": ",".join(WORDS),
        "array": np.array(WORDS),
        "pandas' series": pd.Series(WORDS),
        "Polars' series": pl.Series(WORDS),
        "Arrow's array": pa.array(WORDS),
        "list.txt": folder / "list.txt",
        "list.json": folder / "list.json",
    }


def assert_all_clean(taker, clean, sources):
    expected = outcome(taker, clean)
    assert not isinstance(expected, Exception)
    found = {name: outcome(taker, source) for name, source in sources.items()}
    assert {name: value for name, value in found.items() if value != expected} == {}


@pytest.mark.parametrize("name", takers.WORD_TAKERS)
def test_words(name, word_sources):
    is_slow = name.startswith(("viz", "train", "track", "regress", "rnsb"))
    some = ("words.parquet", "a path in a string", "pandas", "commas")
    sources = {key: word_sources[key] for key in some} if is_slow else word_sources
    assert_all_clean(takers.WORD_TAKERS[name], WORDS, sources)


@pytest.mark.parametrize("name", takers.WORD_TAKERS)
def test_a_stem_is_its_words_or_refused(name):
    taker = takers.WORD_TAKERS[name]
    found = outcome(taker, ["rich", "gol*", "kin*", "army", "oak"])
    # These have no vocabulary, or give a row for each stem under its own name.
    if name not in ("from_encoder", "Phrases(connectors)", "word_counts", "induce"):
        assert isinstance(found, wv.WordvaneError) or found == outcome(taker, WORDS)


@pytest.mark.parametrize("name", takers.WORD_TAKERS)
def test_nothing_is_words_because_it_iterates(name):
    taker, labels = takers.WORD_TAKERS[name], ["left", "right", "first", "second", "level"]
    impostors = {
        "a mapping's keys": {label: [word] for label, word in zip(labels, WORDS, strict=True)},
        "a table's columns": pd.DataFrame(np.reshape(takers.WORDS, (4, 5)), columns=labels),
        "vectors' labels": wv.Vectors(labels, np.eye(5, 4) + 1),
    }
    wrong = outcome(taker, labels)
    if not isinstance(wrong, Exception):
        assert [key for key, source in impostors.items() if outcome(taker, source) == wrong] == []
    assert "no such file" in str(outcome(taker, "absent.txt"))


@pytest.mark.parametrize("name", takers.PAIR_TAKERS)
def test_pairs(name, folder):
    first, second = map(list, zip(*PAIRS, strict=True))
    sources = containers({"word1": first, "word2": second, "remark": ["ask"] * 5}, folder, "pairs")
    sources["array"] = np.array(PAIRS)
    assert_all_clean(takers.PAIR_TAKERS[name], PAIRS, sources)


def test_dictionaries_ratings_and_benchmarks(folder):
    columns = {"word": WORDS, "category": ["up", "up", "up", "down", "down"]}
    clean, sources = {"up": WORDS[:3], "down": WORDS[3:]}, containers(columns, folder, "categories")
    assert_all_clean(takers.DICTIONARY_TAKERS["score_documents"], clean, sources)
    sources = containers({"word": WORDS, "rating": NUMBERS}, folder, "ratings")
    clean = dict(zip(WORDS, NUMBERS, strict=True))
    assert_all_clean(takers.RATING_TAKERS["validate"], clean, sources)
    clean = [(*pair, number) for pair, number in zip(PAIRS, NUMBERS, strict=True)]
    columns = pd.DataFrame(clean, columns=["word1", "word2", "score"]).to_dict("list")
    assert_all_clean(takers.BENCHMARK_TAKERS["evaluate"], clean, containers(columns, folder, "sim"))


@pytest.mark.parametrize("name", takers.TEXT_TAKERS)
def test_a_table_of_texts_gives_the_clean_result_or_asks_for_its_column(name, folder):
    taker = takers.TEXT_TAKERS[name]
    sources = containers({"word": ["left", "right"] * 6, "text": TEXTS}, folder, "texts")
    expected = outcome(taker, sources["pandas"] if name == "Corpus" else TEXTS)
    if name == "embed":  # to which a string is a text
        del sources["a path in a string"]
    found = {key: outcome(taker, source) for key, source in sources.items()}
    wrong = {k: v for k, v in found.items() if v != expected and "column" not in str(v)}
    assert (isinstance(expected, Exception), wrong) == (False, {})


COMMANDS = [
    "neighbors v.vec he --among {}",
    "analogy v.vec he she man --among {}",
    "recommend items.safetensors he -k 40 --exclude {}",
    "recommend items.safetensors he --among {}",
    "axis v.vec --poles he she --words {}",
    "axis v.vec tax --poles {} she",
    "expand v.vec he --against {}",
    "score v.vec texts.txt --dictionary a={}",
    "score v.vec texts.txt --axis a={}:she",
    "count texts.txt --words {}",
    "count texts.txt rich tax --stop-words {}",
    "weat v.vec --x {} --y tax,cut --a he,man --b she,woman",
    "compare v.vec w.vec -k 2 --words {}",
    "track old=v.vec new=w.vec --axis he:she --words {}",
]


@pytest.fixture(scope="module")
def command_files(folder, word_sources):
    for name, vectors in zip(("v.vec", "w.vec"), takers.models().values(), strict=True):
        wv.save(vectors, folder / name)
    wv.save(takers.items(), folder / "items.safetensors")
    (folder / "texts.txt").write_text("\n".join(TEXTS))
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_take_commas_or_any_file(command, cli, command_files, monkeypatch):
    monkeypatch.chdir(command_files)
    Path("bare").write_text("\n".join(WORDS))
    given = [",".join(WORDS), "bare", "words.csv", "words.xlsx", "words.parquet", "absent.txt"]
    clean, *others, absent = (cli(*command.format(each).split(), "--csv") for each in given)
    assert (clean.code, clean.err.startswith("Error")) == (0, False)
    assert [other.out for other in others] == [clean.out] * len(others)
    assert (absent.code, "absent.txt" in absent.err) == (1, True)


WRITING_COMMANDS = [
    "plot v.vec --words {} -o out.svg",
    "explore v.vec --method pca --words {} -o out.html",
    "debias v.vec --concept sex.toml --words {} -o out.vec",
    "audit v.vec --concept sex.toml --placebos 1 --words {} --csv",
    "regress texts.csv v.vec {} --column text --on side --no-transform --permutations 9 --csv",
]


@pytest.mark.parametrize("command", WRITING_COMMANDS)
def test_slow_commands_take_commas_or_a_table(command, cli, command_files, monkeypatch):
    monkeypatch.chdir(command_files)
    Path("sex.toml").write_text('defining = [["he", "she"], ["man", "woman"]]')
    pd.DataFrame({"side": ["left", "right"] * 6, "text": TEXTS}).to_csv("texts.csv", index=False)

    def made(words):
        ran = cli(*command.format(words).split())
        assert ran.code == 0, ran.err
        return ran.out or Path(command.split()[-1]).read_bytes(), ran.err

    clean = made(",".join(WORDS))
    assert made("words.xlsx") == clean
    assert made(",".join([*WORDS[1:], "tax"])) != clean
    assert "absent.txt" in cli(*command.format("absent.txt").split()).err


LOG = {"item": np.random.default_rng(2).choice(takers.WORDS, 240).tolist()}
LOG |= {"basket": [f"b{number // 4}" for number in range(240)]}
LOG_TAKERS = {
    "Corpus": lambda x: wv.Corpus(x, column="item", group_by="basket").word_counts(WORDS),
    "evaluate_next": lambda x: wv.evaluate_next(takers.items(), x, k=3),
    "update": lambda x: wv.update(takers.items(), x, epochs=1, threads=1, progress=False),
}


@pytest.mark.parametrize("name", LOG_TAKERS)
def test_event_logs(name, folder):
    sources = containers(LOG, folder, "log")
    assert_all_clean(LOG_TAKERS[name], sources["pandas"], sources)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate items.safetensors --next {} --csv",
        "train {} --update items.safetensors --epochs 1 --threads 1 -o new.vec",
        "train {} --column item --group-by basket --dim 4 --epochs 1 --threads 1 -o new.vec",
    ],
)
def test_commands_take_a_log_in_any_file(command, cli, command_files, monkeypatch):
    monkeypatch.chdir(command_files)
    containers(LOG, command_files, "log")
    found = set()
    for name in "log.csv", "log.xlsx", "log.parquet":
        ran = cli(*command.format(name).split())
        assert ran.code == 0, ran.err
        found.add(Path("new.vec").read_text("utf-8") if "-o" in command.split() else ran.out)
    assert len(found) == 1
