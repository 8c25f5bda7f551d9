"""GloVe, and the co-occurrence counts that it is fitted to."""
