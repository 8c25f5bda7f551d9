"""Small helpers that every layer shares: threads, validation, arrays, progress, results."""
