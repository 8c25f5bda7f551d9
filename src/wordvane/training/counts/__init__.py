"""Co-occurrence counts, which GloVe and SVD are fitted to."""
