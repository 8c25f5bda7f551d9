"""What a cluster costs: against threads, in bytes, over slow links, and in projection."""

import argparse
import logging
import os
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any
from unittest import mock

import links
import numpy as np
import psutil

import wordvane as wv
from wordvane.kernels.tables import padded
from wordvane.training.distributed import replicas as remote
from wordvane.training.distributed.client import connected
from wordvane.training.distributed.exchange import Exchange
from wordvane.training.word2vec import rounds

SETTINGS: dict[str, Any] = {"sample": 1e-3, "learning_rate": 0.025}


def start_meter(dask_worker: Any) -> None:
    """Runs on a worker, and makes it count its bytes to each peer, changed rows and waits."""
    meter: Any = Counter()
    dask_worker.meter = meter
    merge, address = Exchange.merge, dask_worker.address

    def timed(function: Any, *arguments: Any, **options: Any) -> Any:
        began = time.monotonic()
        outcome = function(*arguments, **options)
        meter["waited"] += time.monotonic() - began
        return outcome

    def metered(self: Exchange, swap: Any, sums: Any, rows: Any, *rest: Any, awaited: bool) -> Any:
        def counting(topic: Any, messages: Any) -> Any:
            for peer, message in zip(swap.__self__._members, messages, strict=True):
                size = sum(block.nbytes for changes in message for block in changes)
                meter[peer] += size if peer != address else 0
            return swap(topic, messages)

        meter["rows"] += sum(map(len, rows))
        return partial(timed, timed(merge, self, counting, sums, rows, *rest, awaited=awaited))

    mock.patch.object(Exchange, "merge", metered).start()


def read_meter(dask_worker: Any) -> dict[str, float]:
    return {**dask_worker.meter, "cpu": time.process_time()}


def timed_training(options: argparse.Namespace, **how: Any) -> tuple[float, bytes]:
    began, model = time.perf_counter(), wv.SkipGram(epochs=options.epochs, **SETTINGS)
    vectors = wv.train(options.corpus, model, threads=2, progress=False, **how)
    return time.perf_counter() - began, vectors.matrix.tobytes()


def compile_kernels() -> None:
    wv.train([["a", "b", "c"]] * 99, wv.SkipGram(epochs=1), replicas=2)


def local(options: argparse.Namespace) -> None:
    """Two local workers against two threads, from the text, with the cluster's start included."""
    compile_kernels()
    threads, expected = timed_training(options, replicas=options.replicas)
    workers, found = timed_training(options, replicas=options.replicas, cluster="local")
    print(f"Threads {threads:.1f} s, workers {workers:.1f} s: {workers / threads:.2f} times.")
    print("The same bytes:", found == expected)


