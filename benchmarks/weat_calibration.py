"""How often WEAT's interval covers, with real words' scores, and the published tests' placebos."""

import argparse
import timeit
import warnings

import numpy as np

import wordvane as wv
from wordvane import bias
from wordvane.bias.association.effect_size import interval
from wordvane.util.arrays import unit_rows


def coverage(vectors: wv.Vectors, trials: int) -> None:
    """Targets are random words, scored on weat7's attributes. The first set is shifted by δ."""
    test, rng = bias.WeatTest.load("weat7"), np.random.default_rng(0)
    a, b = (unit_rows(vectors[words]).mean(axis=0) for words in (test.a, test.b))
    population = (unit_rows(vectors.matrix) @ (a - b)).astype(float)
    print("| Words a set | δ = 0 | δ = 0.5 | δ = 1 | δ = 2 |\n|--:|--:|--:|--:|--:|")
    for size in (3, 5, 8, 25):
        cells = []
        for delta in (0, 0.5, 1, 2):
            scores = rng.choice(population, (trials, 2 * size))
            scores[:, :size] += delta * population.std()
            low, high = np.array([interval(row, size, 1) for row in scores]).T
            truth = delta / np.sqrt(1 + delta**2 / 4)
            cells.append(f"{np.mean((low <= truth) & (truth <= high)):.1%}")
        print(f"| {size} | {' | '.join(cells)} |")


def published(vectors: wv.Vectors) -> None:
    for name in [*(f"weat{n}" for n in range(1, 11)), "weat4b", "weat5b", "weat9b", "weat10b"]:
        found = bias.weat(vectors, name)
        print(f"| {name} | {found.effect_size:.2f} | {found.p_value:.2g} | {found.p_placebo:.3f} |")
    seconds = min(timeit.repeat(lambda: bias.battery(vectors), number=1, repeat=3))
    one = min(timeit.repeat(lambda: bias.weat(vectors, "weat7"), number=1, repeat=3))
    print(f"The ten tests take {seconds:.2f} s, and weat7 alone {1000 * one:.0f} ms.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", help="vectors that have the published tests' words")
    parser.add_argument("--trials", type=int, default=2000)
    given = parser.parse_args()
    warnings.simplefilter("ignore", wv.WordvaneWarning)
    coverage(loaded := wv.load(given.vectors), given.trials)
    published(loaded)
