"""Event logs and graph walks whose truth is known."""

from collections.abc import Iterator

import numpy as np


def drifting_log(
    days: int,
    sessions: int,
    items: int = 3000,
    length: int = 10,
    drift: float = 0.01,
    seed: int = 0,
) -> Iterator[list[list[int]]]:
    """Each day's sessions. A click leads to a popular item nearby in a space of eight dimensions.

    Every day `drift` of the items give way to new ones, and all the others move a little and
    change in popularity.
    """
    rng = np.random.default_rng(seed)
    ids, places = np.arange(items), rng.normal(size=(items, 8))
    appeal = rng.normal(0, 1.5, items)
    for _ in range(days):
        units = (places / np.linalg.norm(places, axis=1, keepdims=True)).astype(np.float32)
        chances = np.exp(12 * units @ units.T + appeal.astype(np.float32))
        np.fill_diagonal(chances, 0)
        bounds = np.cumsum(chances, axis=1, dtype=float)
        bounds = (bounds / bounds[:, -1:] + np.arange(items)[:, None]).ravel()
        clicks = [rng.choice(items, sessions, p=np.exp(appeal) / np.exp(appeal).sum())]
        for _ in range(length - 1):
            clicks.append(np.searchsorted(bounds, clicks[-1] + rng.random(sessions)) % items)
        yield ids[np.transpose(clicks)].tolist()
        new = rng.choice(items, round(drift * items), replace=False)
        ids[new] = ids.max() + 1 + np.arange(len(new))
        places += rng.normal(0, 3 * drift, places.shape)
        appeal += rng.normal(0, 10 * drift, items)
        places[new], appeal[new] = rng.normal(size=(len(new), 8)), rng.normal(0, 1.5, len(new))


def graph_walks(
    nodes: int, groups: int, degree: int, inside: float, walks: int, length: int, seed: int = 0
) -> list[list[int]]:
    """Uniform walks on a random graph in which `inside` of the edges are drawn within a group.

    Node i is in group i // (nodes // groups).
    """
    rng, size = np.random.default_rng(seed), nodes // groups
    starts = np.repeat(np.arange(nodes), degree // 2)
    near = starts // size * size + rng.integers(size, size=len(starts))
    ends = np.where(rng.random(len(starts)) < inside, near, rng.integers(nodes, size=len(starts)))
    sources, targets = np.r_[starts, ends], np.r_[ends, starts]
    targets, degrees = targets[np.argsort(sources)], np.bincount(sources)
    firsts, steps = np.cumsum(degrees) - degrees, [rng.permutation(nodes * walks) % nodes]
    for _ in range(length - 1):
        steps.append(targets[firsts[steps[-1]] + rng.integers(degrees[steps[-1]])])
    return np.transpose(steps).tolist()