def zipf_corpus(words: int, tokens: int) -> wv.Corpus:
    """Lines of 50 random words, in which each word occurs."""
    import pyarrow as pa

    random = np.random.default_rng(0)
    ids = ((words + 1.0) ** random.random(tokens, np.float32)).astype(np.int32).clip(1, words) - 1
    ids[random.choice(tokens, words, replace=False)] = np.arange(words)
    events = pa.table({"word": ids, "line": np.arange(tokens, dtype=np.int32) // 50})
    return wv.Corpus(events, column="word", group_by="line", min_count=1, progress=False)


def long_rounds(corpus: wv.Corpus, dim: int, workers: int) -> tuple[dict[str, Any], float]:
    """Each worker's meter for three long rounds, as in a large run, and a replica's tokens."""
    before, tokens = dict[str, Any](), 0

    def next_span(plan: Any, replicas: int, epoch: int, step: int) -> rounds.Span:
        nonlocal before, tokens
        steps = rounds.epoch_steps(plan, replicas)
        if step < steps // 10:
            return rounds.Span(replicas, epoch, [step, min(steps // 10, 2 * step + 1)])
        before, tokens = client.run(read_meter), (steps - step) * plan.chunks.size
        return rounds.Span(replicas, epoch, [step + (steps - step) * n // 3 for n in range(4)])

    with (
        connected("local", workers=workers) as client,
        mock.patch.object(remote, "next_span", next_span),
    ):
        client.run(start_meter)
        model = wv.SkipGram(dim=dim, epochs=1, **SETTINGS)
        wv.train(corpus, model, replicas=workers, cluster=client, keep_context=False)
        after = client.run(read_meter)
    return {worker: Counter(after[worker]) - Counter(before[worker]) for worker in after}, tokens


def traffic(options: argparse.Namespace) -> None:
    """Bytes on each link in a round, with a replica on each worker."""
    corpus = zipf_corpus(options.words, options.tokens)
    tables = 2 * options.words * options.dim * 4
    print(f"{options.words:,} words, {options.dim} dimensions: tables of {tables / 1e6:.0f} MB")
    print("| Workers | Tokens a replica | Link, MB | Sent | Received | Of tables |")
    for workers in options.workers:
        meters, tokens = long_rounds(corpus, options.dim, workers)
        sent = np.array([[meter[peer] for peer in meters] for meter in meters.values()])
        link, out, into = (each.max() / 3 for each in (sent, sent.sum(axis=1), sent.sum(axis=0)))
        print(
            f"| {workers} | {tokens / 3e6:.1f}M | {link / 1e6:.1f} | {out / 1e6:.1f} | "
            f"{into / 1e6:.1f} | {max(out, into) / tables:.2f} |",
            flush=True,
        )


def project(options: argparse.Namespace) -> None:
    """Measure a round's costs on two workers, and work out a run on many machines from them."""
    corpus, rows = zipf_corpus(options.words, options.tokens), 2 * options.words

    def seconds_per_token(dim: int) -> float:
        marks = []
        model = wv.SkipGram(dim=dim, epochs=2, **SETTINGS)
        wv.train(corpus, model, threads=1, on_epoch=lambda _: marks.append(time.process_time()))
        return (marks[1] - marks[0]) / options.tokens

    token, measured = seconds_per_token(100), seconds_per_token(options.dim)
    meters, tokens = long_rounds(corpus, options.dim, 2)
    both = sum(meters.values(), Counter[str]())
    changed, extra = both["rows"] / 2, both["cpu"] / 2 - measured * tokens
    row_seconds = extra / changed * padded(100) / padded(options.dim)
    # Of two workers, each sends half of its changed rows, and half of the merged ones.
    row_bytes = mean(both[worker] for worker in meters) / changed * 100 / options.dim
    print(f"Measured: {1e-6 / token:.2f}M tokens/s on a thread.")
    print(f"A changed row of 100 dimensions: {row_seconds * 1e9:.0f} ns, {row_bytes:.0f} bytes.")
    print("PROJECTION: machines of 2 threads on 10 Gbit/s; all rows change; nothing overlaps.")
    print("| Tokens trained | Machines | Rounds | Hours | Times one machine |")
    for total in (10**10, 10**11, 10**12):
        alone = total * token / 2
        for machines in (16, 128):
            own, done, count = total / (2 * machines), 0.0, 0
            while done < own:
                done, count = done + rounds.round_tokens(own, 2 * machines, done / own), count + 1
            wire = 2 * rows * row_bytes * (1 - 1 / machines) / 1.25e9
            seconds = own * token + count * (rows * row_seconds + wire)
            cells = f"{count} | {seconds / 3600:.2f} | {alone / seconds:.1f}"
            print(f"| {total:.0e} | {machines} | {cells} |")


def slow_links(options: argparse.Namespace) -> None:
    """A run on two workers, each in its own network namespace, with the links' own byte counts."""
    if "WORDVANE_MACHINES" not in os.environ:
        compile_kernels()
        with links.machines(2, options.megabits) as names:
            command = ["ip", "netns", "exec", names[0], sys.executable, *sys.argv]
            subprocess.run(command, env=os.environ | {"WORDVANE_MACHINES": " ".join(names[1:])})
        return
    from distributed import Client, LocalCluster

    quiet = {"dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=0, host=links.DRIVER_ADDRESS, **quiet) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--memory-limit=0"]
        started = [
            subprocess.Popen(["ip", "netns", "exec", name, *worker], stderr=subprocess.DEVNULL)
            for name in os.environ["WORDVANE_MACHINES"].split()
        ]
        try:
            with Client(cluster) as client:
                client.wait_for_workers(2, timeout=120)
                client.run(start_meter)
                seconds, _ = timed_training(options, replicas=options.replicas, cluster=client)
                waited = mean(meter["waited"] for meter in client.run(read_meter).values())
        finally:
            for process in started:
                process.terminate()
                process.wait()
    print(f"{seconds:.1f} s over links of {options.megabits} Mbit/s.")
    print(f"A worker spent {waited:.1f} s merging and waiting.")
    for name, counts in psutil.net_io_counters(pernic=True).items():
        if name != "lo":
            print(
                f"{name}: {counts.bytes_recv / 1e6:,.0f} MB in, {counts.bytes_sent / 1e6:,.0f} out"
            )


def quality(options: argparse.Namespace) -> None:
    """MEN by replicas and without them, with the default settings but for the epochs."""
    corpus, model = wv.Corpus(options.corpus), wv.SkipGram(epochs=options.epochs)
    for replicas in (None, *options.replicas):
        runs = (
            wv.train(corpus, model, replicas=replicas, seed=seed, threads=options.threads)
            for seed in range(options.seeds)
        )
        scores = [wv.evaluate(vectors, options.men, case="fold").score for vectors in runs]
        print(
            f"{replicas or 'No'} replicas: {mean(scores):.4f} of {np.round(scores, 4)}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    for run in (local, slow_links, traffic, project, quality):
        mode = modes.add_parser(run.__name__.replace("_", "-"), help=run.__doc__)
        mode.set_defaults(run=run)
        if run in (traffic, project):
            mode.add_argument("--words", type=int, default=1_000_000)
            mode.add_argument("--tokens", type=int, default=24_000_000)
            mode.add_argument("--dim", type=int, default=100, help="fewer, if memory is short")
        else:
            mode.add_argument("corpus", type=Path, help="a plain text")
        if run in (local, slow_links):
            mode.add_argument("--replicas", type=int, default=8)
            mode.add_argument("--epochs", type=int, default=5)
        if run is slow_links:
            mode.add_argument("--megabits", type=int, default=1000)
        if run is traffic:
            mode.add_argument("--workers", type=int, nargs="+", default=[2, 4, 8])
        if run is quality:
            mode.add_argument("men", type=Path, help="the file of the MEN pairs")
            mode.add_argument("--replicas", type=int, nargs="+", default=[8, 32])
            mode.add_argument("--epochs", type=int)
            mode.add_argument("--seeds", type=int, default=3)
            mode.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
