"""`Vectors`, and the lookups and searches on them."""

from wordvane.pickles import moved_from

__getattr__ = moved_from(__name__)
