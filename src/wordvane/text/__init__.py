"""From a string to its words: the tokenizer, and the joining of phrases."""
