"""The bias measures beside WEFE, and the time and memory of debiasing and auditing.

    python -m venv wefe-env && wefe-env/bin/pip install wefe==1.0.1
    python benchmarks/bias.py gnews-13k.bin gnews-26k.bin --wefe wefe-env/bin/python

WEFE pins an old NumPy, so it has an environment of its own. Both files are word2vec binary.
"""

import argparse
import json
import subprocess
import tempfile
import time
import timeit
import warnings
from pathlib import Path
from typing import SupportsFloat

import numpy as np
from isolation import isolated

import wordvane as wv
from wordvane import bias

WEFE_SAMPLES = 10_000


def beside_wefe(path: str, python: str | None, samples: int) -> None:
    vectors, test, moods = wv.load(path), bias.WeatTest.load("weat7"), bias.WeatTest.load("weat5")
    one = min(timeit.repeat(lambda: bias.weat(vectors, "weat7"), number=1, repeat=5))
    ten = min(timeit.repeat(lambda: bias.battery(vectors), number=1, repeat=3))
    print("| Work | wordvane | WEFE | Times as fast |\n|---|---|---|---|")
    print(f"| The ten published tests | {ten:.2f} s | | |")
    if python is None:
        print(f"| WEAT 7 with its p-value | {one * 1000:.1f} ms | | |\n")
        return
    lists = [test.x, test.y, test.a, test.b, moods.a, moods.b]
    task = json.dumps({"vectors": path, "lists": lists, "samples": samples})
    command = [python, str(Path(__file__).with_name("wefe_peer.py"))]
    ran = subprocess.run(command, input=task, stdout=subprocess.PIPE, text=True, check=True)
    peer = json.loads(ran.stdout.splitlines()[-1])
    theirs = peer["seconds"] * WEFE_SAMPLES / samples
    scaled = "" if samples == WEFE_SAMPLES else f" (scaled from {samples:,} samples)"
    print(
        f"| WEAT 7 with its p-value | {one * 1000:.1f} ms, exact | "
        f"{theirs:.0f} s for {WEFE_SAMPLES:,} samples{scaled} | {theirs / one:,.0f} |\n"
    )
    words, result = [*test.x, *test.y], bias.weat(vectors, test, ddof=0)
    ours: dict[str, SupportsFloat] = {
        "WEAT effect size": result.effect_size,
        "WEAT p": result.p_value,
        "RND": bias.rnd(vectors, words, test.a, test.b),
        "ECT": bias.ect(vectors, words, test.a, test.b),
        "RIPA, one pair": bias.ripa(vectors, words, [(test.a[0], test.b[0])]),
        "MAC": bias.mac(vectors, words, [test.a, test.b]),
        "RNSB": bias.rnsb(vectors, words, moods.a, moods.b),
    }
    print("| Measure | wordvane | WEFE |\n|---|---|---|")
    for name, value in ours.items():
        print(f"| {name} | {float(value):.7f} | {peer['values'][name]:.7f} |")
    print()


def write_padded(source: str, rows: int, target: Path) -> tuple[int, int]:
    """Save the real vectors followed by random ones, `rows` in all. Returns the shape."""
    real = wv.load(source)
    matrix = np.empty((max(rows, len(real)), real.dim), np.float32)
    np.random.default_rng(0).standard_normal(dtype=np.float32, out=matrix)
    matrix[: len(real)] = real.matrix
    words = [*real.words, *(f"filler{number}" for number in range(len(matrix) - len(real)))]
    wv.save(wv.Vectors(words, matrix), target)
    return matrix.shape


def work(path: Path, method: str, audited: bool) -> float:
    """The seconds of debiasing, or of the audit that follows it."""
    warnings.simplefilter("ignore", wv.WordvaneWarning)
    vectors, began = wv.load(path), time.perf_counter()
    fair = bias.debias(vectors, method=method)
    if audited:
        began = time.perf_counter()
        bias.audit(vectors, after=fair, progress=False)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weat_vectors", help="vectors that have the published tests' words")
    parser.add_argument("audit_vectors", help="vectors to debias and audit")
    parser.add_argument("--wefe", metavar="PYTHON", help="an interpreter that has WEFE")
    parser.add_argument("--samples", type=int, default=1_000, help="WEFE's permutations")
    parser.add_argument("--rows", type=int, nargs="*", default=[0, 1_000_000], help="0: no filler")
    parser.add_argument("--methods", nargs="*", default=["hard"], help="hard, mean, inlp, leace")
    arguments = parser.parse_args()
    beside_wefe(arguments.weat_vectors, arguments.wefe, arguments.samples)

    print("| Vectors | Work | Seconds | Peak MB | Beyond the input, in matrices |")
    print("|---|---|---|---|---|")
    jobs = [(f"debias, {method}", method, False) for method in arguments.methods]
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "padded.safetensors")
            words, dim = isolated(write_padded, arguments.audit_vectors, rows, path).result
            for name, *job in [*jobs, ("audit, before and after", "hard", True)]:
                seconds, _, peak = isolated(work, path, *job)
                beyond = f"{peak / (4 * words * dim / 2**20) - 1:.2f}" if rows else ""
                print(f"| {words:,} x {dim} | {name} | {seconds:.1f} | {peak:,.0f} | {beyond} |")


if __name__ == "__main__":
    main()
