"""Equalizing, the second step of hard debiasing: a set's words then differ only in the concept."""

import numpy as np

from wordvane.axes.anchors import SkippedGroup, listed, whole_groups
from wordvane.bias.concepts import GENDER, Concept
from wordvane.errors import quoted
from wordvane.util.arrays import Floats
from wordvane.vectors.data import Matches
from wordvane.vectors.lookup import ROUNDING, Lookup

_CASES = (str.lower, str.capitalize, str.title, str.upper)


def equalized(units: Floats, basis: Floats) -> Floats | None:
    """Each w becomes ν + √(1 − ‖ν‖²) (w_B − μ_B) / ‖w_B − μ_B‖ (Bolukbasi et al. 2016).

    μ is the words' mean, _B the part in the subspace, and ν = μ − μ_B. None if a word does not
    differ from the mean within the subspace, and so has no side to go to.
    """
    mu = units.mean(axis=0)
    nu = mu - mu @ basis.T @ basis
    sides = (units - mu) @ basis.T @ basis
    lengths = np.linalg.norm(sides, axis=1, keepdims=True)
    if lengths.min() <= ROUNDING:
        return None
    return nu + np.sqrt(max(0.0, 1 - nu @ nu)) * sides / lengths


def equalize_sets(
    lookup: Lookup, concept: Concept, basis: Floats, neutral: set[str]
) -> tuple[list[tuple[Matches, Floats]], list[SkippedGroup]]:
    """The concept's usable equality sets, each with its new vectors, and the skipped ones.

    A set is also equalized in lower, Title and UPPER case, where the vectors have it whole and
    none of its words is among the `neutral` ones.
    """
    groups, incomplete = whole_groups(lookup, concept.equality)
    forms = [tuple(map(case, group)) for group in concept.equality for case in _CASES]
    forms = [form for form in dict.fromkeys(forms) if neutral.isdisjoint(form)]
    other_cases, _ = whole_groups(Lookup(lookup.vectors, "exact"), forms)
    done: list[tuple[Matches, Floats]] = []
    unsound: list[SkippedGroup] = []
    set_of: dict[str, set[str]] = {}
    for group in groups + other_cases:
        members, rows = set(group.spellings), equalized(group.units, basis)
        taken = [word for word in group.spellings if word in set_of]
        if not taken and rows is not None:
            done.append((group, rows))
            set_of |= dict.fromkeys(members, members)
        elif group in groups and set_of.get(group.spellings[0]) != members:
            flat = "they do not differ along the direction"
            reason = f"an earlier set has {quoted(taken)}" if taken else flat
            unsound.append(SkippedGroup(group.words, reason))
    # No vocabulary has all the built-in sets, and a word without its partner needs no equalizing.
    doubtful = unsound + [each for each in incomplete if tuple(each.words) not in GENDER.equality]
    if doubtful:
        lookup.notes.append(f"Protected but not equalized: {listed(doubtful, 5)}.")
    return done, unsound + incomplete
