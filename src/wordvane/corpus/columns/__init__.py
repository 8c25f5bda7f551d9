"""The table that a corpus keeps, with a row for each document."""
