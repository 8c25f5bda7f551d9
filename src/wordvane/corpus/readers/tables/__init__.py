"""Some columns of a table, wherever it is kept, a batch of rows at a time."""
