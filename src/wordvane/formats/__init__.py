"""One module for each file format, behind `load` and `save`; other libraries' objects."""
