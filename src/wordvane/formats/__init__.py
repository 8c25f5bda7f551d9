"""One module for each file format, behind `load` and `save`; other libraries' objects."""

from wordvane.formats.encoder import from_encoder
from wordvane.formats.keyed_vectors import from_gensim, to_gensim
from wordvane.formats.loading import load
from wordvane.formats.saving import check_destination, save

__all__ = ["check_destination", "from_encoder", "from_gensim", "load", "save", "to_gensim"]
