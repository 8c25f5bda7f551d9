"""Opening and writing files and archives, and reading small tables and word lists."""
