"""Finding and joining phrases, beside gensim's Phrases, from a text file to joined tokens."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from isolation import isolated

THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}


def with_wordvane(options: argparse.Namespace) -> dict[str, int]:
    import wordvane as wv

    corpus = wv.Corpus(
        options.corpus,
        tokenizer=wv.Tokenizer(pretokenized=True),
        phrases=wv.Phrases(
            scoring=options.scoring,
            threshold=THRESHOLDS[options.scoring],
            connectors="english" if options.connectors else (),
        ),
        threads=options.threads,
    )
    assert corpus.phrases
    return {row["phrase"]: row["count"] for row in corpus.phrases.rows()}


def with_gensim(options: argparse.Namespace) -> dict[str, int]:
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    def sentences() -> Iterator[list[str]]:
        with options.corpus.open(encoding="utf-8") as lines:
            yield from map(str.split, lines)

    model = Phrases(
        sentences(),
        scoring=options.scoring.replace("mikolov", "default"),
        threshold=THRESHOLDS[options.scoring],
        connector_words=ENGLISH_CONNECTOR_WORDS if options.connectors else (),
    )
    # Freezing is its fastest way, but loses the phrases of words that hold an underscore.
    analyze = (model if options.unfrozen else model.freeze()).analyze_sentence
    return Counter(
        token for sentence in sentences() for token, score in analyze(sentence) if score is not None
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a file of words with spaces between them")
    parser.add_argument("--scoring", choices=THRESHOLDS, default="mikolov")
    parser.add_argument("--connectors", action="store_true", help="allow English ones")
    parser.add_argument("--unfrozen", action="store_true", help="for text with underscores")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    isolated(with_wordvane, options)  # Warms the compile and file caches.
    ours, theirs = isolated(with_wordvane, options), isolated(with_gensim, options)
    print("| Whole process | Seconds | Speed | Peak MB | Phrases | Times joined |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (joined, seconds, megabytes) in {"wordvane": ours, "gensim": theirs}.items():
        print(
            f"| {name} | {seconds:.1f} | {theirs.seconds / seconds:.1f}x | {megabytes:,.0f} "
            f"| {len(joined):,} | {sum(joined.values()):,} |"
        )
    differing = {phrase for phrase, _ in ours.result.items() ^ theirs.result.items()}
    print(f"\nPhrases that only one joins, or not equally often: {len(differing):,}")


if __name__ == "__main__":
    main()
