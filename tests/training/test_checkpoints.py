import dataclasses
import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import wordvane as wv
from wordvane.corpus import corpus_data, corpus_of
from wordvane.training import checkpoints
from wordvane.training.word2vec.worker import Worker

SKIP_GRAM = wv.SkipGram(dim=16, epochs=4)
RUNS = {
    "one thread": (SKIP_GRAM, {"threads": 1}),
    "cbow replicas": (wv.CBOW(dim=16, epochs=4), {"replicas": 3}),
    "subwords": (dataclasses.replace(SKIP_GRAM, subwords=(1, 3), buckets=500), {"replicas": 2}),
    "swapped": (SKIP_GRAM, {"threads": 1, "swap": [(1, 20)]}),
    "glove": (wv.GloVe(dim=16, epochs=4), {}),
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


class Stop(Exception):
    pass


def stop_after(number):
    def on_epoch(epoch):
        if epoch.number == number:
            raise Stop

    return on_epoch


def interrupted(corpus, folder, epochs=2, model=SKIP_GRAM, **options):
    with pytest.raises(Stop):
        wv.train(corpus, model, checkpoint=folder, on_epoch=stop_after(epochs), **options)
    return sorted(folder.glob("*.safetensors"))


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("saves", [1, 2, 5])
def test_a_run_stopped_in_mid_epoch_resumes_to_the_same_bytes(
    groups, tmp_path, monkeypatch, name, saves
):
    model, options = RUNS[name]
    save, calls = checkpoints.Checkpoints.save, []

    def save_then_stop(*arguments):
        save(*arguments)
        calls.append(1)
        if len(calls) == saves:
            raise Stop

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.Checkpoints, "save", save_then_stop)
        with pytest.raises(Stop):
            wv.train(groups, model, checkpoint=tmp_path, checkpoint_every=0, **options)
    resumed = wv.train(groups, model, checkpoint=tmp_path, **options)
    whole = wv.train(groups, model, **options)
    assert resumed.matrix.tobytes() == whole.matrix.tobytes()
    assert resumed.metadata["loss"] == pytest.approx(whole.metadata["loss"])


def test_finished_epochs_are_not_trained_again(groups, tmp_path):
    interrupted(groups, tmp_path)
    for expected in ([3, 4], []):
        seen = []
        wv.train(groups, SKIP_GRAM, checkpoint=tmp_path, on_epoch=seen.append)
        assert [epoch.number for epoch in seen] == expected
    assert len(list(tmp_path.glob("*.safetensors"))) == 2


def test_another_runs_checkpoint_is_refused_with_the_difference(groups, tmp_path):
    before = {path: path.read_bytes() for path in interrupted(groups, tmp_path)}
    reversed_ = wv.Corpus(corpus_of(corpus_data(groups).with_documents(range(599, -1, -1))))
    for corpus, model, options, message in [
        (groups, dataclasses.replace(SKIP_GRAM, dim=8), {}, "dim was 16, and is now 8"),
        (groups, SKIP_GRAM, {"seed": 1}, "seed was 0, and is now 1"),
        (groups, SKIP_GRAM, {"replicas": 2}, "replicas was None, and is now 2"),
        (groups, wv.CBOW(dim=16, epochs=4), {}, "model was skipgram, and is now cbow"),
        (groups, SKIP_GRAM, {"swap": [(1, 2)]}, "swap pairs"),
        (reversed_, SKIP_GRAM, {}, "the corpus's hash"),
    ]:
        with pytest.raises(wv.WordvaneError, match=message):
            wv.train(corpus, model, checkpoint=tmp_path, **options)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty"])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(groups, tmp_path, damage):
    latest = interrupted(groups, tmp_path, threads=1)[-1]
    content = bytearray(latest.read_bytes())
    content[-100] ^= 1
    latest.write_bytes({"cut": content[:-999], "flipped": content, "empty": b""}[damage])
    with pytest.warns(wv.WordvaneWarning, match="damaged, so the run resumes from the one before"):
        resumed = wv.train(groups, SKIP_GRAM, threads=1, checkpoint=tmp_path)
    np.testing.assert_array_equal(resumed.matrix, wv.train(groups, SKIP_GRAM, threads=1).matrix)


def test_nothing_but_damaged_checkpoints_is_an_error(groups, tmp_path):
    for path in interrupted(groups, tmp_path):
        path.write_bytes(b"oops")
    with pytest.raises(wv.WordvaneError, match=r"Every checkpoint .* is damaged"):
        wv.train(groups, SKIP_GRAM, checkpoint=tmp_path)


def test_two_runs_cannot_share_a_folder(groups, tmp_path):
    def start_another(_):
        wv.train(groups, SKIP_GRAM, checkpoint=tmp_path)

    with pytest.raises(wv.WordvaneError, match="Another run is using"):
        wv.train(groups, SKIP_GRAM, checkpoint=tmp_path, on_epoch=start_another)


