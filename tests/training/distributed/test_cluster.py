"""Real Dask processes, on 127.0.0.1."""

import logging
import os
import pkgutil
import signal
import socket
import sys
import threading
from collections import Counter

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from planted import walks

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.training.distributed import client as cluster
from wordvane.training.distributed import member
from wordvane.training.distributed.replicas import Team

MODEL = wv.SkipGram(dim=16, epochs=2)
QUIET = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1", "silence_logs": logging.CRITICAL}


def variables():
    others = "PYTEST", "KMP"  # pytest's, and one that importing threadpoolctl sets
    return {name: value for name, value in os.environ.items() if not name.startswith(others)}


@pytest.fixture(scope="module")
def client():
    before = variables()
    with cluster.connected("local", workers=2) as client:
        assert variables() == before
        yield client
    assert variables() == before  # though workers were killed and started again


@pytest.fixture(scope="module")
def corpus():
    return wv.Corpus(walks(items=2000, count=300, zipf=1), min_count=1)


@pytest.fixture
def calls(monkeypatch):
    """The names of the methods that the driver calls on workers, with their arguments."""
    made, call = [], Team.call

    def noted(self, method, *arguments, **options):
        made.append((method.__name__, *arguments))
        return call(self, method, *arguments, **options)

    monkeypatch.setattr(Team, "call", noted)
    return made


def same_bytes(corpus, model, client, **options):
    remote = wv.train(corpus, model, replicas=3, cluster=client, **options)
    local = wv.train(corpus, model, replicas=3, **options)
    assert remote.metadata["loss"] == local.metadata["loss"]
    return remote.matrix.tobytes() == local.matrix.tobytes()


def members_kept(client):
    code = "len(__import__('sys').modules[name]._MEMBERS)"
    return sum(client.run(eval, code, {"name": member.__name__}).values())


@pytest.mark.parametrize("model", [MODEL, wv.CBOW(dim=16, epochs=1, subwords=True, buckets=999)])
def test_a_cluster_gives_the_bytes_of_local_replicas(client, corpus, model, calls):
    assert same_bytes(corpus, model, client)
    # The tables go out once and come back once, and the tokens not at all.
    moved = Counter(name for name, *_ in calls)
    assert [moved[name] for name in ("write_rows", "read_rows", "write_chunks")] == [2, 2, 0]
    assert members_kept(client) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="deletes an open file")
def test_without_shared_storage_each_chunk_is_sent_once(client, corpus, tmp_path, calls):
    corpus.save(tmp_path / "c.corpus")
    unseen = wv.Corpus.open(tmp_path / "c.corpus")
    (tmp_path / "c.corpus").unlink()
    assert same_bytes(unseen, MODEL, client)
    sent = [chunk for name, *given in calls if name == "write_chunks" for chunk in given[0]]
    assert sum(chunk.stop - chunk.start for chunk in sent) == len(corpus_data(corpus).stream)


def lines(count, seed):
    return "".join(" ".join(f"W{at}" for at in w) + "\n" for w in walks(count=count, seed=seed))


def test_text_trains_on_a_cluster_and_its_checkpoint_resumes_here(client, tmp_path):
    (text := tmp_path / "a.txt").write_text(lines(500, 0))
    options = {"replicas": 3, "swap": [("w1", "w2")]}
    remote = wv.train(text, MODEL, cluster=client, checkpoint=tmp_path / "run", **options)
    local = wv.train(text, MODEL, **options)
    assert (remote.words, remote.metadata) == (local.words, local.metadata)
    assert remote.matrix.tobytes() == local.matrix.tobytes()
    # The cluster's checkpoint is of the same run, so this trains nothing.
    resumed = wv.train(text, MODEL, checkpoint=tmp_path / "run", on_epoch=pytest.fail, **options)
    assert resumed.matrix.tobytes() == local.matrix.tobytes()


def test_an_adaptive_cluster_starts(corpus):
    with LocalCluster(n_workers=0, threads_per_worker=1, **QUIET) as adaptive:
        adaptive.adapt(maximum=1, interval="100ms")
        assert same_bytes(corpus, MODEL, adaptive)


