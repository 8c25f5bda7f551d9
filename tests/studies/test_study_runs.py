"""Where a study's runs train, and what an interruption leaves."""

import _thread
import json
import tempfile
import threading

import pytest

import wordvane as wv
from wordvane.studies.document_draws import Sample
from wordvane.studies.runner import run_folder


def tables(study):
    return [vectors.matrix.tobytes() for vectors in (study.vectors, *study.runs)]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def trained(monkeypatch):
    """The names of the runs that train. Ctrl-C comes once, on the way to the third resample."""
    names, train = [], Sample.trained

    def watched(sample, *arguments, **options):
        names.append(sample.name)
        if names.count("run-003") == 1 and sample.name == "run-003":
            raise KeyboardInterrupt
        return train(sample, *arguments, **options)

    monkeypatch.setattr(Sample, "trained", watched)
    return names


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_change_nothing_and_leave_nothing(study, corpus, model, threads, scratch):
    assert tables(wv.bootstrap(corpus, model, runs=4, seed=3, threads=threads)) == tables(study)
    assert not list(scratch.iterdir())


def test_a_cluster_gives_the_same_runs_and_passes_on_errors(study, corpus, model):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=2, processes=False, **local) as cluster:
        there = wv.bootstrap(corpus, model, runs=4, seed=3, cluster=cluster.scheduler_address)
        assert tables(there) == tables(study)
        with pytest.raises(wv.WordvaneError, match="diverged"):
            wv.bootstrap(corpus, wv.SkipGram(dim=8, learning_rate=1e5), runs=2, cluster=cluster)


def test_an_interrupted_study_resumes_and_can_grow(study, corpus, model, trained, tmp_path):
    how = {"seed": 3, "threads": 1, "checkpoint": tmp_path / "new" / "runs"}
    with pytest.raises(KeyboardInterrupt):
        wv.bootstrap(corpus, model, runs=3, **how)
    assert tables(wv.bootstrap(corpus, model, runs=4, **how)) == tables(study)
    assert tables(wv.bootstrap(corpus, model, runs=2, **how)) == tables(study)[:3]
    assert trained == ["whole", "run-001", "run-002", "run-003", "run-003", "run-004"]


def test_finished_runs_are_kept_even_without_a_checkpoint(study, corpus, model, trained, scratch):
    with pytest.warns(wv.WordvaneWarning, match=r"runs \(3\)"), pytest.raises(KeyboardInterrupt):
        wv.bootstrap(corpus, model, runs=4, seed=3, threads=1)
    (folder,) = scratch.iterdir()
    assert tables(wv.bootstrap(corpus, model, runs=4, seed=3, checkpoint=folder)) == tables(study)
    assert trained.count("whole") == 1


def test_ctrl_c_stops_the_runs_on_other_threads(corpus, scratch, monkeypatch):
    begun, train = threading.Barrier(2, _thread.interrupt_main), Sample.trained

    def once_both_have_begun(*arguments, **options):
        begun.wait()
        return train(*arguments, **options)

    monkeypatch.setattr(Sample, "trained", once_both_have_begun)
    with pytest.raises(KeyboardInterrupt):
        wv.bootstrap(corpus, wv.SkipGram(epochs=1_000_000), threads=2)
    assert not list(scratch.iterdir())


def test_a_folder_is_never_mixed_with_another_study(corpus, texts, model, tmp_path):
    wv.bootstrap(corpus, model, runs=2, checkpoint=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for call, cause in [
        (lambda **how: wv.bootstrap(corpus, model, seed=1, **how), "seed was 0, and is now 1"),
        (lambda **how: wv.bootstrap(corpus, wv.SkipGram(dim=8), **how), "dim was 16"),
        (lambda **how: wv.bootstrap(texts[::-1], model, **how), "corpus's hash"),
        (lambda **how: wv.compare(corpus, corpus, model, **how), "study was bootstrap"),
    ]:
        with pytest.raises(wv.WordvaneError, match=cause):
            call(checkpoint=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_unusable_folders_name_their_fault(corpus, model, tmp_path):
    def refused(cause, folder=tmp_path):
        with pytest.raises(wv.WordvaneError, match=cause):
            wv.bootstrap(corpus, model, runs=2, checkpoint=folder)

    wv.bootstrap(corpus, model, runs=2, checkpoint=tmp_path)
    with run_folder(tmp_path):
        refused("Another study is using")
    refused("is a file", tmp_path / "study.json")
    (tmp_path / "run-002.safetensors").write_bytes(b"")
    refused("run-002.*Delete that file")
    (tmp_path / "study.json").write_text("{")
    refused("study.json is damaged")
    (tmp_path / "study.json").unlink()
    refused("holds other vectors")


def test_a_study_from_before_sparse_logs_kept_their_rare_items_resumes(tmp_path):
    lists = [[n, n + 1] for n in range(0, 3000, 2)] + [[0, 1, 2]] * 50
    how = {"model": wv.SkipGram(dim=4, epochs=1, sample=0), "runs": 2, "checkpoint": tmp_path}
    first = wv.bootstrap(wv.Corpus(lists, min_count=5), unit="document", **how)
    record = json.loads((tmp_path / "study.json").read_text("utf-8"))
    del record["effective_units"]
    (tmp_path / "study.json").write_text(json.dumps(record), "utf-8")
    assert wv.bootstrap(lists, **how).vectors.words == first.vectors.words
