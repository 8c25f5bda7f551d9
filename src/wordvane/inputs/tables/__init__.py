"""Tables from any file or library: streamed by `files`, or whole by `reading`."""
