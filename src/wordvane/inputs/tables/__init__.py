"""Tables from any file or library: streamed (`files`), typed (`typed`) or as text (`untyped`)."""
