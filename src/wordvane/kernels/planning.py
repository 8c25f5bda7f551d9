"""Turning tokens into word2vec steps: which window meets which output rows.

A step trains the words at positions `[FIRST, LAST)`, less `CENTER`, against up to six distinct
output rows. Sharing negatives across a window is what makes it fast. But all of a step's scores
are computed before any update, so a row that occurs often in it would overshoot. Three guards
prevent that: at most ten inputs, no input more than twice, and no output twice.

Fetching a random row costs more than training it. So a word that is drawn as a negative serves
in five steps while its row is in the cache, far enough apart that their windows seldom overlap.
Each step's negatives are still independent draws from the noise distribution.
"""

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.randomness import U64, below, draw, random_bits
from wordvane.kernels.simd import all_differ, peek
from wordvane.util.arrays import Integers

OUTPUTS = 6
MAX_INPUTS = 10
# The fields of a step. KIND is the number of outputs in use, negated if all are negatives.
FIRST, LAST, CENTER, KIND, OUTPUT = range(5)
FIELDS = OUTPUT + OUTPUTS
RECENT = 4096
_LAG = 16  # steps between two uses of a drawn negative
_DRAWS_AT_ONCE = 256
SPARE_DRAWS = OUTPUTS * _LAG + _DRAWS_AT_ONCE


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
    while crowded_from[U64(last - 1)] >= first:
        last -= 1
    return last


@inlined
def _add_outputs(
    step: Integers, target: int, has_target: bool, wanted: int, noise: Integers, at: int
) -> int:
    """Fill a step's outputs, newest draw first. One already there, or the target, is left out."""
    step[OUTPUT] = target
    used = int(has_target)
    for number in range(wanted):
        word = noise[at + (OUTPUTS - 1 - number) * _LAG]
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
    noise: Integers,
) -> tuple[int, int, int]:
    """Plan the steps for centres from `start` on, until `stop` or until `steps` is full.

    Returns the next centre, the number of steps and the number of predictions in them. `noise`
    is room for `SPARE_DRAWS` more words than there are steps.
    """
    count = predictions = drawn = 0
    line_start = line_stop = start
    most_steps = (2 * window if skip_gram else 1) * (negatives // OUTPUTS + 1)
    for center in range(start, stop):
        if count + most_steps > len(steps):
            return center, count, predictions
        if peek(tokens, center, 0) < 0:
            continue
        if center >= line_stop:
            line_start = line_stop = center
            while line_start > 0 and tokens[line_start - 1] >= 0:
                line_start -= 1
            while line_stop < len(tokens) and peek(tokens, line_stop, 0) >= 0:
                line_stop += 1
        while drawn <= count + most_steps + OUTPUTS * _LAG - 1:
            for at in range(drawn, drawn + _DRAWS_AT_ONCE):
                noise[U64(at)] = draw(aliases, random_bits(key, (start << 32) + at))
            drawn += _DRAWS_AT_ONCE
        reach = window if whole_window else 1 + below(random_bits(key, ~center), window)
        first, window_stop = max(line_start, center - reach), min(line_stop, center + reach + 1)
        target, inputs = peek(tokens, center, 0), window_stop - first - 1
        a, b, c, d, e = peek(noise, (5 * _LAG, 4 * _LAG, 3 * _LAG, 2 * _LAG, _LAG), count)
        whole = (inputs <= MAX_INPUTS) & (peek(crowded_from, window_stop, -1) < first)
        usual = (negatives == OUTPUTS - 1) & (inputs > 0) & (whole | (not skip_gram))
        if usual & all_differ((target, a, b, c, d, e)):  # what follows, without its loops
            step = steps[U64(count)]
            step[FIRST], step[LAST], step[CENTER], step[KIND] = first, window_stop, center, OUTPUTS
            step[OUTPUT], step[OUTPUT + 1], step[OUTPUT + 2] = target, a, b
            step[OUTPUT + 3], step[OUTPUT + 4], step[OUTPUT + 5] = c, d, e
            count, predictions = count + 1, predictions + (inputs if skip_gram else 1)
            continue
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
                    count += _add_outputs(step, target, done == 0, wanted, noise, count) > 0
            first = last
    return stop, count, predictions
