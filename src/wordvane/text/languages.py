"""What the tokenizer does differently for some languages."""

import re

from wordvane.errors import WordvaneError

DOTLESS_I = ("az", "crh", "gag", "tr")  # In these, the lower case of I is ı.

# The words that lose a vowel and lean on the next word with an apostrophe.
_ELIDED = {
    "ca": "d l m n s t",
    "fr": "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu",
    "ga": "b d m",
    "gd": "b d dh m",
    "it": "c ch d gl l m n s t v un agl all coll dagl dall degl dell negl nell sugl sull alcun "
    "anch bell buon ciascun com cos dov mezz nessun qualch qualcos qualcun quand quant quell "
    "quest sant senz tutt",
    "lb": "d",
    "oc": "d l m n qu s t",
    "rm": "ch d l s",
    "wa": "d dj k l m n s t",
}
ELISIONS = {
    language: re.compile(f"(?:{words.replace(' ', '|')})'", re.IGNORECASE)
    for language, words in _ELIDED.items()
}
_SHORT_CODES = {"aze": "az", "cat": "ca", "fra": "fr", "fre": "fr", "gla": "gd", "gle": "ga"}
_SHORT_CODES |= {"ita": "it", "ltz": "lb", "oci": "oc", "roh": "rm", "tur": "tr", "wln": "wa"}


def language_code(language: object) -> str:
    """The ISO 639 code in a tag such as `fr`, `fra`, `fr-CA` or `fr_FR`."""
    found = isinstance(language, str) and re.fullmatch(r"([a-zA-Z]{2,3})([-_].+)?", language)
    if not found:
        raise WordvaneError(
            f"language must be a code such as 'fr', 'it' or 'tr', not {language!r:.40}."
        )
    return _SHORT_CODES.get(found[1].lower(), found[1].lower())


def split_elisions(word: str, language: str) -> list[str]:
    """
    >>> split_elisions("qu'aujourd'hui", "fr")
    ["qu'", "aujourd'hui"]
    """
    parts = []
    while elided := ELISIONS[language].match(word):
        parts.append(elided[0])
        word = word[elided.end() :]
    return [*parts, word]
