"""Turning tokens into word2vec steps: which window meets which output rows.

A step trains the words at positions `[FIRST, LAST)`, less `CENTER`, against up to six distinct
output rows. Sharing negatives across a window is what makes it fast. But all of a step's scores
are computed before any update, so a row that occurs often in it would overshoot. Three guards
prevent that: at most ten inputs, no input more than twice, and no output twice.
"""

import numpy as np

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.randomness import below, draw, random_bits
from wordvane.kernels.simd import all_differ
from wordvane.util.arrays import Integers

OUTPUTS = 6
MAX_INPUTS = 10
# The fields of a step. KIND is the number of outputs in use, negated if all are negatives.
FIRST, LAST, CENTER, KIND, OUTPUT = range(5)
FIELDS = OUTPUT + OUTPUTS
RECENT = 4096


@kernel
def find_repeats(tokens: Integers, recent: Integers, crowded_from: Integers) -> None:
    """For each position, the latest start from which some word has come three times, or -1.

    Words that share a slot of `recent` pass for one word, which only ends a step early.
    """
    recent[:] = latest = -1
    for at in range(len(tokens)):
        slot = tokens[at] & (RECENT - 1)
        crowded_from[at] = latest = max(latest, recent[slot, 1])
        recent[slot, 1] = recent[slot, 0]
        recent[slot, 0] = at


@inlined
def _end_of_step(first: int, last: int, center: int, crowded_from: Integers) -> int:
    last = min(last, first + MAX_INPUTS + (first <= center <= first + MAX_INPUTS))
    while crowded_from[np.uint64(last - 1)] >= first:
        last -= 1
    return last


@inlined
def _add_outputs(
    step: Integers, target: int, has_target: bool, wanted: int, aliases: Integers, key: int, at: int
) -> int:
    """Fill a step's outputs. A negative that is already there, or is the target, is left out."""
    step[OUTPUT] = target
    if has_target and wanted == OUTPUTS - 1:  # the usual case, unrolled and without branches
        a, b = draw(aliases, random_bits(key, at)), draw(aliases, random_bits(key, at + 1))
        c, d = draw(aliases, random_bits(key, at + 2)), draw(aliases, random_bits(key, at + 3))
        e = draw(aliases, random_bits(key, at + 4))
        if all_differ((np.int64(target), a, b, c, d, e)):
            step[OUTPUT + 1], step[OUTPUT + 2], step[OUTPUT + 3] = a, b, c
            step[OUTPUT + 4], step[OUTPUT + 5], step[KIND] = d, e, OUTPUTS
            return OUTPUTS
    used = int(has_target)
    for number in range(wanted):
        word = draw(aliases, random_bits(key, at + number))
        fresh = word != target
        for slot in range(used):
            fresh &= word != step[OUTPUT + slot]
        if fresh:
            step[OUTPUT + used] = word
            used += 1
    for slot in range(used, OUTPUTS):
        step[OUTPUT + slot] = step[OUTPUT]
    step[KIND] = used if has_target else -used
    return used


@kernel
def plan_steps(
    tokens: Integers,
    crowded_from: Integers,
    start: int,
    stop: int,
    window: int,
    whole_window: bool,
    skip_gram: bool,
    negatives: int,
    aliases: Integers,
    key: int,
    steps: Integers,
) -> tuple[int, int, int]:
    """Plan the steps for centres from `start` on, until `stop` or until `steps` is full.

    Returns the next centre, the number of steps and the number of predictions in them.
    """
    count = predictions = 0
    line_start = line_stop = start
    most_steps = (2 * window if skip_gram else 1) * (negatives // OUTPUTS + 1)
    for center in range(start, stop):
        if count + most_steps > len(steps):
            return center, count, predictions
        if tokens[center] < 0:
            continue
        if center >= line_stop:
            line_start = line_stop = center
            while line_start > 0 and tokens[line_start - 1] >= 0:
                line_start -= 1
            while line_stop < len(tokens) and tokens[line_stop] >= 0:
                line_stop += 1
        counter = center << 32  # so that a centre's draws do not depend on the size of `steps`
        reach = window if whole_window else 1 + below(random_bits(key, counter), window)
        first, window_stop = max(line_start, center - reach), min(line_stop, center + reach + 1)
        while first < window_stop:
            last = window_stop
            if skip_gram:
                last = _end_of_step(first, last, center, crowded_from)
            inputs = last - first - (first <= center < last)
            if inputs:
                predictions += inputs if skip_gram else 1
                for done in range(0, negatives + 1, OUTPUTS):
                    step = steps[count]
                    step[FIRST], step[LAST], step[CENTER] = first, last, center
                    wanted = min(OUTPUTS, negatives + 1 - done) - (done == 0)
                    target = tokens[center]
                    used = _add_outputs(step, target, done == 0, wanted, aliases, key, counter + 1)
                    count += used > 0
                    counter += wanted
            first = last
    return stop, count, predictions
