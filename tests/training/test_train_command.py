import json
import signal
import subprocess
import sys

import pytest
from planted import purity

import wordvane as wv
from wordvane.util import validation

QUICK = ["--dim", 16, "--epochs", 5]


@pytest.mark.parametrize("suffix", ["safetensors", "bin", "vec", "txt"])
def test_train_saves_by_suffix_and_shows_progress(cli, groups_file, tmp_path, suffix):
    ran = cli("train", groups_file, "-o", tmp_path / f"v.{suffix}", *QUICK)
    assert ran.code == 0
    assert "60 words of 16 dimensions on 24,000 tokens" in ran.out
    assert "epoch 5/5" in ran.err
    assert "words/s" in ran.err
    vectors = wv.load(tmp_path / f"v.{suffix}")
    assert purity(vectors.words, vectors.matrix, 15) > 0.98


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--model cbow --window document --negatives 2", {"window": "document", "negatives": 2}),
        ("--sample 0 --learning-rate 0.01", {"sample": 0, "learning_rate": 0.01}),
        ("--subwords", {"subwords": [3, 6]}),
        ("--min-n 2 --buckets 99", {"subwords": [2, 6], "buckets": 99}),
        (
            "--model glove --x-max 7 --left-only --window 3",
            {"x_max": 7, "symmetric": False, "window": 3},
        ),
    ],
)
def test_flags_become_settings(cli, groups_file, tmp_path, flags, settings):
    ran = cli(
        "train",
        groups_file,
        "-o",
        tmp_path / "v.safetensors",
        *QUICK,
        *flags.split(),
        "--json",
        "-q",
    )
    assert ran.err == ""
    assert json.loads(ran.out)["metadata"]["settings"].items() >= settings.items()


def test_init_sets_the_dimension_and_freezes_a_list(cli, groups_file, tmp_path):
    old, new, listed = tmp_path / "old.bin", tmp_path / "new.bin", tmp_path / "still.txt"
    listed.write_bytes(b"\xef\xbb\xbf3\r\n\r\n4 \r\n")
    cli("train", groups_file, "-o", old, *QUICK)
    assert (
        cli("train", groups_file, "-o", new, "--init", old, "--freeze", listed, "--epochs", 1).code
        == 0
    )
    old, new = wv.load(old), wv.load(new)
    assert {word for word in old.words if (old[word] == new[word]).all()} == {"3", "4"}


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (b"", "", "empty"),
        (b"a b c", "", "minimum count"),
        (b"a\nb\n" * 9, "", "no pair"),
        (b"a\nb\n" * 9, "--model glove", "no pair"),
        (b"a b\n\xe9t\xe9\n", "", "--encoding"),
        (b"a b\n" * 9, "--dim 0", "dim must be"),
        (b"a b\n" * 9, "--window wide", "window must be"),
        (b"a b\n" * 9, "--learning-rate nan", "learning_rate must be"),
        (b"a b\n" * 9, "--model bert", "--model must be one of"),
        (b"a b\n" * 9, "--x-max 10", "--x-max does not apply"),
        (b"a b\n" * 9, "--model glove --subwords", "--subwords does not apply"),
        (b"a b\n" * 9, "--model glove --memory 300", "Give a unit"),
        (b"a b\n" * 9, "--model glove --replicas 2", "needs no replicas"),
        (b"a b\n" * 9, "--threads 0", "threads must be"),
        (b"a b\n" * 9, "--format fasttext", "needs --subwords"),
        (b"a b\n" * 9, "--keep-context", "Use .safetensors"),
        (
            b"a b c d e f g h\n" * 999,
            "--learning-rate 9999 --dim 16 --sample 0",
            "learning rate 9999",
        ),
        (b"a b " * 9999, "--window document", "at most 10,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_one_message_and_harms_no_file(cli, tmp_path, text, flags, message):
    corpus, output = tmp_path / "corpus.txt", tmp_path / "v.bin"
    corpus.write_bytes(text)
    output.write_text("precious")
    ran = cli("train", corpus, "-o", output, "-q", *flags.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert message in ran.err
    assert output.read_text("utf-8") == "precious"
    assert len(list(tmp_path.iterdir())) == 2


def test_the_output_is_checked_before_the_corpus_is_read(cli, tmp_path):
    assert "no folder" in cli("train", "missing.txt", "-o", tmp_path / "no/v.bin").err
    assert "names no format" in cli("train", "missing.txt", "-o", tmp_path / "v.model").err


def test_the_corpus_is_never_overwritten(cli, groups_file):
    assert "is the input itself" in cli("train", groups_file, "-o", groups_file).err


@pytest.mark.parametrize("model", [wv.SkipGram(dim=65_536), wv.GloVe(dim=65_536)])
def test_tables_larger_than_memory_are_refused(model, monkeypatch):
    monkeypatch.setattr(validation, "usable_memory", lambda: 2**30)
    with pytest.raises(wv.WordvaneError, match=r"would take .* GB of memory.*allows 1\.0 GB"):
        wv.train(wv.Corpus([range(5000)], min_count=1), model)


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="dimension"):
        wv.SkipGram(dimension=5)
    with pytest.raises(wv.WordvaneError, match=r"must be SkipGram\(\)"):
        wv.train([["a", "b"]], wv.SkipGram)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("model", ["skipgram", "glove"])
def test_ctrl_c_ends_an_endless_run_without_a_traceback(groups_file, tmp_path, model):
    command = [sys.executable, "-m", "wordvane", "train", groups_file, "-o", tmp_path / "v.bin"]
    with subprocess.Popen(
        [*command, "--model", model, "--dim", "16", "--epochs", "1000000"],
        stderr=subprocess.PIPE,
    ) as process:
        assert any(b"epoch" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
