"""Which words meet in which steps: windows, the three guards, and the random draws."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from wordvane.kernels import cbow, planning, randomness
from wordvane.reference import word2vec_and_glove as reference
from wordvane.training.seeding import random_key, scattered
from wordvane.training.settings import keep_probabilities

lines = st.lists(st.lists(st.integers(0, 7), max_size=40), min_size=1, max_size=4)


def in_use(used, outputs):
    return [word for slot, word in enumerate(outputs) if used >> slot & 1]


def plan_skip_gram(tokens, *how):
    crowded_from, steps = np.empty_like(tokens), np.empty((2 * 10**5, planning.FIELDS), np.int32)
    planning.find_repeats(tokens, np.empty((planning.RECENT, 2), np.int32), crowded_from)
    stop, count, _ = planning.plan_skip_gram(tokens, crowded_from, *how, steps)
    assert stop == len(tokens)
    negatives = steps.take(planning.FIELDS * np.arange(count)[:, None] + planning.NEGATIVE_FIELDS)
    for (*window, used, target, _), own in zip(
        steps[:count].tolist(), negatives.tolist(), strict=True
    ):
        yield *window, used, in_use(used, [target, *own])


def plan_cbow(tokens, *how):
    steps = np.empty((2 * 10**5, cbow.FIELDS), np.int32)
    stop, count, _ = cbow.plan_cbow(tokens, 16, *how, steps)
    assert stop == len(tokens)
    for step in steps[:count].tolist():
        targets, negatives = step[cbow.OUTPUT : -planning.NEGATIVES], step[-planning.NEGATIVES :]
        assert min(targets) >= 0
        for window, target in zip(np.reshape(step[2 : cbow.OUTPUT], (-1, 4)), targets, strict=True):
            first, last, center, used = window.tolist()
            if used:
                assert step[0] <= first < last <= step[1]
                yield first, last, center, used, in_use(used, [target, *negatives])


def plan(
    sentences,
    window,
    negatives=5,
    whole=True,
    weights=(1.0,) * 8,
    planner=plan_skip_gram,
    dealing=(),
):
    """Each step's target, inputs, whether it trains the target, and its outputs."""
    tokens = np.array([token for line in sentences for token in [*line, -1]], np.int32)
    noise = randomness.Noise(*randomness.noise_of(np.array(weights))[:2], *dealing)
    how = (0, len(tokens), window, whole, negatives, noise, 1)
    for first, last, center, used, outputs in planner(tokens, *how):
        inputs = [int(tokens[at]) for at in range(first, last) if at != center]
        yield int(tokens[center]), inputs, used & 1, outputs


both_planners = pytest.mark.parametrize("planner", [plan_skip_gram, plan_cbow])


@both_planners
@given(lines, st.integers(1, 30), st.integers(1, 14))
def test_steps_hold_each_textbook_pair_once_and_keep_the_guards(
    planner, sentences, window, negatives
):
    pairs = Counter()
    for target, inputs, has_target, outputs in plan(sentences, window, negatives, planner=planner):
        if planner is plan_skip_gram:
            assert 1 <= len(inputs) <= planning.MAX_INPUTS
            assert max(Counter(inputs).values()) <= 2
        assert len(set(outputs)) == len(outputs)
        assert outputs[0] == target if has_target else target not in outputs
        pairs.update((target, word) for word in inputs if has_target)
    assert pairs == Counter(p for line in sentences for p in reference.training_pairs(line, window))


@both_planners
def test_the_reach_is_uniform(planner):
    steps = plan([np.arange(20_000) % 50], 5, whole=False, planner=planner)
    sizes = Counter(len(step[1]) for step in steps)
    assert [sizes[2 * reach] for reach in range(1, 6)] == pytest.approx([4000] * 5, rel=0.06)


@both_planners
@pytest.mark.parametrize("negatives", [1, 5, 13])
def test_as_many_negatives_are_drawn_as_asked(planner, negatives):
    steps = list(plan([range(1000)], 1, negatives, weights=np.ones(10**6), planner=planner))
    assert sum(len(step[3]) for step in steps) == pytest.approx(1000 * (1 + negatives), abs=3)


@given(st.lists(st.floats(1e-3, 1e6), min_size=1, max_size=60))
def test_an_alias_table_holds_the_distribution(weights):
    table = randomness.alias_table(np.array(weights))
    own = (table & np.uint64(2**32 - 1)) / 2**32
    aliases = (table >> np.uint64(32)).astype(int)
    shares = own + np.bincount(aliases, 1 - own, len(weights))
    np.testing.assert_allclose(shares / len(weights), np.array(weights) / sum(weights), atol=1e-8)


@both_planners
def test_negatives_follow_their_weights(planner):
    weights = np.array([5.0, 0, 1, 3, 0.5, 0.5])
    steps = plan([[1] * 90_000], 1, negatives=1, weights=weights, planner=planner)
    drawn = np.bincount([step[3][1] for step in steps])
    np.testing.assert_allclose(drawn / drawn.sum(), weights / 10, atol=0.008)


def test_words_of_equal_weight_share_an_entry_and_are_drawn_alike():
    weights = np.repeat([0, 40.0, 7, 1, 7], [1, 1, 3, 50, 2])
    assert len(randomness.noise_of(weights).aliases) == 5
    steps = plan([[0] * 90_000], 1, negatives=1, weights=weights)
    drawn = np.bincount([step[3][1] for step in steps])
    assert chisquare(drawn[1:], drawn.sum() * weights[1:] / weights.sum()).pvalue > 0.01


def test_rare_negatives_are_dealt_to_one_thread_each_and_afresh_each_round():
    def drawn(thread, round_):
        dealing = 8, 400, 3, thread, random_key(0, round_)
        steps = plan([[0] * 3000], 1, negatives=1, weights=[0] + [1.0] * 409, dealing=dealing)
        return {step[3][1] for step in steps}

    undealt, first_round = {*range(1, 8), 408, 409}, [drawn(thread, 0) for thread in range(4)]
    assert set.intersection(*first_round) == undealt
    assert sorted(word for own in first_round for word in own - undealt) == list(range(8, 408))
    assert 10 < len(first_round[0] & drawn(0, 1) - undealt) < 45  # a quarter of 100


def test_subsampling_keeps_word2vecs_share_and_drops_rare_words():
    counts = np.array([90_000, 9_000, 1_000])
    tokens = np.repeat(np.array([0, 1, 2, 3, -1], np.int32), [*counts, 50, 7])
    keep = randomness.thresholds(keep_probabilities(counts, 0.01))
    *_, end = randomness.select(tokens, 0, 0, len(tokens), keep, 5)
    kept = Counter(tokens[:end].tolist())
    assert kept[0] == pytest.approx(90_000 * ((1 / 90) ** 0.5 + 1 / 90), rel=0.03)
    assert kept[1] == pytest.approx(9_000 * ((1 / 9) ** 0.5 + 1 / 9), rel=0.03)
    assert (kept[2], kept[3], kept[-1]) == (1_000, 0, 7)


@given(st.integers(1, 300), st.integers(0, 9))
def test_an_epoch_visits_every_chunk_once(count, epoch):
    assert sorted(scattered(at, count, 0, epoch) for at in range(count)) == list(range(count))
