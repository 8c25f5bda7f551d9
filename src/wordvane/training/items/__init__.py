"""What `recommend` and `update` need of a log, besides its vectors."""
