"""One reader for each kind of source: text files, tables, event logs and lists."""
