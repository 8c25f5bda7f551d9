"""Turning tokens into skip-gram's steps: which window is trained against which output rows.

A step trains the words at positions `[FIRST, LAST)`, less `CENTER`, against up to six distinct
output rows. Sharing negatives across a window is what makes it fast. But all of a step's scores
are computed before any update, so a row that occurs often in it would overshoot. Three guards
prevent that: at most ten inputs, no input more than twice, and no output twice.

Fetching a random row costs more than training it. So a word that is drawn as a negative serves
in five steps while its row is in the cache, far enough apart that their windows seldom overlap.
Each step's negatives are still independent draws from the noise distribution.
"""

from wordvane.kernels.compiling import inlined, kernel
from wordvane.kernels.randomness import Noise, below, draw, random_bits
from wordvane.kernels.simd import first_occurrences, peek, put
from wordvane.util.arrays import Integers

NEGATIVES = 5  # in a step; more take further steps
OUTPUTS = 1 + NEGATIVES
MAX_INPUTS = 10
# The fields of a step. USED has a bit for each output that is trained, the target's first.
FIRST, LAST, CENTER, USED, TARGET, DRAW = range(6)
FIELDS = 6
_LAG = 16  # steps between two uses of a drawn negative
# A step's negatives are the DRAW of these steps after it. So the last step needs a tail of draws.
NEGATIVE_FIELDS = tuple(DRAW + FIELDS * _LAG * number for number in reversed(range(NEGATIVES)))
TAIL = (NEGATIVES - 1) * _LAG
RECENT = 4096
_DRAWS_AT_ONCE = 128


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
def used_outputs(outputs: tuple[int, ...], wanted: int, has_target: bool) -> int:
    """A step's USED. A negative that repeats the target or another negative is left out."""
    return first_occurrences(outputs) & ((2 << min(wanted, NEGATIVES)) - 2 + has_target)


@inlined
def line_around(tokens: Integers, center: int) -> tuple[int, int]:
    """The start and stop of the line that holds a position."""
    start = stop = center
    while start > 0 and peek(tokens, start, -1) >= 0:
        start -= 1
    while stop < len(tokens) and peek(tokens, stop, 0) >= 0:
        stop += 1
    return start, stop


@kernel
def plan_skip_gram(
    tokens: Integers,
    crowded_from: Integers,
    start: int,
    stop: int,
    window: int,
    whole_window: bool,
    negatives: int,
    noise: Noise,
    key: int,
    steps: Integers,
) -> tuple[int, int, int]:
    """Plan the steps for centres from `start` on, until `stop` or until `steps` is full.

    Returns the next centre, the number of steps and the number of predictions in them.
    """
    count = predictions = drawn = 0
    line_start = line_stop = start
    most_steps = 2 * window * -(-negatives // NEGATIVES)
    for center in range(start, stop):
        target = peek(tokens, center, 0)
        if count + most_steps + TAIL > len(steps):
            return center, count, predictions
        if target < 0:
            continue
        if center >= line_stop:
            line_start, line_stop = line_around(tokens, center)
        if drawn < count + most_steps + TAIL:
            before, drawn = drawn, min(count + most_steps + TAIL + _DRAWS_AT_ONCE, len(steps))
            for at in range(before, drawn):
                word = draw(noise, random_bits(key, (start << 32) + at))
                put(steps, at * FIELDS + TARGET, (word, word))  # so that a tail names real rows
        reach = window if whole_window else 1 + below(random_bits(key, ~center), window)
        first, window_stop = max(line_start, center - reach), min(line_stop, center + reach + 1)
        while first < window_stop:
            last = min(window_stop, first + MAX_INPUTS + (0 <= center - first <= MAX_INPUTS))
            while peek(crowded_from, last, -1) >= first:
                last -= 1
            inputs, done = last - first - ((first <= center) & (center < last)), 0
            predictions += inputs
            while inputs and done < negatives:
                a, b, c, d, e = peek(steps, NEGATIVE_FIELDS, count * FIELDS)
                used = used_outputs((target, a, b, c, d, e), negatives - done, done == 0)
                put(steps, count * FIELDS, (first, last, center, used, target))
                count, done = count + 1, done + NEGATIVES
            first = last
    return stop, count, predictions
