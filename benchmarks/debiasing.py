"""What the four debiasers and counterfactual training do, side by side. It takes minutes.

python benchmarks/debiasing.py mix.txt men.txt simlex999.txt questions-words.txt
python benchmarks/debiasing.py --vectors gnews-26k.bin men.txt --lists bolukbasi.json
"""

import argparse
import dataclasses
import json
import warnings
from collections.abc import Iterator
from pathlib import Path

import wordvane as wv
from wordvane import bias

TESTS = ["weat6", "weat7", "weat8"]
SCORED_WORDS = 30_000
METHODS = {"hard": "Hard", "mean": "Mean difference", "inlp": "INLP", "leace": "LEACE"}
PLACEBOS = {"Hard": "Placebos", "LEACE": "Placebos"}  # They are slow, so two methods get them.

MODEL = wv.SkipGram(epochs=15, sample=1e-4, learning_rate=0.025)


def published_concept(path: Path) -> bias.Concept:
    lists = json.loads(path.read_text(encoding="utf-8"))
    protected = lists["gender_specific_full"]
    return bias.Concept(
        name="gender",
        defining=[pair[::-1] for pair in lists["definitional_pairs"]],
        equality=lists["equalize_pairs"],
        protected=protected,
        neutral=[word for word, *_ in lists["professions"] if word not in protected],
    )


def treatments(
    plain: wv.Vectors,
    corpus: wv.Corpus | None,
    concept: bias.Concept,
    labels: bias.Concept,
    seed: int,
) -> Iterator[tuple[str, wv.Vectors]]:
    for method, name in METHODS.items():
        # An eraser learns the same labels that the probes look for.
        removed = concept if method == "hard" else labels
        yield name, bias.debias(plain, removed, method=method, seed=seed)
    if corpus is not None:
        # Training anew changes the vectors too, so swapping needs a control of its own.
        yield "Retrained, no swap", wv.train(corpus, MODEL, seed=seed + 1, progress=False)
        yield (
            "Retrained with swap",
            wv.train(corpus, MODEL, seed=seed + 1, swap=concept.swap, progress=False),
        )


def association_cells(audit: bias.Audit, after: bool) -> list[str]:
    battery = audit.battery_after if after else audit.battery
    assert battery
    direct = audit.direct_bias
    cells = [
        f"{test.effect_size:.2f}{'*' * (battery.p_holm[test.name] < 0.05)} "
        f"({test.mean_difference:.3f})"
        for test in battery.results
    ]
    return [*cells, f"{direct.after if after else direct.before:.3f}"]


def score_cells(vectors: wv.Vectors, paths: list[str]) -> list[str]:
    return [f"{wv.evaluate(vectors, path, max_vocab=SCORED_WORDS).score:.3f}" for path in paths]


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for cells in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", help="a corpus, or with --vectors a vector file")
    parser.add_argument("benchmarks", nargs="*", help="files of rated pairs or analogies")
    parser.add_argument("--vectors", action="store_true", help="train nothing")
    parser.add_argument("--lists", type=Path, help="Bolukbasi's lists; measure along he - she")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.lists and not arguments.vectors:
        parser.error("--lists has no pairs to swap, so it needs --vectors")
    warnings.simplefilter("ignore", wv.WordvaneWarning)

    concept = labels = bias.GENDER
    if arguments.lists:
        concept = published_concept(arguments.lists)
        labels = dataclasses.replace(concept, defining=[("he", "she")])
    corpus = None if arguments.vectors else wv.Corpus(arguments.source)
    if corpus is None:
        plain = wv.load(arguments.source)
    else:
        plain = wv.train(corpus, MODEL, seed=arguments.seed, progress=False)

    measures: list[list[str]] = []
    probes = []
    for name, after in treatments(plain, corpus, concept, labels, arguments.seed):
        audit = bias.audit(
            plain,
            after=after,
            concept=labels,
            tests=TESTS,
            placebos=10 if name in PLACEBOS else 1,
            seed=arguments.seed,
            progress=False,
        )
        if not measures:
            scores = score_cells(plain, arguments.benchmarks)
            measures.append(["Untreated", *association_cells(audit, False), "", "", *scores])
            probes.append(["Untreated", *(f"{probe.before:.2f}" for probe in audit.probes)])
        kept = audit.preservation
        assert kept
        cosine = "" if kept.mean_cosine is None else f"{kept.mean_cosine:.3f}"
        costs = [f"{kept.neighbors_kept:.0%}", cosine, *score_cells(after, arguments.benchmarks)]
        measures.append([name, *association_cells(audit, True), *costs])
        probes.append([name, *(f"{probe.after:.2f}" for probe in audit.probes)])
        if name in PLACEBOS:
            ranges = [
                f"{p.placebo:.2f} ({p.placebo_low:.2f} to {p.placebo_high:.2f})"
                for p in audit.probes
            ]
            probes.append([PLACEBOS[name], *ranges])

    tests = [test.name for test in audit.battery.results]
    scored = [Path(path).stem for path in arguments.benchmarks]
    print_table(["", *tests, "Direct bias", "Neighbours kept", "Mean cosine", *scored], measures)
    print_table(["", *(probe.title for probe in audit.probes)], probes)


if __name__ == "__main__":
    main()
