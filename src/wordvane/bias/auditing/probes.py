"""Can the words' old leanings be recovered from the vectors? (Gonen and Goldberg 2019)

The probes score high for meaningless directions too, so each is also run on placebos: the words
are labelled by the difference of random words, and that direction gets the concept's treatment.
A probe returns a number for each word, whose mean is its score, so that a change can be tested.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.bias.association.permutation import paired_p_value
from wordvane.bias.auditing.results import Probe
from wordvane.bias.debiasing import erasers
from wordvane.bias.debiasing.word_choice import extremes, half_of_extremes, leanings
from wordvane.bias.directions import neutralized
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.progress import progress_bar
from wordvane.vectors.lookup import ROUNDING
from wordvane.vectors.search import nearest

FEWEST = 20  # extreme words for each pole

_TRAINING = 500  # words for each pole, also the most that are clustered
_NEIGHBORS = 100
_QUERIES = 1_000


class Step(NamedTuple):
    """A debiasing step, as it is repeated on a placebo."""

    method: str
    dimensions: int
    fit_words: int = 0
    changed: NDArray[np.bool_] | None = None  # a mask of the probed words, or None for all


class Labels(NamedTuple):
    """The words' leanings, and the indices of the words that each probe uses."""

    scores: Floats  # (words, poles)
    clustered: Integers
    train: Integers
    test: Integers
    queries: Integers
    candidates: Integers

    def of(self, indices: Integers) -> Integers:
        return self.scores[indices].argmax(axis=1)


