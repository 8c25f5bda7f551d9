"""Telling a log of items from text, since the two need other defaults."""

from wordvane.corpus.data import CorpusData


def came_as_tokens(corpus: CorpusData) -> bool:
    origin = corpus.origin
    if "as_tokens" in origin:
        return bool(origin["as_tokens"])
    as_lists = origin["sources"] == ["token lists"] or origin.get("column") is not None
    return origin.get("group_by") is not None or (as_lists and corpus.tokenizer.pretokenized)