def test_tables_beyond_a_workers_memory_limit_are_refused_before_they_are_sent(client, calls):
    def set_limit(limit, dask_worker):
        dask_worker.memory_manager.memory_limit = limit

    wide = wv.Corpus(np.arange(20_000).reshape(-1, 10).tolist(), min_count=1)
    client.run(set_limit, 450 * 10**6)
    try:
        with pytest.raises(
            wv.WordvaneError, match="need up to 410 MB, and its memory_limit of 450"
        ):
            wv.train(wide, wv.SkipGram(dim=512, epochs=1), cluster=client, keep_context=False)
    finally:
        client.run(set_limit, None)
    assert not calls


def test_a_wait_for_workers_is_announced_and_ends(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "_SILENT_SECONDS", 0)
    with (
        LocalCluster(n_workers=0, **QUIET) as empty,
        Client(empty, set_as_default=False) as client,
        pytest.raises(wv.WordvaneError, match="no worker for 1 seconds"),
    ):
        cluster.live_workers(client, seconds=0.6)
    assert capsys.readouterr().err.count("has no worker. Waiting") == 1


def test_a_scheduler_without_wordvane_is_named(client, corpus, monkeypatch):
    monkeypatch.setattr(cluster, "_VERSION", (pkgutil.resolve_name, "absent_package:__version__"))
    with pytest.raises(wv.WordvaneError, match=r"scheduler at \S+ has no working wordvane"):
        wv.train(corpus, MODEL, cluster=client)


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


def at_span(monkeypatch, number, action):
    """Act once, just after the workers have been told to train the span of that number."""
    actions, call = [action], Team.call

    def call_and_act(self, method, *arguments, **options):
        if method is member.Member.train and arguments[0] == number and actions:
            threading.Timer(0.003, actions.pop()).start()
        return call(self, method, *arguments, **options)

    monkeypatch.setattr(Team, "call", call_and_act)


def test_workers_that_come_later_are_used_and_few_bytes_travel(corpus, monkeypatch):
    sent, deliver = Counter(), member.Member._swap

    def counted(self, topic, messages):
        others = [each for at, each in enumerate(messages) if at != self._place]
        sent[self, topic[0]] += sum(b.nbytes for each in others for side in each for b in side)
        return deliver(self, topic, messages)

    monkeypatch.setattr(member.Member, "_swap", counted)
    how = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "protocol": "tcp"}
    with LocalCluster(**how, **QUIET) as growing, Client(growing, set_as_default=False) as client:

        def grow(_):
            growing.scale(4)
            client.wait_for_workers(4)

        there = wv.train(corpus, MODEL, replicas=4, cluster=client, on_epoch=grow)
    assert there.matrix.tobytes() == wv.train(corpus, MODEL, replicas=4).matrix.tobytes()
    assert len({each for each, _ in sent}) == 1 + 4
    assert 0 < max(sent.values()) < 2 * there.matrix.nbytes


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_keeps_the_spans_that_were_finished(client, corpus, monkeypatch, tmp_path, calls):
    at_span(monkeypatch, 20, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        wv.train(corpus, MODEL, replicas=3, cluster=client, checkpoint=tmp_path)
    assert [given[0] for name, *given in calls if name == "read_rows"][-1] >= 20
    resumed = wv.train(corpus, MODEL, replicas=3, checkpoint=tmp_path)
    assert resumed.matrix.tobytes() == wv.train(corpus, MODEL, replicas=3).matrix.tobytes()


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process")
@pytest.mark.parametrize("lost", [1, 2], ids=["one", "all"])
def test_workers_killed_in_mid_round_change_nothing(client, corpus, monkeypatch, calls, lost):
    client.wait_for_workers(2)
    victims = sorted(client.run(os.getpid).values())[:lost]
    at_span(monkeypatch, 20, lambda: [psutil.Process(pid).kill() for pid in victims])
    assert same_bytes(corpus, MODEL, client)
    first_spans = [given for name, *given in calls if name == "train" and given[0] == 0]
    assert len(first_spans) == 1 or lost == 2  # A survivor has the tables, so nothing is redone.
    client.wait_for_workers(2)
    assert not set(victims) & set(client.run(os.getpid).values())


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