@posix
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_still_keeps_checkpoints(groups, tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.warns(wv.WordvaneWarning, match="cannot lock files"):
        assert len(interrupted(groups, tmp_path)) == 2
    with pytest.warns(wv.WordvaneWarning, match="cannot lock files"):
        resumed = wv.train(groups, SKIP_GRAM, checkpoint=tmp_path)
    assert resumed.matrix.tobytes() == wv.train(groups, SKIP_GRAM).matrix.tobytes()


@pytest.mark.parametrize("left", [[".part"], [".part.lock"], [".part", ".part.lock"]])
def test_resuming_clears_whatever_a_killed_save_left(groups, tmp_path, left):
    interrupted(groups, tmp_path)
    for suffix in left:
        (tmp_path / f".checkpoint-00000001.safetensors.0123abcd{suffix}").touch()
    wv.train(groups, SKIP_GRAM, checkpoint=tmp_path)
    assert not list(tmp_path.glob(".*"))


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_the_same_command_resumes_after_a_signal(groups_file, tmp_path, cli, name):
    command = ["train", groups_file, "--dim", 16, "--epochs", 30, "--replicas", 2, "-q"]
    resumable = [*command, "-o", tmp_path / "a.safetensors", "--checkpoint", tmp_path / "c"]
    with subprocess.Popen(
        [sys.executable, "-m", "wordvane", *map(str, resumable), "--checkpoint-every", "0"],
        stderr=subprocess.PIPE,
    ) as process:
        while not list(tmp_path.glob("c/checkpoint-*")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not (tmp_path / "a.safetensors").exists()
    assert cli(*resumable).code == cli(*command, "-o", tmp_path / "b.safetensors").code == 0
    resumed, whole = (wv.load(tmp_path / f"{stem}.safetensors").matrix for stem in "ab")
    assert resumed.tobytes() == whole.tobytes()
    assert not list(tmp_path.glob("c/.*"))


@posix
def test_ctrl_c_gives_up_a_round_of_replicas_and_loses_nothing_else(groups, tmp_path, monkeypatch):
    learn, calls = Worker.learn, []

    def learn_and_press(*arguments):
        calls.append(1)
        if len(calls) == 500:
            signal.raise_signal(signal.SIGINT)
        return learn(*arguments)

    options = {"replicas": 4, "threads": 1}
    with monkeypatch.context() as patch:
        patch.setattr(Worker, "learn", learn_and_press)
        with pytest.raises(KeyboardInterrupt):
            wv.train(groups, SKIP_GRAM, checkpoint=tmp_path, **options)
    assert len(calls) == 500
    resumed = wv.train(groups, SKIP_GRAM, checkpoint=tmp_path, **options)
    assert resumed.matrix.tobytes() == wv.train(groups, SKIP_GRAM, **options).matrix.tobytes()


VERSION_1_TEXT = ["the cat sat on the mat", "the dog sat on the log", "a cat saw a dog"] * 5
VERSION_1_MODELS = {
    "skipgram": wv.SkipGram(dim=4, epochs=3, learning_rate=0.05, sample=0),
    "glove": wv.GloVe(dim=4, epochs=3, learning_rate=0.05, x_max=10, sample=0),
}


@pytest.mark.parametrize("name", VERSION_1_MODELS)
def test_a_checkpoint_of_format_version_1_resumes(tmp_path, name):
    """Each was written after the second of three epochs. Never write them again."""
    stored = Path(__file__).with_name(f"checkpoint-version-1-{name}.safetensors")
    shutil.copy(stored, tmp_path / "checkpoint-00000002.safetensors")
    model, seen = VERSION_1_MODELS[name], []
    resumed = wv.train(VERSION_1_TEXT, model, threads=1, checkpoint=tmp_path, on_epoch=seen.append)
    assert [epoch.number for epoch in seen] == [3]
    assert resumed.metadata["repeatable"] == (name == "glove")  # skip-gram shared its tables
    assert resumed.metadata["loss"][2] < resumed.metadata["loss"][1] < resumed.metadata["loss"][0]


@pytest.mark.parametrize(
    ("name", "text", "options", "losses"),
    [
        ("replicas", VERSION_1_TEXT, {"replicas": 2}, [3.0686, 3.0859, 3.0134]),
        (
            "cased-init",
            [line.title() for line in VERSION_1_TEXT],
            {"init": wv.Vectors(["cat", "Dog"], np.eye(2, 4))},
            [3.0337, 2.8220, 2.5963],
        ),
    ],
)
def test_a_checkpoint_of_be60183_resumes(tmp_path, name, text, options, losses):
    """Each was written after the second epoch. The losses are those of that release's whole run."""
    stored = Path(__file__).with_name(f"checkpoint-be60183-{name}.safetensors")
    shutil.copy(stored, tmp_path / "checkpoint-00000002.safetensors")
    model, seen = VERSION_1_MODELS["skipgram"], []
    resumed = wv.train(text, model, checkpoint=tmp_path, on_epoch=seen.append, **options)
    assert [epoch.number for epoch in seen] == [3]
    assert resumed.metadata["loss"][:2] == pytest.approx(losses[:2], abs=1e-4)
    assert resumed.metadata["loss"][2] == pytest.approx(losses[2], abs=0.2)


def test_the_command_resumes_a_checkpoint_of_older_tokenizer_rules(cli, tmp_path):
    stored = Path(__file__).with_name("checkpoint-be60183-replicas.safetensors")
    shutil.copy(stored, tmp_path / "checkpoint-00000002.safetensors")
    (text := tmp_path / "a.txt").write_text("\n".join(VERSION_1_TEXT))
    options = ["--dim", 4, "--replicas", 2, "--checkpoint", tmp_path]
    assert cli("train", text, "-o", tmp_path / "v.safetensors", *options).code == 0
    assert wv.load(tmp_path / "v.safetensors").metadata["tokenizer"]["rules"] == 2


def test_a_checkpoint_resumes_with_its_own_rules_and_defaults(tmp_path):
    (text := tmp_path / "a.txt").write_text("ﬁne eﬀort here\n" * 9, encoding="utf-8")
    older = wv.Corpus(text, tokenizer=wv.Tokenizer(rules=1))
    first = wv.train(older, wv.SkipGram(dim=4, epochs=3, sample=0.5), checkpoint=tmp_path / "run")
    again = wv.train(text, wv.SkipGram(dim=4), checkpoint=tmp_path / "run")
    assert again.words == first.words == ("eﬀort", "here", "ﬁne")
    assert again.matrix.tobytes() == first.matrix.tobytes()
