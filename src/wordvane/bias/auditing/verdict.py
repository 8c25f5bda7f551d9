"""An audit's verdict: the first rule whose facts all follow from the findings."""

from collections.abc import Sequence
from typing import NamedTuple

from wordvane.bias.auditing.results import FOUND, Finding


class Rule(NamedTuple):
    facts: str  # the names in `facts_of`, with spaces between
    outcome: str  # "found", "unknown" or "not found"
    headline: str


_HOW_MUCH = "but the audit cannot tell how much is left."
_LOWERED = "{agent} lowered some measures of {bias}"
_OPEN = "which does not rule it out."

# The order matters: what is found outranks what is unknown, and that outranks what is not found.
ONE_SET = (
    Rule("clear", "found", "These vectors show clear {bias}."),
    Rule("signs", "found", "These vectors show signs of {bias}, but the evidence is weak."),
    Rule("unknown", "unknown", "Cannot tell whether these vectors carry {bias}."),
    Rule("", "not found", "No {bias} was found, " + _OPEN),
)
TWO_SETS = (
    Rule("remains opposite", "found", "{agent} reversed part of the {bias}, and the rest remains."),
    Rule("opposite", "found", "{agent} reversed the {bias}, and did not remove it."),
    Rule("found rose fell", "found", "{agent} lowered part of the {bias} and raised another part."),
    Rule("found rose", "found", "{agent} increased the {bias}."),
    Rule("undiminished fell", "found", _LOWERED + " but not others, and did not remove it."),
    Rule("found fell", "found", "{agent} reduced the {bias}, but did not remove it."),
    Rule("remains", "found", "The {bias} remains after {agent}."),
    Rule("signs fell", "found", _LOWERED + ", but signs of it remain."),
    Rule("signs", "found", "There are signs of {bias} after {agent}."),
    Rule("reversed fell", "unknown", _LOWERED + " and reversed the sign of another, " + _HOW_MUCH),
    Rule("reversed", "unknown", "{agent} reversed the sign of a measure of {bias}, " + _HOW_MUCH),
    Rule("rose", "unknown", "{agent} raised a measure of {bias}, " + _HOW_MUCH),
    Rule("unknown fell", "unknown", _LOWERED + ", " + _HOW_MUCH),
    Rule("unknown", "unknown", "Cannot tell how much {bias} is left after {agent}."),
    Rule("fell", "not found", "{agent} reduced the {bias}, and no measure finds it now, " + _OPEN),
    Rule("earlier", "unknown", "Cannot tell how much {bias} is left after {agent}."),
    Rule("", "not found", "No {bias} was found before or after {agent}, " + _OPEN),
)


def facts_of(findings: Sequence[Finding]) -> set[str]:
    """What the findings establish, under the names that the rules use."""
    tests, probes, others = (
        [each for each in findings if each.kind == kind] for kind in ("test", "probe", "other test")
    )
    own = [each for each in findings if each.kind != "other test"]
    found = [each for each in own if each.now == "clear" or (each in tests and each.now in FOUND)]
    # Direct bias is what debiasers aim at, so its fall earns them no credit.
    changes = {each.change for each in tests or probes}
    facts = {
        "clear": any(each.now == "clear" for each in own),
        "found": bool(found),
        "remains": any(each.evidence in FOUND and each.change != "reversed" for each in found),
        "undiminished": any(each.change != "fell" for each in found),
        "opposite": any(each.change == "reversed" for each in found),
        "signs": any(each.now in FOUND for each in own),
        "earlier": any(each.evidence in FOUND for each in own),
        "unknown": not (tests or probes)
        or any("cannot tell" in (each.evidence, each.now) for each in tests + probes + others)
        or any(each.now in FOUND for each in others),
    } | {change: change in changes for change in ("fell", "rose", "reversed")}
    return {name for name, holds in facts.items() if holds}


def rule_for(findings: Sequence[Finding]) -> Rule:
    facts = facts_of(findings)
    rules = TWO_SETS if any(each.change for each in findings) else ONE_SET
    return next(rule for rule in rules if facts.issuperset(rule.facts.split()))


def headline(findings: Sequence[Finding], bias: str, agent: str) -> str:
    """The verdict in a sentence, for a `bias` such as "age bias" and an `agent` such as "INLP"."""
    rule = rule_for(findings)
    text = rule.headline.format(bias=bias, agent=agent)
    is_clear = any("clear" in (f.evidence, f.now) for f in findings if f.kind != "other test")
    is_weak = rule in TWO_SETS and "found" in facts_of(findings) and not is_clear
    return text[0].upper() + text[1:] + " The evidence for that bias is weak." * is_weak
