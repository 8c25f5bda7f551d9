"""The commands `phrases`, `count` and `passages`."""

import dataclasses
import os
import re
from typing import Annotated

from wordvane.cli.options import OUTPUT, Text, Words, name_list
from wordvane.cli.options.corpus import CorpusPaths, Reading, Split
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, Printer
from wordvane.errors import WordvaneError, quoted
from wordvane.io.files import check_writable
from wordvane.util.results import ROWS_SHOWN

CorpusAndWords = Annotated[
    list[str],
    "The corpus's files or folders, then words, quoted phrases or stems such as 'tax*'.",
    argument("CORPUS... WORD..."),
]
Most = Annotated[int | None, f" [default: {ROWS_SHOWN}; all in JSON or CSV]", option(min=1)]


def phrases(
    sources: CorpusPaths,
    reading: Reading,
    printer: Printer,
    top: Annotated[Most, "List only the commonest so many."] = None,
    output: Annotated[Text, "Save the corpus, phrases joined, for `train`.", OUTPUT] = None,
) -> None:
    """List the phrases that `train --phrases` would join."""
    from wordvane.corpus.storage import is_saved_corpus

    if output:
        check_writable(output)
    is_saved = len(sources) == 1 and is_saved_corpus(sources[0])
    corpus = reading.corpus(sources) if is_saved or reading.phrasing.phrase_list else None
    if corpus is None or corpus.phrases is None:
        phrasing = dataclasses.replace(reading.phrasing, phrases=True)
        corpus = dataclasses.replace(reading, phrasing=phrasing).corpus(sources)
    assert corpus.phrases
    if output:
        corpus.save(output)
    printer.show(dataclasses.replace(corpus.phrases, _most=top), most=top or ROWS_SHOWN)


def count(
    arguments: CorpusAndWords,
    reading: Reading,
    printer: MeasurementPrinter,
    words: Annotated[Words, "More words."] = None,
    top: Annotated[int, "If no word is named, count so many of the commonest.", option(min=1)] = 20,
    split: Split = None,
) -> None:
    """Count words, and the documents that hold them, in all or by group."""
    sources, typed = paths_and_words(arguments)
    words = typed + (words or [])
    by, bins = split or (None, None)
    try:
        corpus = reading.for_counting().corpus(sources, keep=by or ())
    except WordvaneError as error:
        if words or len(sources) < 2:
            raise
        cure = f"If {sources[-1]} lists the words to count, give it with --words."
        raise WordvaneError(f"{error} {cure}") from error
    printer.show(corpus.word_counts(words or corpus.words[:top], by=by, bins=bins))


def passages(
    arguments: CorpusAndWords,
    reading: Reading,
    printer: Printer,
    window: Annotated[int, "The words to show on either side."] = 6,
    uses: Annotated[Most, "List so many uses, evenly spread."] = None,
) -> None:
    """Show the uses of words among the words around them."""
    from wordvane.corpus import corpus_data

    sources, words = paths_and_words(arguments)
    if not words:
        raise WordvaneError("Name a word after the corpus: wordvane passages speeches/ tax.")
    corpus = reading.for_counting().corpus(sources)
    limit = uses or (ROWS_SHOWN if printer.for_people else None)
    found = corpus.passages(words, window=window, limit=limit)
    if not found.uses:
        close = corpus_data(corpus).vocabulary.suggestions(words[0])
        hint = f" Close spellings: {quoted(close)}." if close else ""
        raise WordvaneError(f"The corpus has no use of {quoted(words)}.{hint}")
    printer.show(found)


def paths_and_words(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The first argument is a path. So are the next, while they exist and have a dot or a slash.

    A plain name that exists may be either, unless it is the last argument, which must be a word.
    """
    paths, words = arguments[:1], arguments[1:]
    is_word = re.fullmatch(r"\w[^./\\]*", paths[0]) and not os.path.exists(paths[0])
    if is_word and os.path.exists(arguments[-1]):
        raise WordvaneError(
            f"There is no file or folder {paths[0]}. The corpus comes first, and then the words."
        )
    while words and (os.path.exists(words[0]) or "://" in words[0]):
        if re.search(r"[./\\]", words[0]):
            paths.append(words.pop(0))
        elif len(words) > 1:
            raise WordvaneError(
                f"{words[0]!r} may be a word, or part of the corpus. Write ./{words[0]} for the "
                f"path, or '{words[0]},' with a comma for the word."
            )
        else:
            break
    return paths, name_list(words)