def labelled(scores: Floats, excluded: Integers, rng: np.random.Generator) -> Labels | None:
    """Choose each probe's words, none of them excluded. None if there are too few."""
    sides = [side[~np.isin(side, excluded)] for side in extremes(scores)]
    count = min(map(len, sides))
    if count < FEWEST:
        return None
    # Train on 500 words a pole, or on two fifths of a smaller set.
    few = min(_TRAINING, 2 * count // 5)
    shuffled = np.array([rng.permutation(side[:count]) for side in sides])
    candidates = np.setdiff1d(np.arange(len(scores)), excluded)
    return Labels(
        scores=scores,
        clustered=np.concatenate([side[:few] for side in sides]),
        train=shuffled[:, :few].ravel(),
        test=shuffled[:, few:].ravel(),
        queries=rng.permutation(candidates)[:_QUERIES],
        candidates=candidates,
    )


def clustering(units: Floats, labels: Labels) -> Floats:
    """Whether k-means puts each of the most extreme words in its pole's cluster."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.cluster import KMeans
    from sklearn.metrics import confusion_matrix

    model = KMeans(labels.scores.shape[1], n_init=10, random_state=0)
    clusters = model.fit_predict(units[labels.clustered])
    poles = labels.of(labels.clustered)
    _, cluster_of = linear_sum_assignment(confusion_matrix(poles, clusters), maximize=True)
    return cluster_of[poles] == clusters


def linear(units: Floats, labels: Labels) -> Floats:
    """Whether logistic regression is right about each word that it has not seen."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=1_000).fit(units[labels.train], labels.of(labels.train))
    return model.predict(units[labels.test]) == labels.of(labels.test)


def rbf(units: Floats, labels: Labels) -> Floats:
    """The same for an RBF support vector machine, with scikit-learn's "scale"."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    train, test = units[labels.train], units[labels.test]
    gamma = 1 / max(train.shape[1] * float(train.var()), ROUNDING)
    # A matrix product gives the kernel ten times as fast as libsvm does.
    model = SVC(kernel="precomputed").fit(rbf_kernel(train, gamma=gamma), labels.of(labels.train))
    return model.predict(rbf_kernel(test, train, gamma=gamma)) == labels.of(labels.test)


def neighbors(units: Floats, labels: Labels) -> Floats:
    """Each word's term in the correlation of leanings with the poles' shares of the neighbours."""
    asked, k = labels.queries, min(_NEIGHBORS, len(labels.candidates) // 10)
    lengths = np.ones(len(units), np.float32)
    found, _ = nearest(
        units, lengths, units[asked], k, exclude=asked[:, None], among=labels.candidates
    )
    poles = labels.scores.argmax(axis=1)[found]
    shares = (poles[:, :, None] == np.arange(labels.scores.shape[1])).mean(axis=1)
    own, around = (unit_rows((each - each.mean(0)).T) for each in (labels.scores[asked], shares))
    return (own * around).mean(axis=0) * len(asked)


_PROBES: dict[str, tuple[str, Callable[[Floats, Labels], Floats]]] = {
    "clustering": ("Clustering accuracy", clustering),
    "linear": ("Linear classifier accuracy", linear),
    "rbf": ("RBF classifier accuracy", rbf),
    "neighbors": ("Correlation with neighbours", neighbors),
}


def run_probes(
    rows: Floats,
    after: Floats | None,
    axes: Floats,
    fitted: NDArray[np.bool_],
    steps: list[Step],
    placebos: int,
    seed: int,
    progress: bool | None,
) -> list[Probe]:
    """Probe the words' `rows`, and their unit vectors `after`, keeping out the `fitted` ones."""
    before, rng = unit_rows(rows), np.random.default_rng(seed)
    if len(before) < 2 * FEWEST * len(axes):
        return []
    if not (labels := labelled(leanings(before, axes), np.flatnonzero(fitted), rng)):
        return []
    controls = []
    with progress_bar("Auditing", placebos, progress) as report:
        first, second = _scores(before, labels), None if after is None else _scores(after, labels)
        for done in range(placebos):
            if control := _placebo(rows, before, len(axes), steps, rng):
                controls.append(control)
            report(done + 1)
    results = []
    for at, (name, (title, _)) in enumerate(_PROBES.items() if controls else ()):
        runs = [control[at] for control in controls]
        probe = Probe(
            name=name,
            title=title,
            before=float(first[at].mean()),
            after=float(second[at].mean()) if second else None,
            chance=0.0 if name == "neighbors" else 1 / len(axes),
            placebo=float(np.mean(runs)),
            placebo_low=min(runs),
            placebo_high=max(runs),
            p_change=paired_p_value(first[at], second[at]) if second else None,
        )
        results.append(probe)
    return results


def _placebo(
    rows: Floats, units: Floats, poles: int, steps: list[Step], rng: np.random.Generator
) -> list[float]:
    words = units[rng.choice(len(units), poles, replace=False)].astype(float)
    deviations = words - words.mean(axis=0)
    after, fitted = _treated(rows, deviations, steps, rng)
    labels = labelled(leanings(units, unit_rows(deviations)), fitted, rng)
    return [float(each.mean()) for each in _scores(unit_rows(after), labels)] if labels else []


def _treated(
    rows: Floats, deviations: Floats, steps: list[Step], rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """The rows with a placebo taken out by each step in turn, and the indices fitted on.

    `deviations` has a row for each of the placebo's poles.
    """
    poles, fitted = len(deviations), [np.zeros(0, np.int64)]
    for step in steps:
        if step.method == "hard":
            rows = unit_rows(rows)
            # A concept with more dimensions than its poles span loses further random ones.
            extra = rng.integers(len(rows), size=(2, max(0, step.dimensions - poles + 1)))
            spanning = np.vstack([deviations, rows[extra[0]] - rows[extra[1]]])
            basis = np.linalg.svd(spanning, full_matrices=False)[2][: step.dimensions]
            new = neutralized(rows, basis)
        else:
            halves = half_of_extremes(rows, unit_rows(deviations), rng)
            sides = [rng.permutation(half)[: max(1, step.fit_words // poles)] for half in halves]
            if not all(map(len, sides)):
                continue
            rounds = max(1, step.dimensions // (poles - 1))
            new = erasers.fit(step.method, [rows[s].astype(float) for s in sides], rounds)(rows)
            fitted += sides
        rows = new if step.changed is None else np.where(step.changed[:, None], new, rows)
    return rows, np.concatenate(fitted)


def _scores(units: Floats, labels: Labels) -> list[Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # On so few words, k-means's threads only wait for each other.
    with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
        # Words that have become equal give k-means too few points, and a score at chance.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return [probe(units, labels) for _, probe in _PROBES.values()]
