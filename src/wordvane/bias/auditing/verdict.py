"""An audit's answer: is there a bias, and did debiasing help?"""

from collections.abc import Iterable

from wordvane.bias.auditing.evidence_grades import FOUND
from wordvane.bias.auditing.placebo_debiasing import NO_RECORD
from wordvane.bias.auditing.results import Audit, Finding
from wordvane.bias.debiasing.metadata import SHORT_NAMES


def verdict(audit: Audit) -> tuple[str, str]:
    """The answer in one sentence, and its grounds in a few more."""
    tests = [each for each in audit.findings if each.kind == "test"]
    if not tests:
        headline = f"No verdict on {audit.concept.name}: no association test of its own was run."
        return headline, ""
    # Tests that the user gave, and the concept does not name, may be about anything.
    is_named = audit.settings["tests_of"] == "concept"
    bias = f"{audit.concept.name} bias" if is_named else "bias on the given tests"
    if audit.preservation is None:
        return _of_one_set(tests, bias)
    headline, grounds = _of_change(audit, tests, bias)
    return headline[0].upper() + headline[1:], " ".join([*grounds, *_probes(audit)])


def joined(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def treatment_name(audit: Audit) -> str:
    return " followed by ".join(SHORT_NAMES[method] for method in audit.treatment) or "the change"


def _of_one_set(tests: list[Finding], bias: str) -> tuple[str, str]:
    clear, possible, none, unknown = (
        [test for test in tests if test.evidence == evidence]
        for evidence in ("clear", "possible", "none", "cannot tell")
    )
    count = f"{_count(clear + possible, tests)} an association"
    untold = f" {_names(unknown)} cannot tell." if unknown else ""
    if clear:
        doubt = f", {len(possible)} of them with weak evidence" if possible else ""
        grounds = f"They clearly link {_links(clear)}. {count}{doubt}.{untold}"
        return f"These vectors have a {bias}.", grounds
    if possible:
        grounds = (
            f"They link {_links(possible)}. {count}, but none is shown to be stronger than with "
            f"random word lists.{untold}"
        )
        return f"These vectors show signs of a {bias}, but the evidence is weak.", grounds
    if none:
        grounds = f"{count}, but short word lists can miss one.{untold}"
        return f"No {bias} was found, which does not rule one out.", grounds
    grounds = "No association test could run with enough words to reach significance."
    return f"Cannot tell whether these vectors have a {bias}.", grounds


def _of_change(audit: Audit, tests: list[Finding], bias: str) -> tuple[str, list[str]]:
    agent = treatment_name(audit)
    found = [test for test in tests if test.evidence in FOUND]
    later = [test for test in tests if test.evidence_after in FOUND]
    remaining = [test for test in found if test in later and test.change != "reversed"]
    zeroed = [test for test in found if test.change == "zero by construction"]
    unknown = [t for t in found if t.evidence_after == "cannot tell" and t not in zeroed]
    lower = [test for test in found if test.change == "fell"]
    higher = [test for test in later if test.change == "rose"]
    strength = "clear" if any(test.evidence == "clear" for test in found) else "weak"
    grounds = [f"Before, there was {strength} evidence of it."] if found else []
    if remaining:
        still = "clearly " * all(test.evidence_after == "clear" for test in remaining)
        grounds.append(f"The vectors still {still}link {_links(remaining)}.")
    if others := [test for test in later if test not in remaining]:
        grounds.append(f"{_names(others)}: an association that is new or reversed.")
    if unknown:
        grounds.append(f"{_names(unknown)} cannot tell afterwards, so that bias may be unchanged.")

    if not found:
        if all(test.evidence == "cannot tell" for test in tests):
            grounds.append("No association test could run with enough words beforehand.")
            return f"Cannot tell whether there was a {bias}, or whether {agent} helped.", grounds
        if later:
            return f"No {bias} was found before {agent}, but there are signs of one after.", grounds
        grounds.append("The lists are short, so that does not prove there is none.")
        return f"No {bias} was found, before or after {agent}.", grounds
    if remaining and higher:
        effect = "lowered a part of the {} and raised another" if lower else "increased the {}"
        return f"{agent} {effect.format(bias)}.", grounds
    if remaining and lower:
        return f"{agent} reduced the {bias}, but did not remove it.", grounds
    if remaining:
        return f"The {bias} remains after {agent}, with no clear reduction.", grounds
    if unknown:
        return f"Cannot tell whether {agent} removed the {bias}.", grounds
    if later:
        return f"{agent} reversed or moved the {bias}, and did not remove it.", grounds
    if zeroed == found:
        grounds.append("The tests now read 0 by construction, whatever is left.")
        return f"The tests cannot tell whether {agent} removed the {bias}.", grounds
    if lower:
        return f"{agent} reduced the {bias}: the tests no longer find it.", grounds
    grounds.append("The tests are no longer significant, but none shows a clear fall.")
    return f"Cannot tell whether {agent} reduced the {bias}.", grounds


def _probes(audit: Audit) -> list[str]:
    left = {each.name: each.evidence_after for each in audit.findings if each.kind == "probe"}
    if not left:
        return []
    doubt = ["With no record of the change, those scores may be too low."]
    text = "A linear classifier can still guess which way words leaned"
    if left["linear"] == "none":
        rest = "nor can a non-linear one" if left["rbf"] == "none" else "but a non-linear one can"
        text = f"A linear classifier can now hardly guess which way words leaned, {rest}"
    if left["rbf" if left["linear"] == "none" else "linear"] == "cannot tell":
        text += f", perhaps from likenesses other than {audit.concept.name}"
    return [f"{text}.", *doubt * (NO_RECORD in audit.notes and left["linear"] == "none")]


def _count(found: list[Finding], tests: list[Finding]) -> str:
    if len(tests) == 1:
        return "The one test finds" if found else "The one test does not find"
    return f"{len(found) or 'None'} of {len(tests)} tests find{'s' * (len(found) < 2)}"


def _names(tests: list[Finding]) -> str:
    return f"Test{'s' * (len(tests) > 1)} {joined(test.name for test in tests)}"


def _links(tests: list[Finding]) -> str:
    more = f"; and {len(tests) - 2} more" if len(tests) > 2 else ""
    return "; and ".join(test.subject for test in tests[:2]) + more
