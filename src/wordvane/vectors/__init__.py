"""`Vectors`, and the lookups and searches on them."""
