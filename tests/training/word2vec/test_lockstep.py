"""Skip-gram and CBOW give the same bytes by default, however their threads are timed."""

import dataclasses
import itertools
import random
import time

import numpy as np
import pytest
from planted import purity, walks

import wordvane as wv
from wordvane.kernels.tables import new_table
from wordvane.training import api, schedule
from wordvane.training.word2vec import lockstep, trainer
from wordvane.training.word2vec.worker import Worker

SKIP_GRAM = wv.SkipGram(dim=16, epochs=2, sample=0)
MODELS = {
    "skip-gram": SKIP_GRAM,
    "cbow": wv.CBOW(dim=16, epochs=4, sample=0),
    "subwords": dataclasses.replace(SKIP_GRAM, subwords=(5, 6), buckets=5000),
}


@pytest.fixture(scope="module")
def corpus():
    return wv.Corpus(walks(items=1000, groups=10, count=1500, length=60, zipf=1), min_count=1)


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    """So that a run this short uses all of its threads."""
    monkeypatch.setattr(lockstep, "_LEAST_CHUNK", 64)
    monkeypatch.setattr(lockstep, "_LEAST_ROUNDS", 64)


def trained(*arguments, **options):
    return wv.train(*arguments, keep_context=False, **options)


def score(vectors):
    return purity(vectors.words[:300], vectors.matrix[:300], 100)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("threads", [2, 8])
def test_timing_changes_nothing_and_quality_is_that_of_one_thread(
    corpus, name, threads, monkeypatch
):
    alone, first = (trained(corpus, MODELS[name], threads=count) for count in (1, threads))
    train = Worker.train

    def train_late(*arguments):
        time.sleep(random.random() / 2000)
        return train(*arguments)

    monkeypatch.setattr(Worker, "train", train_late)
    monkeypatch.setattr(lockstep, "usable_cores", lambda: 3)
    again = trained(corpus, MODELS[name], threads=threads)
    assert again.matrix.tobytes() == first.matrix.tobytes() != alone.matrix.tobytes()
    assert again.metadata == first.metadata
    assert (first.metadata["repeatable"], first.metadata["threads"]) == (True, threads)
    assert score(first) > score(alone) - 0.03 > 0.85


def test_each_contested_row_gains_all_its_users_changes_and_the_others_are_not_copied():
    rows, threads = 700, 5
    table = new_table(rows * (1 + threads), 16)
    copies, uses = lockstep.Copies(table, np.ones(rows), threads), np.random.default_rng(0).random
    flat, expected = (np.zeros(16, np.float32), 0, 0), np.zeros((rows, 16))
    for _ in range(3):
        used = uses((threads, 1024)) < np.where(np.arange(1024) < rows, 0.3, 0)
        copies.marks[0] = np.packbits(used, axis=1, bitorder="little").view(np.uint64)
        places, used = [copies.make(0, thread) for thread in range(threads)], used[:, :rows]
        for thread in range(threads):
            assert ((places[thread] >= rows) == (used[thread] & (used.sum(axis=0) > 1))).all()
            table[places[thread][used[thread]], thread] += 1
            expected[used[thread], thread] += 1
        for thread, part in itertools.product(range(threads), range(copies.parts)):
            copies.merge(thread, part, flat, 1.0)
        np.testing.assert_array_equal(table[:rows], expected)


def test_the_merge_is_training_in_turn_on_a_quadratic_loss():
    threads, axis, x = 4, np.eye(16, dtype=np.float32)[0], np.array([3.0, *[0.2] * 15])
    table = new_table(1 + threads, 16)
    copies, table[0] = lockstep.Copies(table, np.ones(1), threads), 1  # the optimum is at 0
    copies.marks[0, :, 0] = 1
    for thread in range(threads):
        table[copies.make(0, thread)[0]] /= 1 + x
    for thread, part in itertools.product(range(threads), range(copies.parts)):
        copies.merge(thread, part, (axis, 3.0, 0.2), 1.0)
    np.testing.assert_allclose(table[0], (1 + x) ** -threads, atol=1e-6)


def test_a_round_without_room_for_its_copies_is_trained_in_turn(corpus, monkeypatch):
    for module in lockstep, trainer:
        monkeypatch.setattr(module, "MOST_COPIES", 560)
    fit, answers = lockstep.Copies.fit, []
    monkeypatch.setattr(
        lockstep.Copies, "fit", lambda *own: answers.append(fit(*own)) or answers[-1]
    )
    first, again = (trained(corpus, SKIP_GRAM, threads=2) for _ in range(2))
    assert set(answers) == {True, False}
    assert first.matrix.tobytes() == again.matrix.tobytes()
    assert score(first) > 0.88


class Stop(Exception):
    pass


def stop(_):
    raise Stop


@pytest.mark.parametrize(("begun", "resumed"), [(3, 1), (1, 4), (2, 16)])
def test_a_run_resumes_to_its_own_bytes_on_any_number_of_threads(corpus, tmp_path, begun, resumed):
    with pytest.raises(Stop):
        trained(corpus, SKIP_GRAM, threads=begun, checkpoint=tmp_path, on_epoch=stop)
    ended = trained(corpus, SKIP_GRAM, threads=resumed, checkpoint=tmp_path)
    whole = trained(corpus, SKIP_GRAM, threads=begun)
    assert ended.matrix.tobytes() == whole.matrix.tobytes()
    assert ended.metadata == whole.metadata


def test_a_run_begun_on_shared_tables_is_never_called_repeatable(corpus, tmp_path):
    with pytest.raises(Stop):
        trained(corpus, SKIP_GRAM, threads=9, checkpoint=tmp_path, on_epoch=stop)
    assert not trained(corpus, SKIP_GRAM, threads=1, checkpoint=tmp_path).metadata["repeatable"]


def test_on_many_cores_only_a_long_run_or_a_wish_gives_up_repeating(corpus, monkeypatch):
    def facts(**options):
        metadata = trained(corpus, SKIP_GRAM, **options).metadata
        return metadata["threads"], metadata["repeatable"]

    monkeypatch.setattr(api, "thread_count", lambda threads: threads or 12)
    assert (facts(), facts(threads=12)) == ((8, True), (12, False))
    monkeypatch.setattr(schedule, "_SHORT_RUN", 10**6)
    assert facts() == (12, False)


def test_tables_too_large_to_copy_are_shared_and_the_methods_say_so(corpus, monkeypatch):
    monkeypatch.setattr(schedule, "usable_memory", lambda: 300_000)
    vectors = trained(corpus, SKIP_GRAM, threads=2)
    assert vectors.metadata["repeatable"] is False
    assert vectors.methods != trained(corpus, SKIP_GRAM, threads=1).methods
