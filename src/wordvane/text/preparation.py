"""Stop words and lemmas, from the packages that list them."""

import re
from typing import Any

from wordvane.errors import WordvaneError, import_extra, quoted


def listed_stop_words(given: Any) -> tuple[list[str], str | None]:
    """A language's stop words with their source, or the user's own with none."""
    from importlib.metadata import version

    import stopwords

    from wordvane.inputs.words import as_words

    if not (isinstance(given, str) and re.fullmatch(r"[a-zA-Z]+([-_][A-Z]{2})?", given)):
        words = as_words(given, "stop_words")
        if stems := [word for word in words if word.endswith("*")]:
            raise WordvaneError(f"Stop words must be whole words, not stems: {quoted(stems)}.")
        return words, None
    language = re.split("[-_]", given)[0].lower()
    if not (words := stopwords.safe_get_stopwords(language)):
        raise WordvaneError(
            f"There are no stop words for the language {given!r}. Give a list of your own, or one "
            f"of these codes: {', '.join(sorted(stopwords.LANGUAGE_MAPPING))}."
        )
    return words, f"stop words ({language}) from stopwords {version('stopwords')}"


def lemma_source(language: str) -> str:
    """Where a language's lemmas come from. It is an error if there are none."""
    from importlib.metadata import version

    try:
        lemma("a", language)
    except ValueError:
        raise WordvaneError(f"simplemma has no lemmas for the language {language!r}.") from None
    return f"lemmas ({language}) from simplemma {version('simplemma')}"


def lemma(word: str, language: str) -> str:
    """A word's dictionary form. simplemma would spell out "1990s", so words with digits stay."""
    if any(map(str.isdigit, word)):
        return word
    found: str = import_extra("simplemma", "lemmas").lemmatize(word, language)
    return found if len(found.split()) == 1 else word
