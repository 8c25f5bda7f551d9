"""From a string to its words: the tokenizer, and the joining of phrases."""

from wordvane.pickles import moved_from

__getattr__ = moved_from(__name__)
