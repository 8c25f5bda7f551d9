"""Co-occurrence counts, and the two models that are fitted to them: GloVe and SVD."""
