"""Finding phrases such as "new york" in a corpus, and joining them into one token."""
