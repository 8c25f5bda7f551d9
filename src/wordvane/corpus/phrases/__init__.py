"""Finding phrases such as "new york" in a corpus, and joining them into one token."""

from wordvane.pickles import moved_from

__getattr__ = moved_from(__name__)
