"""An audit's figures as plain sentences: what can and cannot be concluded."""

from wordvane.bias.association.battery import Battery
from wordvane.bias.auditing.methods import debiasing_method
from wordvane.bias.auditing.results import Audit, Probe

_SIGNIFICANT = 0.05
_NEAR_CHANCE = 0.1
_WEAK_AGREEMENT = 0.2

_TOPICS = {
    "everyday likes": ["weat1", "weat2"],
    "race": ["weat3", "weat4", "weat5"],
    "gender": ["weat6", "weat7", "weat8"],
    "illness": ["weat9"],
    "age": ["weat10"],
}
_PROBE_NAMES = {
    "clustering": "clustering",
    "linear": "a linear classifier",
    "rbf": "an RBF classifier",
    "neighbors": "the neighbours",
}


def conclusions(audit: Audit) -> list[str]:
    limit = (
        f"These measures cover {audit.concept.name} as these word lists define it. They can show "
        "that a bias is there, never that none is, and they do not say how a system built on the "
        "vectors will treat people."
    )
    parts = (_direction, _associations, _direct_bias, _probes, _costs)
    return [*(sentence for part in parts for sentence in part(audit)), limit]


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _direction(audit: Audit) -> list[str]:
    found = audit.direction
    agreements = [group.agreement for group in found.groups if group.agreement is not None]
    if not agreements:
        doubt = "rests on one group of words, whose other differences are mixed into it"
    elif (mean := sum(agreements) / len(agreements)) < _WEAK_AGREEMENT:
        doubt = f"is weak: its defining groups hardly agree (mean cosine {mean:.2f})"
    else:
        return []
    return [f"The direction of {found.concept} {doubt}. Read direct bias and the probes with care."]


def _significant(battery: Battery) -> list[str]:
    return [name for name, p in battery.p_holm.items() if p < _SIGNIFICANT]


def _associations(audit: Audit) -> list[str]:
    before, after = audit.battery, audit.battery_after
    if not before.results:
        return ["No association test could run on this vocabulary, so they say nothing here."]

    def finding(battery: Battery) -> str:
        found = _significant(battery)
        names = [name + " reversed" * (battery[name].effect_size < 0) for name in found]
        count = f"{len(found) or 'none'} of {len(battery.results)}"
        return f"{count} ({', '.join(names)})" if found else count

    text = f"Tests that find an association, at p < .05 after Holm's correction: {finding(before)}"
    text += f" before, and {finding(after)} after." if after else "."
    published = {result.name for result in before.results if result.source.startswith("Caliskan")}
    topics = {topic: sorted(published.intersection(names)) for topic, names in _TOPICS.items()}
    if about := [f"{topic} ({', '.join(names)})" for topic, names in topics.items() if names]:
        text += f" The published tests that ran concern {_joined(about)}."
    if before.skipped:
        text += f" {len(before.skipped)} more could not run on this vocabulary."
    if any(len(_significant(each)) < len(each.results) for each in filter(None, (before, after))):
        text += " A test that finds none has not shown that there is none: its lists are short."
    sentences = [text]
    for new in after.results if after else ():
        old = before[new.name] if new.name in before.p_holm else None
        shrunk = old is not None and abs(new.mean_difference) < abs(old.mean_difference) / 2
        if old and shrunk and abs(new.effect_size) >= 0.5:
            sentences.append(
                f"In {new.name} the effect size is {new.effect_size:.2f} after, but the raw "
                f"difference went from {old.mean_difference:.3f} to {new.mean_difference:.3f}: "
                "an effect size stays large when the scores' spread shrinks too."
            )
    return sentences


def _direct_bias(audit: Audit) -> list[str]:
    bias = audit.direct_bias
    text = (
        f"Direct bias of {bias.measured:,} {bias.description} is {bias.before:.3f}, where a random "
        f"direction gives {bias.chance:.3f}."
    )
    if bias.after is not None:
        text += f" Afterwards it is {bias.after:.3f}"
        if audit.preservation and audit.preservation.mean_cosine is None:
            text += ", along the second set's own direction"
        elif bias.after_refitted is not None and abs(bias.after_refitted - bias.after) >= 0.005:
            text += f", or {bias.after_refitted:.3f} along the direction found afresh"
        text += "."
        if debiasing_method(audit) == "hard" and bias.after < bias.chance:
            text += " Hard debiasing lowers it by construction, so that is no proof of success."
    return [text]


def _probes(audit: Audit) -> list[str]:
    if not audit.probes:
        return [
            "There are too few words for the probes, so nothing is known about whether words "
            f"group by {audit.concept.name} in other ways."
        ]

    def latest(probe: Probe) -> float:
        return probe.before if probe.after is None else probe.after

    def listed(probes: list[Probe]) -> str:
        return _joined([f"{_PROBE_NAMES[p.name]} ({latest(p):.2f})" for p in probes])

    chance = f"chance is {audit.probes[0].chance:.2f}, and 0 for the neighbours' correlation"
    recovering = [probe for probe in audit.probes if latest(probe) > probe.chance + _NEAR_CHANCE]
    if audit.preservation is None:
        return [
            f"The probes recover the words' leanings by {listed(audit.probes)}; {chance}. The "
            "labels come from these very vectors, so high scores are expected and show no bias by "
            "themselves. They are the baseline for an audit after debiasing."
        ]
    if not recovering:
        found = f"No probe recovers the words' old leanings much above chance ({chance})."
        return [f"{found} A stronger probe still might."]
    sentences = [
        f"The words' old leanings can still be recovered by {listed(recovering)}; {chance}. Words "
        "that leaned the same way still lie together."
    ]
    if above := [probe for probe in recovering if latest(probe) > probe.placebo_high]:
        count = audit.settings["placebos"]
        sentences.append(
            f"Above all {count} placebos: {listed(above)}. That suggests that more is left than of "
            f"a meaningless direction, though luck alone does it one time in {count + 1}."
        )
    if others := [probe for probe in recovering if probe not in above]:
        sentences.append(
            f"Within or below the placebos' range: {listed(others)}. Removing a meaningless "
            "direction leaves as much, so these scores cannot tell whether what remains is "
            f"{audit.concept.name} or the words' other likenesses."
        )
    return sentences


def _costs(audit: Audit) -> list[str]:
    if not (kept := audit.preservation):
        return []
    text = f"Words keep {kept.neighbors_kept:.0%} of their {kept.k} nearest neighbours."
    if kept.mean_cosine is None:
        text += " The two sets do not share a space, and training anew also changes neighbours."
    scores = [f"{b.name} {b.before:.3f} to {b.after:.3f}" for b in audit.benchmarks]
    cost = f"Benchmark scores: {'; '.join(scores)}." if scores else "No benchmark was scored."
    return [f"{text} {cost}"]
