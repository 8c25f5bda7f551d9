"""Real Dask processes, on 127.0.0.1."""

import logging
import os
import socket
import sys

import psutil
import pytest
from planted import walks

import wordvane as wv
from wordvane.training.distributed import client as cluster
from wordvane.training.distributed import replicas as remote_replicas
from wordvane.training.distributed import worker as remote_worker

MODEL = wv.SkipGram(dim=16, epochs=2)


@pytest.fixture(scope="module")
def client():
    with cluster.connected("local", workers=2) as client:
        yield client


@pytest.fixture(scope="module")
def corpus():
    return wv.Corpus(walks(items=2000, count=300, zipf=1), min_count=1)


@pytest.fixture
def supplies(monkeypatch):
    """What workers asked the driver for."""
    asked, original = [], remote_replicas.RemoteReplicas._supplies

    def noted(self, needs):
        asked.append(needs)
        return original(self, needs)

    monkeypatch.setattr(remote_replicas.RemoteReplicas, "_supplies", noted)
    return asked


def same_bytes(corpus, model, client, **options):
    remote = wv.train(corpus, model, replicas=3, cluster=client, **options)
    return remote.matrix.tobytes() == wv.train(corpus, model, replicas=3).matrix.tobytes()


@pytest.mark.parametrize("model", [MODEL, wv.CBOW(dim=16, epochs=1, subwords=True, buckets=999)])
def test_a_cluster_gives_the_bytes_of_local_replicas(client, corpus, model, supplies, caplog):
    with caplog.at_level(logging.DEBUG, "wordvane.cluster"):
        assert same_bytes(corpus, model, client)
    assert 1 <= len(supplies) <= 4  # not once a round
    assert not any(needs.shards for needs in supplies)
    sent = [record.args["sent"] for record in caplog.records if record.name == "wordvane.cluster"]
    assert 0 < sent[1] < 2 * len(corpus.words) * 16 * 4
    runs_kept = client.run(
        eval, "len(__import__('sys').modules[name]._RUNS)", {"name": remote_worker.__name__}
    )
    assert set(runs_kept.values()) == {0}


def test_without_shared_storage_each_shard_is_sent_once(client, corpus, tmp_path, supplies):
    corpus.save(tmp_path / "c.corpus")
    unseen = wv.Corpus.open(tmp_path / "c.corpus")
    unseen._stream._path = str(tmp_path / "elsewhere")
    assert same_bytes(unseen, MODEL, client)
    assert sorted(shard for needs in supplies for shard in needs.shards) == [0, 1, 2]


def test_replicas_default_to_the_workers_threads(client):
    address = client.scheduler.address
    assert wv.train([["a", "b"]] * 5, MODEL, cluster=address).metadata["replicas"] == 2


def test_a_local_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    listening = [c for p in processes for c in p.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_a_worker_with_another_version_is_refused(client, corpus):
    worker = next(iter(client.nthreads()))
    assign = "import wordvane; wordvane.__version__ = {!r}".format
    client.run(exec, assign("0.0.0"), workers=[worker])
    try:
        with pytest.raises(wv.WordvaneError, match=rf"{worker} has wordvane 0\.0\.0"):
            wv.train(corpus, MODEL, cluster=client)
    finally:
        client.run(exec, assign(wv.__version__), workers=[worker])


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process")
def test_a_worker_killed_in_mid_round_changes_nothing(client, corpus, monkeypatch):
    victim, submit, calls = psutil.Process(min(client.run(os.getpid).values())), client.submit, []

    def submit_then_kill(*arguments, **options):
        calls.append(submit(*arguments, **options))
        if len(calls) == 12:
            victim.kill()
        return calls[-1]

    monkeypatch.setattr(client, "submit", submit_then_kill)
    assert same_bytes(corpus, MODEL, client)
    assert len(calls) > 12
    assert victim.pid not in client.run(os.getpid).values()


def test_an_unreachable_scheduler_is_named(corpus, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unlistening.getsockname()[1]}"
        with pytest.raises(wv.WordvaneError, match=f"Cannot reach a Dask scheduler at '{address}'"):
            wv.train(corpus, MODEL, cluster=address)


def test_glove_is_refused(corpus):
    with pytest.raises(wv.WordvaneError, match="GloVe cannot run on a cluster"):
        wv.train(corpus, wv.GloVe(), cluster="local")


def test_without_dask_the_message_says_what_to_install(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(wv.WordvaneError, match=r'pip install "\.\[cluster\]"'):
        wv.train(corpus, MODEL, cluster="local")
