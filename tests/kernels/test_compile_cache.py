import os
import subprocess
import sys

import numba
import pytest

import wordvane as wv
from wordvane.kernels import ahead
from wordvane.kernels.compiling import kernel


def double(x):
    return 2 * x


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return lambda: sorted(path for path in tmp_path.rglob("*") if path.is_file())


def hits(*values):
    """How many of the values a new process would find compiled."""
    compiled = kernel(double)
    assert [compiled(value) for value in values] == [2 * value for value in values]
    return sum(compiled.stats.cache_hits.values())


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda data: data[:-9], lambda data: data[:500] + b"?!" + data[502:]]
)
def test_a_damaged_entry_is_compiled_again_and_mended(entries, damage):
    assert [hits(3), hits(3)] == [0, 1]
    for path in entries():
        path.write_bytes(damage(path.read_bytes()))
    assert [hits(3), hits(3)] == [0, 1]


def test_runs_that_compile_other_types_never_share_a_file(entries):
    hits(3)
    [whole] = entries()
    kept = whole.read_bytes()
    whole.unlink()  # as the second of two first runs sees the folder
    hits(0.25)
    whole.write_bytes(kept)
    assert hits(3, 0.25) == 2


FIRST_RUN = """
import wordvane as wv
from wordvane.kernels import planning, skip_gram
from wordvane.util import progress
progress.is_watched = lambda: True
wv.train(["a b c"] * 9, wv.SkipGram(dim=8, epochs=1), threads=2)
for compiled in planning.plan_skip_gram, skip_gram.run_skip_gram:
    print(len(compiled.stats.cache_hits), len(compiled.stats.cache_misses))
"""


def test_the_first_run_says_that_it_compiles_and_another_process_does_half(tmp_path):
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", FIRST_RUN], env=empty, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout.split() == second.stdout.split() == ["1", "0", "1", "0"]
    assert ["Compiling" in run.stderr for run in (first, second)] == [True, False]


def test_training_goes_on_where_no_second_process_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(ahead, "awaits_caching", lambda kernel: True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    vectors = wv.train([["tea", "milk"]] * 5, threads=2, progress=False)
    assert sorted(vectors.words) == ["milk", "tea"]
