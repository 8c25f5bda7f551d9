"""Skip-gram and CBOW with negative sampling, with or without subwords."""
